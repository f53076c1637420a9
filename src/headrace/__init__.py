"""Headrace. Every module is internal: the public contract is the manifests, commands and chart values."""

__version__ = "0.1.0"
