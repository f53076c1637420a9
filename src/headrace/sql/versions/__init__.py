"""Reads a lake's history: the versions of its tables, and the partitions that each one changed."""
