"""What every report says of the log itself: its rows, its method and what changed."""
