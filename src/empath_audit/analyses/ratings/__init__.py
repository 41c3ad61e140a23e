"""Ratings on a scale: their counts, and the figures that come from those."""
