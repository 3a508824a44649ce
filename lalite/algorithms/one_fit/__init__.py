"""Fits that answer several values of a hyperparameter; schema files name them under `oneFit`."""
