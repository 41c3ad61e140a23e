"""SQL reduces rows to small count tables."""
