"""Stages small files together. A file that would not come out just as it does alone is left to be staged alone."""
