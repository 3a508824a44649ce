"""Training by `partial_fit` that survives a kill."""
