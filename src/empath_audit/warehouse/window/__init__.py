"""A window's current rows, coded for counting."""
