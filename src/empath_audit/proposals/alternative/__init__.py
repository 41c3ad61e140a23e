"""A less discriminatory alternative to the model, as a proposal and a policy."""
