"""Any database that has a SQLAlchemy dialect or an ADBC driver. `connector` is the way in."""
