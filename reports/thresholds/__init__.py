"""Cuts of the score that would treat groups more equally."""
