"""Other models on the same cases: what would change, and for whom, if one took the model's place."""
