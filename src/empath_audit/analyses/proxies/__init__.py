"""Groups that are known only by probability."""
