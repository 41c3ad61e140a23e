"""The alternative annotator test, beside people's agreement with each other."""
