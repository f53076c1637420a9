"""Running programs and waiting for conditions."""

import os
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_REMINDER_SECONDS = 30


class DevError(Exception):
    """A step of `headrace dev` failed; the message is for the user."""


def progress(message: str) -> None:
    print(f"{message}\n", end="", file=sys.stderr, flush=True)  # in one piece, since threads share the stream


@contextmanager
def step(doing: str) -> Iterator[None]:
    """Say that a slow step has begun, that it goes on, and how long it took."""
    started, over = time.monotonic(), threading.Event()

    def remind() -> None:
        while not over.wait(_REMINDER_SECONDS):
            progress(f"  {doing}: {time.monotonic() - started:.0f} s so far")

    progress(doing)
    threading.Thread(target=remind, daemon=True).start()
    try:
        yield
    finally:
        over.set()
    progress(f"  {doing}: done in {time.monotonic() - started:.0f} s")


def side_by_side(*jobs: Callable[[], T]) -> list[T]:
    """Run functions at once, and return their results. An error is raised once all have ended."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [it.result() for it in [pool.submit(job) for job in jobs]]


def run(*argv: str | Path, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """Run a program to its end and return its output."""
    words = [str(word) for word in argv]
    try:
        done = subprocess.run(
            words, input=stdin, env={**os.environ, **(env or {})}, capture_output=True, errors="replace"
        )
    except OSError as error:
        raise DevError(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode:
        tail = done.stdout.splitlines()[-15:] + done.stderr.splitlines()[-25:]
        raise DevError("\n".join([f"`{shlex.join(words)}` exited with {done.returncode}:", *tail]))
    return done.stdout


def succeeds(*argv: str | Path) -> bool:
    try:
        run(*argv)
    except DevError:
        return False
    return True


def wait_until(condition: Callable[[], object], what: str, seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise DevError(f"gave up after {seconds:.0f} s waiting for {what}")
        time.sleep(0.2)
