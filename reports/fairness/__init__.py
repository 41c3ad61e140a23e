"""Who is treated worse."""
