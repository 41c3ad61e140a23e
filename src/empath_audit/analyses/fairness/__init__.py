"""Whether any group is treated worse."""
