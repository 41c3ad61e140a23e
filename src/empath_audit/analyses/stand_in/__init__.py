"""Whether the model can stand in for one of the people who judge the same cases."""
