"""Decisions, as pure functions of objects and the time."""
