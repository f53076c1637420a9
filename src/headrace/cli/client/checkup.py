"""Fetches what only the operator can tell `headrace doctor`: its own checks' findings, and its settings."""

import json
from typing import Any
from urllib.parse import quote

from headrace.api.base import Json
from headrace.api.problems import Invalid, parse
from headrace.api.settings import RunSettings
from headrace.cli.client.lookup import server_for
from headrace.core.diagnosis.findings import Finding
from headrace.kube.client import ApiError, Client
from headrace.kube.namespace import VIEWER

CHECKS = ("mail", "proxy", "mounts")
_OLDER = ("The operator is older than this command", "Upgrade the chart")


class Skipped(Exception):
    """A check cannot be made. The arguments say why, and what to do."""


class Checkup:
    """Its methods raise Skipped."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._answer: Json | None = None

    async def finding(self, check: str) -> Finding:
        return Finding(**await self._part(check))

    async def architecture(self) -> str:
        return str(await self._part("architecture"))

    async def run_settings(self) -> RunSettings:
        try:
            return parse(RunSettings, await self._part("run"))
        except Invalid:
            raise Skipped("The operator is newer than this command", "Upgrade the command") from None

    async def _part(self, name: str) -> Any:
        if self._answer is None:
            path = f"/v1/namespaces/{quote(self._client.namespace, safe='')}/checks"
            try:
                self._answer = json.loads(await server_for(self._client).call(path, VIEWER, {}))
            except ApiError as error:
                raise Skipped(*_OLDER if error.code == 404 else (str(error), "Mend that first")) from None
        if name not in self._answer:
            raise Skipped(*_OLDER)
        return self._answer[name]
