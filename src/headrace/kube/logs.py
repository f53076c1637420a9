"""Reading a container's log, within a bound."""

from headrace.api.base import Json
from headrace.core.logs import bounded
from headrace.kube.client import Client
from headrace.kube.resources import PODS

_BUFFER_BYTES = 16 * 2**20


async def read_log(client: Client, pod: Json, container: str) -> bytes:
    path = PODS.path(pod["metadata"]["namespace"], pod["metadata"]["name"], "log")
    data = bytearray()
    async for chunk in client.stream(path, container=container):
        data += chunk
        if len(data) > _BUFFER_BYTES:
            data[:] = bounded(bytes(data))
    return bounded(bytes(data))
