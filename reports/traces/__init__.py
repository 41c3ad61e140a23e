"""What the model does to people, and when people err."""
