"""The cases that no person saw."""
