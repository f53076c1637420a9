"""Builds graphs off the operator's event loop, so that one namespace's graph holds up no other namespace.

A thread shares the interpreter with the loop, so it takes only small graphs. A large one is built in a child
process, which has a low priority and limits on its memory and time.
"""

import asyncio
import contextlib
import os
import pickle
import resource
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE
from weakref import WeakValueDictionary

from headrace.api.problems import Invalid, Problem
from headrace.compiler.actions import has_sql
from headrace.compiler.graphs import Source
from headrace.core.documents.graph_file import parse_graph_file, parse_within
from headrace.core.documents.parsing import Limits, TooLarge
from headrace.core.graphs.graph import Graph
from headrace.pod.collector import collect_seldom

_SMALL = Limits(values=2000, text=50_000)
_FEW_ACTIONS = 20
_PROCESSES = 2
_MEMORY_MIB = 640
_CPU_SECONDS = 300
_WALL_SECONDS = 1800  # so that a child which hangs gives up its place
_OUT_OF_MEMORY = 3  # the child's exit code


class Interrupted(Exception):
    """The child process ended through no fault of the graph's, so the work can be tried again."""


class Compiler:
    def __init__(self) -> None:
        self._processes = asyncio.Semaphore(_PROCESSES)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def graph(self, namespace: str, source: Source, file: bytes | None) -> Graph:
        """Raises Invalid or Interrupted. A namespace builds one graph at a time."""
        if file is None and _is_trivial(source):
            return source.graph()
        async with self._turns.setdefault(namespace, asyncio.Lock()):
            with contextlib.suppress(TooLarge):
                return await asyncio.to_thread(_small_graph, source, file)
            async with self._processes:
                return await _in_child(source, file)


def _is_trivial(source: Source) -> bool:
    """Most runs have a few actions and no SQL to read, and cost less than a thread would."""
    actions = [*(source.workflow.actions or []), *source.workflow.finally_]
    return len(actions) == 1 or (len(actions) <= _FEW_ACTIONS and not any(map(has_sql, actions)))


def _small_graph(source: Source, file: bytes | None) -> Graph:
    """Raises TooLarge for a graph that is not small."""
    _SMALL.enforce(0, 0, len(source.workflow.model_dump_json(exclude_unset=True)) + len(file or b""))
    return source.graph(None if file is None else parse_within(source.workflow.graph_uri or "", file, _SMALL))


async def _in_child(source: Source, file: bytes | None) -> Graph:
    request = await asyncio.to_thread(pickle.dumps, (source, file))
    # pydantic's Rust code deadlocks if it runs out of memory while it prints a backtrace.
    env = os.environ | {"RUST_BACKTRACE": "0"}
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", __spec__.name, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=env
    )
    try:
        reply, _ = await process.communicate(request)
    finally:
        if process.returncode is None:
            process.kill()
    if process.returncode in (_OUT_OF_MEMORY, -signal.SIGABRT, -signal.SIGXCPU):
        limits = f"{_MEMORY_MIB} MiB or {_CPU_SECONDS} s of CPU"
        field = "spec.graphUri" if source.workflow.graph_uri else "spec.actions"
        raise Invalid([Problem(field, f"reading the graph takes more than {limits}; split it")])
    if process.returncode:
        raise Interrupted(f"the process that read the graph ended with the code {process.returncode}")
    result: Graph | list[Problem] = await asyncio.to_thread(pickle.loads, reply)
    if isinstance(result, list):
        raise Invalid(result)
    return result


def _serve() -> None:
    collect_seldom()
    os.nice(19)
    signal.alarm(_WALL_SECONDS)
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_MIB * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    source, file = pickle.load(sys.stdin.buffer)
    try:
        result = source.graph(None if file is None else parse_graph_file(source.workflow.graph_uri, file))
    except Invalid as error:
        result = error.problems
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    try:
        _serve()
    except BaseException as error:
        # pydantic panics where it cannot get memory, with a class that no module exports.
        if isinstance(error, MemoryError) or type(error).__name__ == "PanicException":
            os._exit(_OUT_OF_MEMORY)
        raise
