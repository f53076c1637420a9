"""The operator: watches feed caches and a queue, and workers apply what the core decides."""
