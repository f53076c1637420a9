"""The bound on a log that is kept."""

_HEAD_BYTES = 2**20
_TAIL_BYTES = 7 * 2**20
_GAP = b"\n[part of the log is left out]\n"


def bounded(log: bytes) -> bytes:
    """A long log loses its middle. It may be bounded again as it grows."""
    if len(log) <= _HEAD_BYTES + len(_GAP) + _TAIL_BYTES:
        return log
    return log[:_HEAD_BYTES] + _GAP + log[-_TAIL_BYTES:]
