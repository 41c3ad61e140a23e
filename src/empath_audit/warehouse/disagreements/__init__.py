"""The disagreement data set: one row per judgement. It is case-level, so nothing published is made from it."""
