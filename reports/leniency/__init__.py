"""Where a model judge errs."""
