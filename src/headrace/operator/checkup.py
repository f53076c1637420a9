"""Makes those of `headrace doctor`'s checks that need the operator's network and settings."""

import asyncio
import platform
import time
from dataclasses import asdict
from urllib.parse import urlsplit
from urllib.request import getproxies

from headrace.api.base import Json
from headrace.api.settings import Settings
from headrace.core.diagnosis import surroundings
from headrace.core.diagnosis.findings import Finding
from headrace.kube.client import Client
from headrace.kube.resources import CONFIG_MAPS
from headrace.operator.invocations import mail

_KEPT_SECONDS = 60  # any viewer can ask, and a mail server may lock out an account that often fails to log in
_CONNECT_SECONDS = 5


class Checkup:
    def __init__(self, client: Client, settings: Settings) -> None:
        self._client, self._settings = client, settings
        self._outside: dict[str, Finding] = {}
        self._kept_until, self._looking = 0.0, asyncio.Lock()

    async def findings(self, namespace: str) -> Json:
        """Return them with what the command's own checks need. Every run shows the same `run` settings."""
        async with self._looking:
            if time.monotonic() >= self._kept_until:
                self._outside = {"mail": await asyncio.to_thread(self._mail), "proxy": await _proxies()}
                self._kept_until = time.monotonic() + _KEPT_SECONDS
        findings = self._outside | {"mounts": await self._mounts(namespace)}
        architecture = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine := platform.machine(), machine)
        facts = {"run": self._settings.run.to_json(), "architecture": architecture}
        return {name: asdict(it) for name, it in findings.items()} | facts

    def _mail(self) -> Finding:
        smtp = self._settings.smtp
        try:
            if smtp.host:
                mail.rehearse(self._settings)
        except Exception as error:  # the mail parser raises all kinds on an odd address
            return surroundings.of_mail(smtp, f"{type(error).__name__}: {error}")
        return surroundings.of_mail(smtp, None)

    async def _mounts(self, namespace: str) -> Finding:
        template = self._settings.run.defaults.pod_template
        names = dict(surroundings.mounted_keys(template))
        found = {it: await self._client.get(CONFIG_MAPS, namespace, it) for it in names}
        return surroundings.of_mounts(template, found, namespace)


async def _proxies() -> Finding:
    """A proxy's URL may hold a password, so only its host is shown."""
    errors: dict[str, str | None] = {}
    for url in (urlsplit(it) for scheme, it in getproxies().items() if scheme in ("http", "https")):
        host = url.hostname or "with no http:// in its URL"
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                port = url.port or (443 if url.scheme == "https" else 80)
                (await asyncio.open_connection(host, port))[1].close()
            errors.setdefault(host, None)
        except ValueError:
            return surroundings.of_proxies({"that the chart names": "its URL is not valid"})
        except OSError as error:
            errors[host] = str(error) or "timed out"
    return surroundings.of_proxies(errors)
