"""Answers from the review queue's random sample, which count as labels."""
