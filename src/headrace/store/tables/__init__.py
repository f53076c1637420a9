"""Keeps the index of tables' versions."""
