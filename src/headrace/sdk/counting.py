"""An item's counters, and their form on the wire."""

from __future__ import annotations

import time
from datetime import UTC, datetime
from typing import Any


class Counters:
    """Each counts once for each record, however often the record was processed."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, str], Any] = {}

    def add(self, name: str, amount: float = 1) -> None:
        self._values[name, "Sum"] = self._values.get((name, "Sum"), 0) + amount

    def max(self, name: str, value: float) -> None:
        self._values[name, "Max"] = max(self._values.get((name, "Max"), value), value)

    def min(self, name: str, value: float) -> None:
        self._values[name, "Min"] = min(self._values.get((name, "Min"), value), value)

    def mean(self, name: str, value: float) -> None:
        total, count = self._values.get((name, "Mean"), (0, 0))
        self._values[name, "Mean"] = total + value, count + 1

    def all(self, name: str, holds: bool) -> None:
        self._values[name, "And"] = self._values.get((name, "And"), True) and bool(holds)

    def any(self, name: str, holds: bool) -> None:
        self._values[name, "Or"] = self._values.get((name, "Or"), False) or bool(holds)

    def distinct(self, name: str, member: str | float) -> None:
        self._values.setdefault((name, "Set"), set()).add(member)

    def distribution(self, name: str, value: float) -> None:
        count, total, squares, low, high = self._values.get((name, "Distribution"), (0, 0, 0, value, value))
        self._values[name, "Distribution"] = (
            count + 1,
            total + value,
            squares + value**2,
            min(low, value),
            max(high, value),
        )

    def latest(self, name: str, value: float) -> None:
        self._values[name, "LATEST_VALUE"] = time.time(), value

    def updates(self) -> list[dict[str, Any]]:
        """As cumulative metric updates. It may be called from another thread."""
        return [
            {"name": {"name": name}, "kind": kind, "cumulative": True, **_fields(kind, value)}
            for (name, kind), value in self._values.copy().items()
        ]


def _fields(kind: str, value: Any) -> dict[str, Any]:
    if kind == "Mean":
        return {"meanSum": value[0], "meanCount": value[1]}
    if kind == "Set":
        return {"set": list(value.copy())}
    if kind == "Distribution":
        return {"distribution": dict(zip(("count", "sum", "sumOfSquares", "min", "max"), value, strict=True))}
    if kind == "LATEST_VALUE":
        return {
            "gauge": {
                "timestamp": datetime.fromtimestamp(value[0], UTC).isoformat(),
                "value": value[1],
            }
        }
    return {"scalar": value}
