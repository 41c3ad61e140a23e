"""From a period's counts to a signed bundle, and back to a check of it."""
