"""How well a score ranks cases, and how true its probabilities are."""
