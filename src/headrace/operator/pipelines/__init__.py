"""Pipelines: files are found, matched, queued in the ledger, and started as slots come free."""
