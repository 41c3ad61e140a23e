"""Files and in-memory tables, read as text."""
