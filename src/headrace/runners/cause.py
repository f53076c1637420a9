"""Finding why a program failed in what it printed."""

from __future__ import annotations

import re
from collections import deque

_LOG_LINE = re.compile(r"\d\d/\d\d/\d\d \d\d:\d\d:\d\d [A-Z]+ |\{\"ts\": ")
_JAVA_START = re.compile(r'Exception in thread "main" (.*)|(Error: (?:Failed to load|No main class).*)')
_PYTHON_ERROR = re.compile(r"[\w.<>]+(:|$)")
_WHOLE_ERROR = re.compile(r"[\w.<>]*(Error|Exception)(: .*[^:])?")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_MAX_LINES = 4


class CauseFinder:
    """Keeps the last Python or Java exception and, for want of one, the last lines."""

    def __init__(self, *, ordered: bool = True) -> None:
        """A container's log is not `ordered`: it merges two pipes, so earlier output can follow an error."""
        self._ordered = ordered
        self._exception: list[str] = []
        self._root = ""
        self._tail: deque[str] = deque(maxlen=3)
        self._state = ""

    def feed(self, line: str) -> None:
        line = _COLOUR.sub("", line).rstrip()[:1000]
        if _LOG_LINE.match(line):
            self._state = "" if self._state != "traceback" else self._state
            return
        if line.strip():
            self._tail.append(line.strip())
        if line.endswith("Traceback (most recent call last):"):
            self._state = "traceback"
        elif java := _JAVA_START.match(line):
            self._begin(java[1] or java[2])
        elif self._state == "traceback":
            if _PYTHON_ERROR.match(line):  # standard output can land in the middle of a traceback
                self._begin(line)
        elif self._state:
            self._continue(line)

    def _begin(self, line: str) -> None:
        self._exception, self._root, self._state = [line], "", "message"

    def _continue(self, line: str) -> None:
        if line.startswith("Caused by: "):
            self._root, self._state = line, "stack"
        elif line.lstrip().startswith("at "):
            self._state = "stack"
        elif self._state == "message" and line.strip() and self._message_may_go_on():
            self._exception.append(line.strip())

    def _message_may_go_on(self) -> bool:
        if not self._ordered and _WHOLE_ERROR.fullmatch(self._exception[-1]):
            return False
        return len(self._exception) < _MAX_LINES

    def cause(self) -> str | None:
        lines = [*self._exception, self._root] if self._exception else list(self._tail)
        return " ".join(filter(None, lines)) or None
