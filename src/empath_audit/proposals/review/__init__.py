"""The review queue, and the verdicts that come back from it."""
