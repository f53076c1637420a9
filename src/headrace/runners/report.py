"""What an attempt says about its end.

A report travels in the container's termination message, which holds 4 KB. One that is larger goes to storage,
and the message then has as much of it as fits, with the address and the digest of the whole.

A pod's containers share 12 KB of such messages, so the kubelet cuts one sooner where sidecars are injected. A
long message therefore begins with the digest of a copy in the log.
"""

from __future__ import annotations

import base64
import json
import re
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from headrace.pod.plan import TERMINATION_LOG
from headrace.runners.cause import read_log

MAX_BYTES = 16 * 2**20
IN_LOG = "log://"  # as `whole_uri`, with a Job's name: the whole report is the last line of that log
_MARK = "headrace.dev/report"
_MESSAGE_BYTES, _KEPT_BYTES = 4000, 4096  # of a longer file, the kubelet would keep the end
SAFE_BYTES = 1000  # a message of this size is whole in a pod of up to twelve containers
_COPY = re.compile(r'\{"copy":\["(log://[^"]+)","([^"]+)"\],')
_PROSE = ("error", "remark")
_SHORTEST_PROSE = 200
_DISPENSABLE = ("usage", "details", "notebook", "job_id")  # in the order in which they leave a full message
_TEXTS = (*_PROSE, "notebook", "output_uri", "output_digest", "job_id", "needs", "whole_uri", "whole_digest")


@dataclass
class Report:
    error: str | None = None
    remark: str | None = None
    notebook: str | None = None
    output: Any = None
    output_uri: str | None = None
    output_digest: str | None = None
    job_id: str | None = None
    needs: str | None = None
    details: Any = (
        None  # any JSON that is for Headrace and not for later actions, such as a list of partitions
    )
    usage: Any = field(default=None, compare=False)  # the meter's figures, which no two attempts share
    whole_uri: str | None = None  # where the whole report is, if this is only what fitted
    whole_digest: str | None = None
    foreign: str | None = None  # the message, if the runner did not write it
    is_cut: bool | None = None  # the kubelet cut the message, and its copy has not been read

    def write(self, copy: tuple[str, str] | None = None) -> None:
        """`copy` has the address and the digest of the same message elsewhere."""
        opening = f'{{"copy":{json.dumps(copy, separators=(",", ":"))},' if copy else "{"
        TERMINATION_LOG.write_bytes((opening.encode() + self.encode()[1:])[:_KEPT_BYTES])

    def fits(self) -> bool:
        """Return whether a termination message can hold every field. Long prose may be shortened for that."""
        fields = self._fields()
        return (
            len(_encode(fields | {it: fields[it][:_SHORTEST_PROSE] for it in _PROSE if it in fields}))
            <= _MESSAGE_BYTES
        )

    def encode_whole(self) -> bytes:
        return _encode(self._fields())

    def encode(self) -> bytes:
        """Return the termination message."""
        kept = replace(self)
        for key in _DISPENSABLE:
            if not kept.fits():
                setattr(kept, key, None)
        fields = kept._fields()
        while len(data := _encode(fields)) > _MESSAGE_BYTES:
            longest = max(_PROSE, key=lambda key: len(fields.get(key, "")))
            if len(fields.get(longest, "")) > 20:
                fields[longest] = fields[longest][: len(fields[longest]) * 3 // 4] + "…"
            else:
                del fields[next(key for key in ("whole_uri", "output", "output_uri") if key in fields)]
        return data

    def _fields(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in vars(self).items()
            if value is not None and (value != "" or key == "output")
        }

    @classmethod
    def parse(cls, message: str) -> Report:
        """Read a report. Without the runner, the message is a program's own, or the end of its log."""
        try:
            fields = json.loads(message)[_MARK]
            texts: dict[str, Any] = {key: _text(fields[key]) for key in _TEXTS if key in fields}
            return cls(**texts, **{key: fields.get(key) for key in ("output", "details", "usage")})
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            if copy := _COPY.match(message):
                return cls(whole_uri=copy[1], whole_digest=copy[2], is_cut=True)
            return cls(error=read_log(message).cause(), foreign=message)


def pack(details: dict[str, Any]) -> str:
    """Compress what an attempt says of its tables, so that it nearly always fits in the message."""
    return base64.b64encode(zlib.compress(json.dumps(details, separators=(",", ":")).encode())).decode()


def unpack(packed: object) -> Any:
    """Raises ValueError for all that `pack` did not make."""
    try:
        return json.loads(zlib.decompressobj().decompress(base64.b64decode(str(packed)), 4 * MAX_BYTES))
    except (zlib.error, RecursionError) as error:
        raise ValueError(str(error)) from None


def _encode(fields: dict[str, Any]) -> bytes:
    return json.dumps({_MARK: fields}, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()
