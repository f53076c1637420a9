"""The web UI: its files, and the routes that feed it."""
