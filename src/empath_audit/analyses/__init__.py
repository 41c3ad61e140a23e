"""A folder for each analysis. `seam.py` says what one declares, `registry.py` lists them and `run.py` runs them."""
