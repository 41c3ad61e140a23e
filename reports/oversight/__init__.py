"""Who was right, and where people and the model agree."""
