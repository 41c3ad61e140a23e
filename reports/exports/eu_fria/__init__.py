"""Eu_fria."""
