"""Reads what this process and its descendants use, from /proc and getrusage."""

from __future__ import annotations

import contextlib
import os
import re
import resource
from pathlib import Path

_PROC = Path("/proc")


def cpu_seconds() -> float:
    """Return the time of this process, and of the descendants that have been waited for."""
    both = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(it.ru_utime + it.ru_stime for it in both)


def largest_ended() -> int:
    """Return the highest peak, in bytes, of a descendant that has been waited for."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024


def peak_bytes(pid: int) -> int:
    """Return a process's peak, or 0 if it has ended. getrusage would mix in its parent's."""
    return _kibibytes(f"{pid}/status", rb"VmHWM")


def proportional_bytes(pid: int) -> int:
    """Return what a process holds now. A page that several share, as after a fork, is divided among them."""
    return _kibibytes(f"{pid}/smaps_rollup", rb"Pss")


def forget_peak() -> None:
    with contextlib.suppress(OSError):
        (_PROC / "self/clear_refs").write_bytes(b"5")


def descendants() -> dict[int, float]:
    """Return the processor time of each descendant that has not been waited for, by its id."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:  # there is none, which saves reading all of /proc
        return {}
    children: dict[int, dict[int, float]] = {}
    for folder in (it for it in _PROC.iterdir() if it.name.isdecimal()):
        with contextlib.suppress(OSError, IndexError):
            fields = (folder / "stat").read_bytes().rpartition(b")")[2].split()
            ticks = sum(map(int, fields[11:15]))
            children.setdefault(int(fields[1]), {})[int(folder.name)] = ticks / os.sysconf("SC_CLK_TCK")
    found: dict[int, float] = {}
    parents = [os.getpid()]
    while parents:
        found |= (own := children.pop(parents.pop(), {}))
        parents += own
    return found


def _kibibytes(file: str, key: bytes) -> int:
    try:
        found = re.search(rb"\n" + key + rb":\s+(\d+)", (_PROC / file).read_bytes())
    except OSError:
        return 0
    return int(found[1]) * 1024 if found else 0
