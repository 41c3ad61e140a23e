"""Gaps between groups, on cases that are alike."""
