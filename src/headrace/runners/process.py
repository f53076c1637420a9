"""Running the action's process under the runner, which is process 1 of its container."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO

from headrace.pod.plan import RunnerError
from headrace.pod.redaction import redact
from headrace.runners import exits
from headrace.runners.cause import CauseFinder, own_line


class ProcessFailed(RunnerError):
    """Its text goes into status, so it keeps only the error's own line of `cause`."""

    def __init__(self, cause: str | None, code: int) -> None:
        super().__init__(own_line(redact(cause or "")))
        self.code = code


def run(argv: list[str]) -> None:
    """Pass a process's output through, and SIGTERM on. If it fails, raise with the cause that it printed."""
    try:
        process = subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    except OSError as error:
        raise RunnerError(f"cannot run {argv[0]}: {error.strerror}") from None
    assert process.stdout
    process.returncode = 0  # it is waited for below, and not by subprocess
    _see_through(process.pid, process.stdout)


def fork(function: Callable[[], object]) -> None:
    """Do the same for a function, in a copy of this process, which saves it the imports."""
    reader, writer = os.pipe()
    sys.stdout.flush()
    if pid := os.fork():
        os.close(writer)
        return _see_through(pid, os.fdopen(reader, "rb"))
    code = 1
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(writer, 1)
        os.dup2(writer, 2)
        code = exits.code_of(function)
    finally:
        os._exit(code)


def _see_through(pid: int, output: IO[bytes]) -> None:
    finder, terminated = CauseFinder(), threading.Event()

    def terminate(*_: object) -> None:
        terminated.set()
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)

    before = signal.signal(signal.SIGTERM, terminate)
    copier = threading.Thread(target=copy_output, args=(output, finder), daemon=True)
    copier.start()
    code = _wait(pid)
    copier.join(2)  # something that it left in the background may hold the pipe open
    signal.signal(signal.SIGTERM, before)
    if terminated.is_set():  # even a tidy exit left the work unfinished
        raise ProcessFailed("Stopped by SIGTERM", 128 + signal.SIGTERM)
    if code:
        raise ProcessFailed(finder.cause(), code if code > 0 else 128 - code)


def _wait(pid: int) -> int:
    while True:
        ended, status = os.wait()  # also collects orphans
        if ended == pid:
            return os.waitstatus_to_exitcode(status)


def copy_output(output: IO[bytes], finder: CauseFinder) -> None:
    while line := redact(output.readline(2**20)):
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
        finder.feed(line.decode(errors="replace"))
