"""The frozen tree under `>>`, `&` and `|`, with its text and JSON forms."""
