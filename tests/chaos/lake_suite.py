"""The fault suite for tables: `python -m tests.chaos.lake_suite [--seed N] [--faults N]`."""

import contextlib
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random
from unittest import mock

import click

from headrace.kube.resources import INVOCATIONS, TASKS
from headrace.sql import extensions
from tests.chaos.faults import Faults
from tests.chaos.lake_load import DAYS, LakeLoad
from tests.chaos.stage import evidence_on_failure, foundations, keep_evidence, staged, supervised
from tests.support.host_node import HostNode
from tests.support.lake import Lake
from tests.support.waiting import dig, eventually

_ENDED = ("SUCCEEDED", "FAILED", "CANCELLED")


@contextlib.contextmanager
def lake_stage(folder, plane, postgres, s3):
    """Yield a stage whose pods really run, and an empty lake."""
    extensions.gather(folder / "extensions")
    variables = {"HEADRACE_DUCKDB_EXTENSIONS": f"{folder}/extensions", "AWS_EC2_METADATA_DISABLED": "true"}
    catalog = postgres.new_database()
    with (
        mock.patch.dict(os.environ, s3.env | variables),
        staged(folder, plane, postgres, s3, recorded=(INVOCATIONS, TASKS)) as stage,
        HostNode(stage.api, folder / "pods"),
    ):
        yield stage, Lake({"catalog": catalog, "data": f"s3://lake/data-{stage.api.namespace}/"})


def play(stage, lake, seed, faults):
    """Return the broken invariants."""
    load, random, api = LakeLoad(stage, Random(seed), lake), Random(seed), stage.api
    kinds = list(Faults(stage, Random(seed), load).weights)
    plan = random.sample(kinds * (faults // len(kinds) + 1), faults)
    with supervised(stage.replicas):
        api.until("pipelines", "files", "status.state", "ACTIVE", 90)
        for number, fault in enumerate(plan):
            load.add()
            while not fault():
                load.add()
            if number == faults // 2:
                eventually(lambda: load.rows().get("clean.silver"), 300)
                load.edit()
                load.roll_back()
        for name in load.rollbacks:
            api.ended(name, 300)
        for day in range(1, DAYS + 1):  # a rollback has set the table apart from the files
            load.send(day)
        with contextlib.suppress(AssertionError):
            eventually(lambda: _is_quiet(api) and load.rows() == load.rebuilt() and _is_quiet(api), 400)
    found, history = load.rows(), [it for _, _, it in sorted(stage.history, key=lambda it: it[0])]
    return [
        *(
            f"{name} has {found.get(name)}, not {it}"
            for name, it in load.rebuilt().items()
            if found.get(name) != it
        ),
        *coverage(history, "silver", load.changes("raw.t"), 1),
        *coverage(history, "gold", load.changes("clean.silver"), 2),
        *(f"crashed: see {it.log}" for it in stage.replicas if "Traceback" in it.log.read_text()),
    ]


def _is_quiet(api):
    states = [dig(it, "status.changes") or {} for it in api.list("laketasks")]
    is_idle = not any(it.get("queued") or it.get("active") or it.get("outdated") for it in states)
    return is_idle and all(dig(it, "status.archived") for it in api.list("workflowinvocations"))


def coverage(history, name, changes, window):
    """Yield what breaks "each change is covered by exactly one run". `changes` has each day's snapshots."""
    decided, uids, unfinished = {}, defaultdict(set), {}
    for item in history:
        metadata = item["metadata"]
        if item["kind"] == "LakeTask" and metadata["name"] == name:
            for entry in dig(item, "status.changes.active") or []:
                cursor = int(dig(item, "status.changes.cursors.0.version"))
                decided.setdefault(entry["name"], (int(entry["partition"][-2:]), cursor, entry["reason"]))
        elif metadata.get("labels", {}).get("headrace.dev/task") == name:
            uids[metadata["name"]].add(metadata["uid"])
            unfinished[metadata["name"]] = dig(item, "status.state") not in _ENDED and item["spec"]["cause"]
            busy = [it["partition"] for it in unfinished.values() if it]
            yield from [f"{name} ran {busy} at once"] * (len(set(busy)) < len(busy))
    yield from (f"{it} has {len(uids[it])} invocations" for it in decided if len(uids[it]) != 1)
    yield from (f"{it} was never decided" for it in uids.keys() - decided.keys())
    for day in changes:
        concerning, covered = [it for back in range(window) for it in changes.get(day - back, [])], 0
        for run, (_, cursor, reason) in ((run, it) for run, it in decided.items() if it[0] == day):
            if reason == "CHANGED" and not any(covered < it <= cursor for it in concerning):
                yield f"{run} covers no change that an earlier run had not"
            covered = cursor
        yield from (f"{name} never covered snapshot {it} for day {day}" for it in concerning if it > covered)


@click.command()
@click.option("--seed", default=1)
@click.option("--faults", default=33)
def main(seed, faults):
    folder = Path(tempfile.mkdtemp(prefix="headrace-chaos-"))
    print(f"Logs are in {folder}", flush=True)
    with (
        foundations(folder) as parts,
        lake_stage(folder, *parts) as (stage, lake),
        evidence_on_failure(stage, seed),
    ):
        violations = play(stage, lake, seed, faults)
    print(
        "\n".join(violations) or "Each change had one run, and every table equals a rebuild from its files."
    )
    if violations:
        sys.exit(f"The seed, the logs and the history are in {keep_evidence(stage, seed)}")


if __name__ == "__main__":
    main()
