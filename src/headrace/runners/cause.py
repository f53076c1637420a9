"""Finding the line that says why a program failed, in what it printed.

That line goes into status, Events and notifications, which people read who may not read logs. So nothing
else of the log comes with it: the lines around an error often hold a table's rows.
"""

from __future__ import annotations

import re
from collections import deque

from headrace.pod.schemes import s3

_LOG_LINE = re.compile(r"\d\d/\d\d/\d\d \d\d:\d\d:\d\d [A-Z]+ |\{\"ts\": ")
_JAVA_START = re.compile(r'Exception in thread "main" (.*)|(Error: (?:Failed to load|No main class).*)')
_PYTHON_ERROR = re.compile(r"[\w.<>]+(:|$)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ERROR_WORDS = re.compile(
    r"(^|[\s\[])(\w*(error|exception)|fatal|panic|fail(s|ed|ure)?|cannot|can't|could not|unable|denied|"
    r"refused|invalid|missing|not found|no such|timed out)[\s:\]]|: (not found|[\w ]*(denied|refused))$",
    re.IGNORECASE,
)
# A line of JSON, of a printed tuple or table, or of CSV.
_RECORD = re.compile(r"""[{(|│]|\[[\d"'{(\[]|.*(\t|\||[^\s,;][,;][^\s,;])""")
_LINES_SEARCHED = 5


class CauseFinder:
    """Keeps the first line of the last Python or Java exception or, for want of one, an error's line."""

    def __init__(self) -> None:
        self._exception = self._root = self._state = ""
        self._tail: deque[str] = deque(maxlen=_LINES_SEARCHED)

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
        elif self._state and line.startswith("Caused by: "):
            self._root = line
        elif self._state and line.startswith(": ") and "Py4JJavaError" in self._exception:
            self._begin(line[2:])  # Py4J's own line names only the Java method that it called

    def _begin(self, line: str) -> None:
        self._exception, self._root, self._state = line, "", "stack"

    def cause(self) -> str | None:
        if s3.NO_CREDENTIALS.search(f"{self._exception} {self._root}"):
            return s3.S3().no_credentials
        if self._exception:
            return f"{self._exception} {self._root}".rstrip()
        # A single line is all that the program had to say, as with `echo REASON; exit 1`.
        errors = (it for it in reversed(self._tail) if len(self._tail) == 1 or _ERROR_WORDS.search(it))
        return next((line for line in errors if not _RECORD.match(line)), None)

    def exception_type(self) -> str | None:
        """Return the exception's class alone, which is safe to show whatever its message holds."""
        found = re.match(r"[\w.$]*(Error|Exception)\b", self._exception)
        return found[0] if found else None


def read_log(log: str) -> CauseFinder:
    finder = CauseFinder()
    for line in log.splitlines():
        finder.feed(line)
    return finder
