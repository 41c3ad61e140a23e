"""Proposals that learn from disagreement, and the policies that approving one makes."""
