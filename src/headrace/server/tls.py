"""Loads the server's certificate from a folder, and loads it again when it is renewed."""

import asyncio
import logging
import ssl
from pathlib import Path

from headrace.pod.trust import trusting

log = logging.getLogger(__name__)

_RELOAD_SECONDS = 5


class Certificate:
    """Holds the TLS contexts for serving and for calling other replicas. Creating it may raise OSError."""

    def __init__(self, folder: Path) -> None:
        self._chain, self._key, self._authority = folder / "tls.crt", folder / "tls.key", folder / "ca.crt"
        self.authority = self._authority.read_text("ascii")
        self.serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.trusting = trusting(self._authority)
        self._loaded = b""
        self._load()

    def _load(self) -> None:
        if (content := self._chain.read_bytes()) != self._loaded:
            # The pair is tried on a spare context first, because one that does not match would leave the
            # serving context with no key.
            for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self.serving):
                context.load_cert_chain(self._chain, self._key)
            self._loaded = content

    async def follow_renewals(self) -> None:
        while True:
            await asyncio.sleep(_RELOAD_SECONDS)
            try:
                self._load()
            except OSError as error:
                log.warning("the renewed certificate cannot be used: %s", error)
