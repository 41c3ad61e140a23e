"""Findings on each decider's own rates."""
