"""Keeps the index of tables' versions, sends probes, and watches freshness."""
