"""How far ratings on a scale agree."""
