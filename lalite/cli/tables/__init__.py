"""Users' files as typed frames: DuckDB reads them, and what could be misread is refused."""
