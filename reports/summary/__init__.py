"""The first page, which answers four questions, and a short chapter on each."""
