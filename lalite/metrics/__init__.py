"""Scorers, slices and learning curves."""
