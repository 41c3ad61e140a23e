"""What is said of the limits in the settings."""
