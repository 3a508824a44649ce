"""Data types: what is known of the rows that reach a step, and what the step makes of them."""
