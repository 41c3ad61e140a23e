"""The register of findings as plain data, and its part of an export."""
