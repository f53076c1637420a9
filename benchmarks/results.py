"""A measurement, beside its baseline and its target."""

import statistics
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Result:
    """The target bounds the ratio of the medians or, with no baseline, the median itself."""

    what: str
    unit: str
    ours: list[float]
    at_most: float | None  # None for a figure that only explains another
    against: str | None = None
    baseline: list[float] | None = None

    @property
    def value(self) -> float:
        return statistics.median(self.ours) / (statistics.median(self.baseline) if self.baseline else 1)

    @property
    def met(self) -> bool:
        return self.at_most is None or self.value <= self.at_most

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"value": self.value, "met": self.met}

    def __str__(self) -> str:
        def spread(values: list[float]) -> str:
            bounds = f"{min(values):.4g} to {max(values):.4g}, n={len(values)}"
            return f"{statistics.median(values):.4g} {self.unit} ({bounds})"

        lines = [self.what, f"  Headrace: {spread(self.ours)}"]
        lines += [f"  {self.against}: {spread(self.baseline)}"] if self.baseline else []
        verdict = f"  {'ratio ' if self.baseline else ''}{self.value:.3g}"
        if self.at_most is not None:
            verdict += f", target at most {self.at_most:.3g}: {'met' if self.met else 'MISSED'}"
        return "\n".join([*lines, verdict])
