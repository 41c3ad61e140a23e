"""Signs in a window's rows that a setting is missing. Each gives a warning with a place, and changes no figure."""
