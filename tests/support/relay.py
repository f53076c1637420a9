"""Passes TCP connections on to a server on loopback."""

import asyncio
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field

from tests.support.processes import free_port, listening
from tests.support.waiting import eventually


@dataclass
class Relay:
    to: int  # a change leads new connections elsewhere and leaves open ones alone, as one in DNS does
    port: int = field(default_factory=free_port)
    clients: list = field(default_factory=list)  # the socket of each connection so far


async def _pass_on(reader, writer):
    with closing(writer), suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)


@contextmanager
def relay_to(port):
    relay, done = Relay(port), threading.Event()

    async def join(reader, writer):
        relay.clients.append(writer.get_extra_info("socket"))
        answers, questions = await asyncio.open_connection("127.0.0.1", relay.to)
        await asyncio.gather(_pass_on(reader, questions), _pass_on(answers, writer))

    async def serve():
        with closing(await asyncio.start_server(join, "127.0.0.1", relay.port)):
            await asyncio.to_thread(done.wait)

    (thread := threading.Thread(target=asyncio.run, args=(serve(),))).start()
    try:
        eventually(lambda: listening(relay.port))
        yield relay
    finally:
        done.set()
        thread.join()
