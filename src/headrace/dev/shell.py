"""Running programs and waiting for conditions."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path


class DevError(Exception):
    """A step of `headrace dev` failed; the message is for the user."""


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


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
