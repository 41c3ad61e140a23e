"""Overrides by group on like cases: overall, in each unit, by each reviewer and for each reason."""
