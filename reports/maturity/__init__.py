"""Outcomes that take time, and those that a setting sets aside."""
