"""The search for a less discriminatory alternative: fitted on early cases, chosen on the next, tested on the last."""
