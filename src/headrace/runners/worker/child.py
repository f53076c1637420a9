"""The process in which an item runs, and the clean slate that it starts from."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from headrace.pod import channel
from headrace.pod.plan import (
    HOME,
    INPUT,
    LIBRARIES,
    PASSWD,
    POOL_PACKAGES,
    RUNNER,
    SCRATCH,
    TEMPORARY,
    TERMINATION_LOG,
    WORK,
    Plan,
)
from headrace.runners import exits, steps

# A child says its exit code before it ends, which takes a while, or before it waits for more items.
ENDS, STAYS = "ends", "stays"
# In a shared commit it also names the item that it is at, with the time, and then gives the items' endings.
AT, ENDINGS = "at", "endings"
SECONDS_EACH = "secondsEach"  # that their statements took, without the commit
_MOST_ROUNDS = 100  # DuckLake's caches grow with each commit
_KEPT = {LIBRARIES, PASSWD, POOL_PACKAGES, RUNNER}


def wipe(*, child_stays: bool) -> None:
    """A child that stays has only DuckDB's own folder among the temporary files."""
    kept = _KEPT | {TEMPORARY} if child_stays else _KEPT
    for path in (*INPUT.iterdir(), *SCRATCH.iterdir()):
        if path.is_dir() and not path.is_symlink() and path not in kept:
            _remove(path)
        elif path not in kept:
            path.unlink()


def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except PermissionError:  # an action made part of it read-only
        folder.chmod(0o700)
        for parent, folders, _ in os.walk(folder):
            for inner in (Path(parent, name) for name in folders):
                if not inner.is_symlink():
                    inner.chmod(0o700)
        shutil.rmtree(folder)


def end_all(pid: int, number: int) -> None:
    """As process 1, the worker also reaches what has left the child's group, and nothing outside its pod."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(-1 if os.getpid() == 1 and number == signal.SIGKILL else -pid, number)


def termination_message() -> str:
    return TERMINATION_LOG.read_text("utf-8", errors="replace")[:4096] if TERMINATION_LOG.exists() else ""


def run(output: int, link: socket.socket, *, may_stay: bool) -> NoReturn:
    pid = os.getpid()

    def serve() -> None:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        sys.stdout = open(1, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
        os.environ["TMPDIR"] = tempfile.tempdir = str(TEMPORARY)
        _make_folders()
        orders = map(json.loads, link.makefile("rb"))
        sys.exit(_serve_sql(orders, link) if may_stay else _serve_one(next(orders)[0], link))

    code = 1
    try:
        code = exits.code_of(serve)
    finally:
        # A script may have forked, or may have left a thread in the middle of a line on the link.
        if os.getpid() == pid and threading.active_count() == 1:
            with contextlib.suppress(OSError):
                _say(link, ENDS, code & 0xFF)
        os._exit(code)


def _say(link: socket.socket, key: str, value: Any) -> None:
    link.sendall(json.dumps({key: value}).encode() + b"\n")


def _make_folders() -> None:
    for folder in (TEMPORARY, WORK, HOME):
        folder.mkdir(exist_ok=True)


def _write_input(configuration: dict[str, Any]) -> None:
    for name, content in configuration["files"].items():
        (INPUT / name).parent.mkdir(parents=True, exist_ok=True)
        (INPUT / name).write_bytes(base64.b64decode(content))


def _serve_one(item: dict[str, Any], link: socket.socket) -> int:
    _write_input(configuration := json.loads(item["configuration"]))
    os.environ.update(configuration["env"], TMPDIR=str(TEMPORARY))
    channel.current = channel.Channel(link, item)
    return steps.perform("alone")


def _serve_together(configurations: list[dict[str, Any]], link: socket.socket) -> None:
    from headrace.runners import shared_commit

    turns: list[tuple[int | None, float]] = []

    def watch(index: int | None) -> None:
        turns.append((index, time.monotonic()))
        _say(link, AT, turns[-1])

    endings = shared_commit.perform(configurations, watch)
    seconds = sum(end - start for (index, start), (_, end) in zip(turns, turns[1:]) if index is not None)
    _say(link, SECONDS_EACH, seconds / max(len(endings), 1))
    _say(link, ENDINGS, endings)


def _serve_sql(orders: Iterator[list[dict[str, Any]]], link: socket.socket) -> int:
    """Run items for as long as each leaves the lake attached, which an action with effects never does."""
    from headrace.sql.engines.duckdb import instances

    for number, items in enumerate(orders, 1):
        _make_folders()
        os.chdir(WORK)
        first, *others = configurations = [json.loads(it["configuration"]) for it in items]
        if others:
            _serve_together(configurations, link)
            code = 0
        else:
            _write_input(first)
            plan = Plan.load()
            with steps.variables(first["env"] | {"TMPDIR": str(TEMPORARY)}):
                # DuckDB caches files by path, and the next item may have another file at the same one.
                code = steps.perform("alone", hands_on=not (plan.sources or plan.context))
        if not instances.has_lake() or number == _MOST_ROUNDS:
            return code
        exits.flush()
        _say(link, STAYS, code)
    return 0
