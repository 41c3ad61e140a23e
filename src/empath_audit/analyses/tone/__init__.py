"""The tone of a case's own text, from -1 to 1. Nothing that a reviewer wrote is scored."""
