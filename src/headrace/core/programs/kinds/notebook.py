"""Runs a notebook in a pod that can also act as a Spark driver."""

import json
from collections.abc import Iterator, Mapping

from headrace.api.actions import Notebook
from headrace.api.problems import Problem
from headrace.core.programs import placeholders
from headrace.core.programs.kinds.base import MAX_INLINE_BYTES, Kind, Surroundings
from headrace.core.programs.kinds.spark import check_output_location
from headrace.core.programs.kinds.sql import add_connection
from headrace.core.programs.named_files import File
from headrace.core.programs.resolve import Resolution
from headrace.core.schedules import arguments
from headrace.pod.plan import NOTEBOOK_FILE, Plan, Role, Source


class NotebookKind(Kind[Notebook]):
    args_in_executors = True

    def fill_plan(self, plan: Plan, resolution: Resolution) -> None:
        args = resolution.invocation.spec.args
        plan.kind, plan.variables = "notebook", arguments.named(args)
        plan.output_uri = self.body.output_uri or arguments.option(args, "output_location")
        add_connection(plan, resolution)

    def files(self) -> Iterator[File]:
        if self.body.notebook:
            yield File("notebook", Source(self.body.notebook, Role.MAIN))
        yield from super().files()

    def inline_files(self) -> dict[str, str]:
        return {NOTEBOOK_FILE: self.body.contents} if self.body.contents else {}

    def runs_on_workers(self, resolution: Resolution) -> bool:
        return resolution.wants_warm_spark

    def check(self, path: str, around: Surroundings) -> Iterator[Problem]:
        yield from placeholders.in_name(f"{path}.outputUri", self.body.output_uri)
        if self.body.contents:
            yield from _check_contents(f"{path}.contents", self.body.contents)

    def check_args(self, field: str, args: Mapping[str, str]) -> Iterator[Problem]:
        return check_output_location(field, args)


def _check_contents(path: str, contents: str) -> Iterator[Problem]:
    if len(data := contents.encode()) > MAX_INLINE_BYTES:
        yield Problem(path, f"is over {MAX_INLINE_BYTES:,} bytes; name a file in notebook")
    try:
        cells = json.loads(data)["cells"]
    except (ValueError, LookupError, TypeError, RecursionError):
        cells = None
    if not isinstance(cells, list):
        yield Problem(path, "is not the JSON of an .ipynb file, with its cells")
