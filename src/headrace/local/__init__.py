"""Runs a project on this machine, with the driver and the runners that a cluster has."""
