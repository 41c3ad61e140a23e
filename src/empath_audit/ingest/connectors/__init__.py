"""Buckets and databases, copied into the scratch folder so that the rest of the pipeline sees only files."""
