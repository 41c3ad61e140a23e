"""A shorter way through large CSV files, which ends in the same cells."""
