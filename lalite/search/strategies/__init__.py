"""One file for each way of proposing configurations."""
