"""AutoML: a plan made from the table, a strategy that knows cost, and an ensemble."""
