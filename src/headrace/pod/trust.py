"""Verifies servers in the same way on every version of Python."""

from __future__ import annotations

import ssl
from pathlib import Path


def trusting(file: str | Path | None = None, text: str | None = None) -> ssl.SSLContext:
    """Return a client's context that trusts the given authorities, or else the system's.

    Python 3.13 also refuses a certificate that lacks a key identifier or a key usage, as those of older
    clusters and of many private authorities do. kubectl and curl accept them, and so does this context. It
    still checks the chain, the dates and the host's name.
    """
    context = ssl.create_default_context(cafile=file, cadata=text)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
