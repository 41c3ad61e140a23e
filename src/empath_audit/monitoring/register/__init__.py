"""The register of findings: how each has fared from period to period, and what people have recorded on it."""
