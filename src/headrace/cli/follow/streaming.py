"""Prints the logs of all of a run's attempts as they are written."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TextIO

import click

from headrace.api.observed import Pod
from headrace.api.progress import ActionState
from headrace.cli.client.lookup import server_for
from headrace.cli.terminal import is_terminal, note, printable
from headrace.core.attempts import jobs
from headrace.core.views.logs import as_last_drawn
from headrace.core.views.snapshot import Part, Snapshot
from headrace.kube.logs import pods_with
from headrace.kube.resources import PODS

if TYPE_CHECKING:
    from headrace.kube.client import Client

_AT_ONCE = 32  # each log that is being read holds a connection
_LONGEST_LINE = 2**16
# How long to wait for more of an ended attempt's log, since a dead node never closes its stream.
_SILENCE_SECONDS = 10
_FAILED_LOGS = 10


@dataclass
class Tail:
    """Prints one attempt's log. It writes only whole lines, so the lines of several attempts never mix."""

    job: str
    prefix: str
    out: TextIO
    on_workers: bool = False
    over: bool = False
    taken: int = 0
    heard: float = field(default_factory=time.monotonic)
    _rest: bytes = b""

    def take(self, data: bytes, start: int) -> None:
        """Print the part of `data` that is new. `start` is its offset in the log."""
        self.heard, new = time.monotonic(), data[max(0, self.taken - start) :]
        self.taken += len(new)
        *lines, self._rest = (self._rest + new).split(b"\n")
        self._write(lines)
        if len(self._rest) > _LONGEST_LINE:
            self.flush()

    def flush(self) -> None:
        rest, self._rest = self._rest, b""
        self._write([rest] if rest else [])

    def _write(self, lines: list[bytes]) -> None:
        if is_terminal(self.out):
            texts = (as_last_drawn(click.unstyle(line.decode(errors="replace"))) for line in lines)
            lines = [printable(text, keep="\t").encode() for text in texts]
        self.out.buffer.write(b"".join(self.prefix.encode() + line + b"\n" for line in lines))
        self.out.buffer.flush()


class LogStreams:
    """Streams the logs of a run.

    A log that cannot be read causes only a warning, so the caller still gets the run's result.
    """

    def __init__(self, client: Client, out: TextIO) -> None:
        self._client, self._out = client, out
        self._tails: dict[str, Tail] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}  # the latest task of each action or item
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._warned: set[str] = set()
        self._forbidden = False

    def follow(self, run: Snapshot) -> None:
        """Start to print the logs of new attempts, and note which attempts have ended."""
        for task in self._tasks.values():
            if task.done():
                task.result()  # raises the task's error, such as a closed pipe
        parts = [it for it in run.parts() if not it.status.resumed_from]
        if run.status.compact_state:
            self._warn("large", "this run is large, so only its first failures' logs follow, when it ends")
            parts = [it for it in parts if it.status.state == ActionState.FAILED][:_FAILED_LOGS]
        for part in parts:
            for job in (*(it.job_id for it in part.status.superseded_attempts), part.status.job_id):
                if job and job not in self._tails:
                    self._start(job, part, "" if run.is_single else f"{printable(part.name)} | ")
        live = {it.status.job_id for it in parts if it.status.attempt and not run.status.state.finished}
        for tail in self._tails.values():
            if not tail.over and tail.job not in live:
                tail.over, tail.heard = True, time.monotonic()

    async def drain(self) -> None:
        await asyncio.gather(*self._tasks.values())

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    def _start(self, job: str, part: Part, prefix: str) -> None:
        attempt = part.status.attempt if job == part.status.job_id else None
        tail = self._tails[job] = Tail(job, prefix, self._out, on_workers=bool(attempt and attempt.pool))
        self._tasks[part.name] = asyncio.create_task(self._print(tail, self._tasks.get(part.name)))

    async def _print(self, tail: Tail, earlier: asyncio.Task[None] | None) -> None:
        if earlier:
            await earlier
        async with self._slots:
            tail.heard, reading = time.monotonic(), asyncio.create_task(self._read(tail))
            try:
                while not (await asyncio.wait([reading], timeout=1))[0]:
                    if tail.over and time.monotonic() - tail.heard > _SILENCE_SECONDS:
                        self._warn(tail.job, f"the log of {tail.job} does not end; the rest is left out")
                        break
                else:
                    reading.result()
            finally:
                reading.cancel()
        tail.flush()

    async def _read(self, tail: Tail) -> None:
        from headrace.kube.client import ApiError

        while not self._forbidden:
            last_look = tail.over
            try:
                if await self._read_once(tail, last_look):
                    return
            except (ApiError, click.ClickException) as error:
                # A ClickException means that no token could be obtained.
                code = error.code if isinstance(error, ApiError) else 403
                if code in (401, 403):
                    self._forbidden = True
                    self._warn("forbidden", f"no logs are shown: {error}")
                elif last_look and code != 404:
                    self._warn("unreadable", f"cannot read the log of {tail.job}: {error}")
            if last_look:
                return
            await asyncio.sleep(0.5)

    async def _read_once(self, tail: Tail, last_look: bool) -> bool:
        """Read the log from the attempt's pod or from the server, and return whether it is complete."""
        selector = f"batch.kubernetes.io/job-name={tail.job}"
        client = self._client
        pods = [] if tail.on_workers else await pods_with(client, client.namespace, selector)
        for pod in pods:
            if container := jobs.logged_container(pod):
                return await self._read_pod(tail, pod, container)
        if tail.on_workers or (last_look and not pods):
            tail.take(await server_for(client).log(tail.job), 0)
        return False

    async def _read_pod(self, tail: Tail, pod: Pod, container: str) -> bool:
        path, start = PODS.path(self._client.namespace, pod["metadata"]["name"], "log"), 0
        async for chunk in self._client.stream(path, container=container, follow="true"):
            tail.take(chunk, start)
            start += len(chunk)
        return True

    def _warn(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            note(f"warning: {message}")
