"""Running a tree: it is lowered to runners, which pass batches along."""
