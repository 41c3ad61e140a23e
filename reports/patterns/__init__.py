"""When errors and overrides happen."""
