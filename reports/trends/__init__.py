"""The headline figures over time."""
