"""Which cases have a label, and whether they are like the rest."""
