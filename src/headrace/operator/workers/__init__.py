"""Warm workers: their pools, and the board from which they lease work."""
