"""Reads the kernel's accounts of a container, in cgroup v2 or v1."""

from __future__ import annotations

import functools
import os
from dataclasses import dataclass
from pathlib import Path

from headrace.runners.metering import processes

_START_SECONDS = 1  # of processor time, which the container runtime may have spent in a new cgroup


@dataclass(frozen=True)
class Cgroup:
    root: Path
    is_v2: bool

    def cpu_seconds(self) -> float:
        if self.is_v2:
            return self._table("cpu.stat")["usage_usec"] / 1e6
        return int((self.root / "cpuacct/cpuacct.usage").read_bytes()) / 1e9

    def held_bytes(self) -> int:
        """Return the memory that the kernel cannot take back. Files in a volume in memory are part of it."""
        if self.is_v2:
            table = self._table("memory.stat")
            return table["anon"] + table.get("shmem", 0)
        table = self._table("memory/memory.stat")
        return table["total_rss"] + table.get("total_shmem", 0)

    def peak_bytes(self) -> int | None:
        """Return the peak since the container's start, with its page cache. v2 has it from Linux 5.19."""
        file = self.root / ("memory.peak" if self.is_v2 else "memory/memory.max_usage_in_bytes")
        return int(file.read_bytes()) if file.exists() else None

    def _table(self, name: str) -> dict[str, int]:
        return {key: int(it) for key, it in map(str.split, (self.root / name).read_text().splitlines())}


@functools.cache
def own() -> Cgroup | None:
    """Return this container's cgroup. Its first process must ask before it forks, for its children."""
    if os.getpid() != 1:
        return None
    return find(Path("/sys/fs/cgroup"), Path("/proc/self/cgroup"), processes.cpu_seconds())


def find(root: Path, memberships: Path, spent: float) -> Cgroup | None:
    """Return the cgroup at `root` if it holds nothing but a process that has `spent` so much processor time.

    A node that makes no cgroups shows its pods the machine's. No name tells that apart, since the node may
    itself be in a pod. But the machine's has counted far more time than this process has.
    """
    try:
        found = Cgroup(root, is_v2=(root / "cgroup.controllers").exists())
        if not found.is_v2:  # each controller has a tree of its own, and only one of them counts time
            lines = (it.split(":", 2) for it in memberships.read_text().splitlines())
            paths = {name: path for _, names, path in lines for name in names.split(",")}
            if paths["memory"] != paths["cpuacct"]:
                return None
        is_accounting = found.held_bytes() > 0
        return found if is_accounting and found.cpu_seconds() <= spent + _START_SECONDS else None
    except (OSError, ValueError, KeyError):
        return None
