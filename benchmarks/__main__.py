"""Each case beside its baseline: `python -m benchmarks [CASE...]`. Exit 1 means that a target was missed."""

import json
import os
import platform
import sys
from contextlib import ExitStack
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


@click.command()
@click.argument("cases", nargs=-1, type=click.Choice([it.__name__ for _, cases in _GROUPS for it in cases]))
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True, help="Short cases take more.")
@click.option("--json", "file", type=click.Path(path_type=Path), help="Also write the results here.")
def main(cases: tuple[str, ...], rounds: int, file: Path | None) -> None:
    results, machine = [], {"cores": os.cpu_count(), "python": platform.python_version()}
    for set_up, group in _GROUPS:
        if chosen := [it for it in group if it.__name__ in cases or not cases]:
            with set_up() as place:
                for case in chosen:
                    for result in case(place, rounds):
                        print(result, flush=True)
                        results.append({"case": case.__name__} | result.to_json())
                        if file:
                            file.write_text(json.dumps({"machine": machine, "results": results}, indent=1))
    sys.exit(not all(it["met"] for it in results))


main()
