"""What each challenger would change."""
