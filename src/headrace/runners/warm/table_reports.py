"""Tells which attempt each of Iceberg's reports belongs to, in the file that all attempts share.

A report names the thread that made it, and so the operation. Spark logs the user of each operation to the
same file, and an attempt's name is its user.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

_OPERATION = re.compile(r"ExecuteHolder ExecuteKey\((.*),[^,]*,([^,]*)\) is created")
_THREAD = re.compile(r"\[[^\]]*opId=([^\]]*)\]")


@dataclass
class Reports:
    lines: list[str] = field(default_factory=list)
    operations: set[str] = field(default_factory=set)
    incomplete: bool = False  # a commit that may have been the attempt's named no operation


class SharedReports:
    """Its caller keeps two threads from using it at once."""

    def __init__(self, file: Path) -> None:
        self._file, self._position = file, 0
        self._by_user: dict[str, Reports] = {}

    def begin(self, user: str) -> None:
        self._read()
        self._by_user[user] = Reports()

    def end(self, user: str) -> Reports:
        self._read()
        reports = self._by_user.pop(user)
        if not self._by_user and self._position:
            self._file.write_bytes(b"")
            self._position = 0
        return reports

    def _read(self) -> None:
        if not self._file.exists():
            return
        with self._file.open("rb") as file:
            file.seek(self._position)
            whole = b"".join(file.read().rpartition(b"\n")[:2])
        self._position += len(whole)
        for line in whole.decode(errors="replace").splitlines():
            self._take(line)

    def _take(self, line: str) -> None:
        if started := _OPERATION.search(line):
            self._by_user.get(started[1], Reports()).operations.add(started[2])
        elif thread := _THREAD.match(line):
            for reports in self._by_user.values():
                if thread[1] in reports.operations:
                    reports.lines.append(line)
        elif "CommitReport{" in line:
            for reports in self._by_user.values():
                reports.incomplete = True
