"""The search for segments of cases in which people or the model err more often."""
