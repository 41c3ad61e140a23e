"""The optional sections of `audit.yaml`, a module each."""
