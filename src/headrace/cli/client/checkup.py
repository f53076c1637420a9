"""Fetches the findings of the checks that the operator makes for `headrace doctor`."""

import json
from urllib.parse import quote

from headrace.api.base import Json
from headrace.cli.client.lookup import server_for
from headrace.core.diagnosis.findings import Finding
from headrace.kube.client import ApiError, Client
from headrace.kube.namespace import VIEWER

CHECKS = ("mail", "proxy", "mounts")


class Checkup:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._findings: Json | None = None

    async def finding(self, check: str) -> Finding:
        if self._findings is None:
            path = f"/v1/namespaces/{quote(self._client.namespace, safe='')}/checks"
            try:
                self._findings = json.loads(await server_for(self._client).call(path, VIEWER, {}))
            except ApiError as error:
                if error.code == 404:
                    return Finding("skipped", "The operator is older than this command", "Upgrade the chart")
                return Finding("skipped", str(error), "Mend that first")
        return Finding(**self._findings[check])
