"""What each decision-maker chose, and how often it was right."""
