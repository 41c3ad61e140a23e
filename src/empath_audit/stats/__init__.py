"""Intervals, clustering and the jackknife, over arrays. It knows nothing of audits."""
