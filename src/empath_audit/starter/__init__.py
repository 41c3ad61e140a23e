"""Proposes settings from a log, for `empath init`."""
