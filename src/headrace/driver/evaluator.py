"""Evaluates users' expressions, and follows their queries' columns, in processes whose time and memory are
limited."""

import asyncio
import json
import os
import resource
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from headrace.core.graphs import expressions
from headrace.core.graphs.expressions import ExpressionError

_PROCESSES = 2
_CPU_SECONDS = 10
_MEMORY_MIB = 300
_MAX_BYTES = 16 * 2**20
_OUT_OF_MEMORY = 3  # the process's exit code
# CEL's own code aborts or crashes where it cannot get memory.
_PAST_A_LIMIT = (_OUT_OF_MEMORY, -signal.SIGPROF, -signal.SIGABRT, -signal.SIGSEGV)


class Interrupted(Exception):
    """The evaluation ended through no fault of the expression's, and can be tried again."""


class Evaluator:
    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_PROCESSES)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._idle: list[Process] = []

    async def render(self, namespace: str, template: Any, path: str, variables: dict[str, Any]) -> Any:
        """Return the template with its expressions evaluated. Raises ExpressionError or Interrupted.

        A namespace uses one process at a time, so its slow expressions do not hold up other namespaces.
        """
        return await self._call(namespace, path, "render", template, path, variables)

    async def column_sources(self, namespace: str, *arguments: Any) -> Any:
        """Return what `compiler.columns.column_sources` does. It raises as `render` does."""
        return await self._call(namespace, "its query", "columns", *arguments)

    async def _call(self, namespace: str, path: str, function: str, *arguments: Any) -> Any:
        request = json.dumps([path, function, arguments]).encode()
        if len(request) > _MAX_BYTES:
            raise ExpressionError(f"{path}: the outputs that it names are over {_MAX_BYTES // 2**20} MiB")
        async with self._turns.setdefault(namespace, asyncio.Lock()), self._slots:
            reply = await self._reply(request, path)
        error, result = json.loads(reply)
        if error:
            raise ExpressionError(error)
        return result

    async def _reply(self, request: bytes, path: str) -> bytes:
        """Send a request to an idle process, and to a new one if that dies.

        A used process may have been killed while idle, or have little memory left. Its death therefore
        counts against the expression only if it ran out of time.
        """
        used = [self._idle.pop()] if self._idle else []
        for known in (*used, None):
            process = known or await _start()
            if reply := await _ask(process, request):
                self._idle.append(process)
                return reply
            if (code := await process.wait()) == -signal.SIGPROF:
                break
        if code not in _PAST_A_LIMIT:
            raise Interrupted(
                f"the operator's process for expressions ended with the code {code}; trying again. If this "
                "goes on, raise the operator's memory limit"
            )
        limit = f"{_CPU_SECONDS} s of CPU" if code == -signal.SIGPROF else f"{_MEMORY_MIB} MiB"
        raise ExpressionError(f"{path}: needs more than {limit}; do this work in an action")

    async def close(self) -> None:
        for process in self._idle:
            await process.communicate(b"")


async def _ask(process: Process, request: bytes) -> bytes | None:
    """Return None if the process ends before it has answered."""
    assert process.stdin and process.stdout
    if process.stdin.is_closing():
        return None
    process.stdin.write(request + b"\n")
    reply = await process.stdout.readline()
    return reply if reply.endswith(b"\n") else None


async def _start() -> Process:
    """Start a process. It ends when its input closes, so it cannot outlive its parent."""
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", __spec__.name, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=2 * _MAX_BYTES
    )


def _column_sources(*arguments: Any) -> Any:
    from headrace.compiler.columns import column_sources  # most processes never need sqlglot

    return column_sources(*arguments)


_FUNCTIONS: dict[str, Callable[..., Any]] = {"render": expressions.render, "columns": _column_sources}


def _serve() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_MIB * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for line in sys.stdin.buffer:
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)  # its signal ends the process
        path, function, arguments = json.loads(line)
        try:
            reply = json.dumps([None, _FUNCTIONS[function](*arguments)])
        except ExpressionError as error:
            reply = json.dumps([str(error), None])
        if len(reply) > _MAX_BYTES:
            reply = json.dumps([f"{path}: the result is over {_MAX_BYTES // 2**20} MiB", None])
        print(reply, flush=True)


if __name__ == "__main__":
    try:
        _serve()
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
