"""YAML as people type it."""
