"""The study of cuts of the model's score: searched on the earlier cases, measured on the later ones."""
