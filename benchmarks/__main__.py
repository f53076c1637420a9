"""Each case beside its baseline: `python -m benchmarks [CASE...]`.

Exit 1 means that a target was missed, or that a case failed.
"""

import json
import os
import platform
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

import click

from benchmarks import (
    control,
    first_run,
    graphs,
    imports,
    isolation,
    local,
    neighbours,
    node,
    partitions,
    polling,
    pruning,
    query,
    sql,
    tables,
    translation,
    warm_spark,
    workers,
)
from benchmarks.results import Result
from headrace.pod.collector import collect_seldom

# Each group shares what its first entry sets up, so one cluster runs at a time.
_GROUPS = [
    (
        ExitStack,
        [
            graphs.edges,
            imports.imports,
            local.starter,
            local.edit,
            partitions.partitions,
            partitions.spill,
            polling.poll,
            query.query,
            pruning.prune,
            tables.browse,
            translation.translation,
        ],
    ),
    (
        control.control_plane,
        [
            control.burst,
            control.due,
            control.tasks,
            control.memory,
            isolation.isolation,
            neighbours.chatty,
            neighbours.yearly,
            tables.trigger,
            tables.followers,
            tables.unchanged,
            sql.dbt,
            sql.iceberg,
            sql.tpch,
        ],
    ),
    (
        node.local_cluster,
        [
            node.one,
            node.jobs,
            node.spark,
            warm_spark.warm,
            workers.chain,
            workers.standby,
            workers.straggler,
            workers.graph,
        ],
    ),
    (ExitStack, [first_run.first]),
]


def _chosen(names: tuple[str, ...]) -> Generator[tuple[Callable[..., Iterable[Result]], object]]:
    """Yield each case with what its group has set up."""
    for set_up, group in _GROUPS:
        if cases := [it for it in group if it.__name__ in names or not names]:
            with set_up() as place:
                yield from ((it, place) for it in cases)


@click.command()
@click.argument("cases", nargs=-1, type=click.Choice([it.__name__ for _, cases in _GROUPS for it in cases]))
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True, help="Short cases take more.")
@click.option("--json", "file", type=click.Path(path_type=Path), help="Also write the results here.")
def main(cases: tuple[str, ...], rounds: int, file: Path | None) -> None:
    collect_seldom()  # as the processes do whose functions some cases call
    results, seconds, broken = [], {}, []
    machine = {"cores": os.cpu_count(), "python": platform.python_version()}
    with closing(_chosen(cases)) as chosen:
        for case, place in chosen:
            name, started = case.__name__, time.monotonic()
            try:
                for result in case(place, rounds):
                    print(result, flush=True)
                    results.append({"case": name} | result.to_json())
            except Exception:  # a whole run takes hours, so the other cases go on
                traceback.print_exc()
                broken.append(name)
            seconds[name] = round(time.monotonic() - started)
            print(f"`{name}` {'FAILED after' if name in broken else 'took'} {seconds[name]} s\n", flush=True)
            if file:
                report = {"machine": machine, "results": results, "seconds": seconds, "failed": broken}
                file.write_text(json.dumps(report, indent=1))
    sys.exit(bool(broken) or not all(it["met"] for it in results))


main()
