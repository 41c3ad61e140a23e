"""The headline figures, day by day."""
