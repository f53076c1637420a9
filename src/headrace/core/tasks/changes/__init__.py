"""Decides what an `ON_CHANGE` task runs."""
