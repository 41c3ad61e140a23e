"""When people err, how much they vary, and what the model does to their decisions."""
