"""The ConfigMaps that runs copy. Whoever creates a run can have them read meanwhile."""

import asyncio
from collections.abc import Iterable

from headrace.api.base import Json
from headrace.kube.cache import Key
from headrace.kube.client import Client
from headrace.kube.resources import CONFIG_MAPS

_FRESH_SECONDS = 1


class Originals:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._reads: dict[tuple[Key, str], asyncio.Task[Json | None]] = {}

    def read_ahead(self, run: Key, names: Iterable[str]) -> None:
        for name in names:
            read = self._reads[run, name] = asyncio.create_task(self._client.get(CONFIG_MAPS, run[0], name))
            read.add_done_callback(lambda it: it.cancelled() or it.exception())  # nobody may ever await it
            asyncio.get_running_loop().call_later(_FRESH_SECONDS, self._reads.pop, (run, name), None)

    async def get(self, run: Key, name: str) -> Json | None:
        read = self._reads.pop((run, name), None)
        return await (read or self._client.get(CONFIG_MAPS, run[0], name))
