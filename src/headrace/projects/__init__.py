"""Turns a folder of manifests, SQL files and Python packages into plain manifests."""
