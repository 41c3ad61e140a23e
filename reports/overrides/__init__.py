"""The override review's findings and section."""
