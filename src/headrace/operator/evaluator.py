"""Evaluating users' expressions in processes whose time and memory are limited."""

import asyncio
import json
import resource
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from typing import Any
from weakref import WeakValueDictionary

from headrace.core import expressions
from headrace.core.expressions import ExpressionError

_PROCESSES = 2
_CPU_SECONDS = 10
_MEMORY_MIB = 300
_MAX_BYTES = 16 * 2**20


class Evaluator:
    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_PROCESSES)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._idle: list[Process] = []

    async def render(self, namespace: str, template: Any, path: str, variables: dict[str, Any]) -> Any:
        """A namespace has one process at a time, so its slow expressions hold up no other's."""
        request = json.dumps([template, path, variables]).encode()
        if len(request) > _MAX_BYTES:
            raise ExpressionError(f"{path}: the outputs that it names are over {_MAX_BYTES // 2**20} MiB")
        async with self._turns.setdefault(namespace, asyncio.Lock()), self._slots:
            self._idle = [it for it in self._idle if it.returncode is None]
            process = self._idle.pop() if self._idle else await _start()
            assert process.stdin and process.stdout
            process.stdin.write(request + b"\n")
            if not (reply := await process.stdout.readline()).endswith(b"\n"):
                await process.wait()
                limits = f"{_CPU_SECONDS} s of CPU or {_MEMORY_MIB} MiB"
                raise ExpressionError(f"{path}: needs more than {limits}; do this work in an action")
            self._idle.append(process)
        error, result = json.loads(reply)
        if error:
            raise ExpressionError(error)
        return result

    async def close(self) -> None:
        for process in self._idle:
            await process.communicate(b"")


async def _start() -> Process:
    """It ends when its input does, so it cannot outlive the operator."""
    return await asyncio.create_subprocess_exec(
        sys.executable, "-m", __spec__.name, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=2 * _MAX_BYTES
    )


def _serve() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_MIB * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for line in sys.stdin.buffer:
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)  # its signal ends the process
        template, path, variables = json.loads(line)
        try:
            reply = json.dumps([None, expressions.render(template, path, variables)])
        except ExpressionError as error:
            reply = json.dumps([str(error), None])
        if len(reply) > _MAX_BYTES:
            reply = json.dumps([f"{path}: the result is over {_MAX_BYTES // 2**20} MiB", None])
        print(reply, flush=True)


if __name__ == "__main__":
    _serve()
