"""Recordings: cutting them into windows, and merging the windows' answers."""
