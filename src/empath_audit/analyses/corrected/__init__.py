"""The rate or mean that people would give over all cases, from a labelled sample and a model judge."""
