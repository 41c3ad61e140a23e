"""Decisions and errors by the tone of a case's text."""
