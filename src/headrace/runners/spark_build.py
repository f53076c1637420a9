"""Tells which Spark, Scala and Hadoop an image has, from the names of its jars."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from headrace.pod.plan import RunnerError

_CORE = re.compile(r"spark-core_(\d+\.\d+)-(\d+)\.(\d+)")
_HADOOP = re.compile(r"hadoop-(?:client-api|common)-(\d+)\.(\d+)\.(\d+)")
# For a build that takes its Hadoop from elsewhere: what Apache's own builds of Spark 3 and 4 have.
_USUAL_HADOOP = {True: (3, 3, 4), False: (3, 4, 2)}
_WARM = (4, 1)  # keeping a warm application's sessions apart takes calls that Spark does not publish


@dataclass(frozen=True)
class Build:
    spark: tuple[int, int]
    scala: str
    hadoop: tuple[int, ...]

    @property
    def series(self) -> str:
        return ".".join(map(str, self.spark))

    def why_not_warm(self) -> str | None:
        if self.spark == _WARM:
            return None
        return f"the image has Spark {self.series}, and keepWarm needs {'.'.join(map(str, _WARM))}"


def build_in(home: Path) -> Build:
    names = " ".join(sorted(it.name for it in home.glob("jars/*.jar")))
    if not (core := _CORE.search(names)):
        raise RunnerError(f"{home}/jars has no spark-core jar; set SPARK_HOME to the folder of Spark")
    spark, hadoop = (int(core[2]), int(core[3])), _HADOOP.search(names)
    return Build(
        spark, core[1], tuple(map(int, hadoop.groups())) if hadoop else _USUAL_HADOOP[spark < (4, 0)]
    )
