"""Whether a model judge is more lenient at one end of a feature, among cases with the same reference."""
