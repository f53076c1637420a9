"""What an attempt says about its end, through the container's termination message."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from headrace.runners.cause import CauseFinder
from headrace.runners.plan import TERMINATION_LOG

_MARK = "headrace"
_LIMIT = 4000  # the kubelet keeps 4,096 bytes


@dataclass
class Report:
    error: str | None = None
    remark: str | None = None
    notebook: str | None = None

    def write(self) -> None:
        fields = {key: value for key, value in asdict(self).items() if value}
        while len(data := json.dumps({_MARK: fields}, ensure_ascii=False).encode(errors="replace")) > _LIMIT:
            longest = max(fields, key=lambda key: len(fields[key]))
            fields[longest] = fields[longest][: len(fields[longest]) * 3 // 4] + "…"
        TERMINATION_LOG.write_bytes(data)

    @classmethod
    def parse(cls, message: str) -> Report:
        """Without the runner, the message is a program's own, or the end of its log."""
        try:
            fields = json.loads(message)[_MARK]
            return cls(**{key: str(fields[key]) for key in asdict(cls()) if key in fields})
        except (ValueError, LookupError, TypeError, RecursionError):
            finder = CauseFinder()
            for line in message.splitlines():
                finder.feed(line)
            return cls(error=finder.cause())
