"""How far people and the model agree, and who is right when they do not."""
