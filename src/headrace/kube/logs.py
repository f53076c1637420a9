"""Reading a container's log, within a bound."""

from headrace.api.base import Json
from headrace.kube.client import Client
from headrace.kube.resources import PODS

_HEAD_BYTES = 2**20
_TAIL_BYTES = 7 * 2**20


async def read_log(client: Client, pod: Json, container: str) -> bytes:
    """A long log loses its middle."""
    path = PODS.path(pod["metadata"]["namespace"], pod["metadata"]["name"], "log")
    data, dropped = bytearray(), 0
    async for chunk in client.stream(path, container=container):
        data += chunk
        if (excess := len(data) - _HEAD_BYTES - _TAIL_BYTES) > 0:
            del data[_HEAD_BYTES : _HEAD_BYTES + excess]
            dropped += excess
    if dropped:
        data[_HEAD_BYTES:_HEAD_BYTES] = f"\n[{dropped:,} bytes left out]\n".encode()
    return bytes(data)
