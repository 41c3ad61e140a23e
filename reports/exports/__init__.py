"""Filings: a folder for each export, listed in settings/export_formats.py, and a module for each kind of file."""
