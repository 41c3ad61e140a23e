"""Fairer cuts of the score, as a proposal and a policy."""
