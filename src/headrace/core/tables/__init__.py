"""Decides from tables' versions: what has changed, what is stale, and where a table's rows come from."""
