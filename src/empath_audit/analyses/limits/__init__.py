"""Limits on any metric. This is no analysis: it holds the figures of all of them against the settings."""
