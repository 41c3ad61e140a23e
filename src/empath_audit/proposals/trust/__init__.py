"""Whom to follow when a person and the model disagree."""
