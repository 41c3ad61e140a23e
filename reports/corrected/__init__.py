"""What the report says of corrected rates and means."""
