"""Finding the line that says why a program failed, in what it printed.

That line goes into status, Events and notifications, which people read who may not read logs. So nothing
else of the log comes with it: the lines around an error often hold a table's rows.
"""

from __future__ import annotations

import re
from collections import deque

from headrace.pod.errors import plain
from headrace.pod.schemes import s3

_LOG_LINE = re.compile(r"\d\d/\d\d/\d\d \d\d:\d\d:\d\d [A-Z]+ |\{\"ts\": ")
_JAVA_START = re.compile(r'Exception in thread "main" (.*)|(Error: (?:Failed to load|No main class).*)')
_PYTHON_ERROR = re.compile(r"[\w.<>]+(:|$)")
_SURE_PYTHON_ERROR = re.compile(r"[\w.<>]*(Error|Exception|Exit|Interrupt)(:|$)")
_TRACEBACK = "Traceback (most recent call last):"
_FRAME = re.compile(r'  File ".*", line \d+')
# A line inside a stack trace, or inside a structure that is printed over several lines.
_INNER = re.compile(r"\s(\s*at \S+\(|.*[\[{(,]$)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ERROR_WORDS = re.compile(
    r"(^|[\s\[])(\w*(error|exception)|fatal|panic|fail(s|ed|ure)?|cannot|can't|could not|unable|denied|"
    r"refused|invalid|missing|not found|no such|timed out)[\s:\]]|: (not found|[\w ]*(denied|refused))$",
    re.IGNORECASE,
)
# A line of JSON, of a printed tuple or table, or of CSV.
_RECORD = re.compile(r"""[{(|│]|\[[\d"'{(\[]|.*(\t|\||[^\s,;][,;][^\s,;])""")
_LINES_SEARCHED = 5
_LONGEST = 1000


class CauseFinder:
    """Keeps the first line of the last Python or Java exception or, for want of one, an error's line."""

    def __init__(self) -> None:
        self._exception = self._root = self._state = ""
        self._lines = 0
        self._tail: deque[str] = deque(maxlen=_LINES_SEARCHED)

    def feed(self, text: str) -> None:
        for line in text.splitlines():  # a progress bar ends its lines with a carriage return alone
            self._take(_COLOUR.sub("", line).rstrip())

    def _take(self, whole: str) -> None:
        line = whole[:_LONGEST]
        if _LOG_LINE.match(line):
            self._state = "" if self._state != "traceback" else self._state
            return
        self._lines += bool(line)
        if line and not _INNER.match(line):
            self._tail.append(line.strip())
        if whole.endswith(_TRACEBACK):
            self._state = "traceback"
        elif _FRAME.match(line):
            self._note_frame()
        elif java := _JAVA_START.match(line):
            self._begin(java[1] or java[2])
        elif self._state in ("traceback", "frames", "unsure") and _SURE_PYTHON_ERROR.match(line):
            self._begin(line)
        elif self._state == "traceback":
            if _PYTHON_ERROR.match(line):  # or else it is standard output, in the middle of a traceback
                self._begin(line, "unsure")
        elif self._state and line.startswith("Caused by: "):
            self._root = line
        elif self._state and line.startswith(": ") and "Py4JJavaError" in self._exception:
            self._begin(line[2:])  # Py4J's own line names only the Java method that it called

    def _note_frame(self) -> None:
        if self._state == "unsure":  # the traceback goes on, so that line was not its end
            self._begin("", "traceback")
        elif self._state != "traceback":  # the kubelet may have cut off its heading
            self._state = "frames"

    def _begin(self, line: str, state: str = "stack") -> None:
        self._exception, self._root, self._state = line, "", state

    def cause(self) -> str | None:
        if s3.NO_CREDENTIALS.search(f"{self._exception} {self._root}"):
            return s3.S3().no_credentials
        if self._exception:
            return f"{plain(self._exception)} {self._root}".rstrip()
        # A single line is all that the program had to say, as with `echo REASON; exit 1`. A very long one is
        # more likely the end of its data, which is all that the kubelet keeps.
        is_alone = self._lines == 1 and all(len(it) < _LONGEST for it in self._tail)
        errors = (plain(it) for it in reversed(self._tail) if is_alone or _ERROR_WORDS.search(it))
        return next((line for line in errors if not _RECORD.match(line)), None)

    def exception_type(self) -> str | None:
        """Return the exception's class alone, which is safe to show whatever its message holds."""
        found = re.match(r"[\w.$]*(Error|Exception)\b", self._exception)
        return found[0] if found else None


def read_log(log: str) -> CauseFinder:
    finder = CauseFinder()
    finder.feed(log)
    return finder


def own_line(message: str) -> str:
    """Return the line of an error's message that says what went wrong. The others often show rows."""
    first, second = [*plain(message).splitlines(), "", ""][:2]
    if first.endswith(_TRACEBACK):
        return read_log(message).cause() or ""
    head, is_py4j, _ = first.partition("Py4JJavaError")
    if is_py4j and second.startswith(": "):
        return head.removesuffix("py4j.protocol.") + second[2:]
    return first
