"""Compares what a user has typed with names."""

import unicodedata


def folded(text: str) -> str:
    """Return a form of a text that is the same whatever its case, and however its accents are encoded."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).lower().casefold())
