"""Searches: the loop, its strategies, and the evaluation of trials."""
