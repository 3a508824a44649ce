"""Graph pictures, charts and the report."""
