"""Turning definitions from other systems into manifests."""
