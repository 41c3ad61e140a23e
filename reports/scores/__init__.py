"""How well scores rank cases, and what they mean."""
