"""The search for a less discriminatory alternative."""
