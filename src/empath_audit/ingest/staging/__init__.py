"""From a source's text to typed, gated rows."""
