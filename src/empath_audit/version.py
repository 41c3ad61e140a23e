"""The release, which reports, manifests and revisions record."""

__version__ = "0.1.0"
