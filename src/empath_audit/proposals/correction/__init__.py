"""A model that corrects the logged score."""
