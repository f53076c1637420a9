"""What versions cost. Pods run as processes on a real DuckLake, so no container's start is in these times."""

import json
import os
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import aclosing, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection

from benchmarks import control, models
from benchmarks.control import Bench
from benchmarks.results import Result
from headrace.core.tables.index import Version
from headrace.kube.client import Client
from headrace.kube.resources import INVOCATIONS, TASKS
from headrace.store.database import Database
from headrace.store.tables import browsing
from headrace.store.tables.chains import Chain
from headrace.store.tables.lineage import lineage_of
from tests.operator.tables.site import Site, copier
from tests.support.host_node import HostNode
from tests.support.lake import Lake, lakes
from tests.support.manifests import invocation, table, task
from tests.support.operator import Operator
from tests.support.postgresql import Postgres, postgres_server
from tests.support.versions import record_write
from tests.support.waiting import eventually
from tests.support.watching import changes, in_background

TABLES, FOLLOWERS = 10, 10_000


@contextmanager
def lake_site(bench: Bench) -> Iterator[tuple[Site, Operator, Postgres, Callable[[], Lake]]]:
    """Also gives the catalog's server, and a function that makes another lake."""
    with postgres_server() as postgres, lakes(postgres) as new_lake, bench.namespace() as (api, operator):
        lake, storage = new_lake(), {key: it for key, it in os.environ.items() if key.startswith("AWS_")}
        for name, keys in (("headrace-storage", storage), ("headrace-sql", lake.connection)):
            api.create({"kind": "Secret", "metadata": {"name": name}, "stringData": keys})
        operator.start(serverUrl=operator.url)
        with HostNode(api, bench.folder / api.namespace / "pods") as node:
            yield Site(api, lake, node), operator, postgres, new_lake


def trigger(bench: Bench, rounds: int) -> Iterator[Result]:
    """The commit's time is the catalog's. Both invocations count from when a watch has seen them."""
    seen, arrival = {}, threading.Event()

    async def watch(client: Client, version: str) -> None:
        async with aclosing(changes(client, INVOCATIONS, site.api.namespace, version)) as events:
            async for change, item in events:
                if change == "ADDED":
                    seen[item["metadata"]["name"].partition("-")[0]] = time.time()
                    arrival.set()

    with lake_site(bench) as (site, *_), in_background(bench.plane.kubeconfig, watch):
        site.write((1, 0))
        site.api.create(copier())
        site.settled(runs=1)
        beyond = []
        for number in range(1, 2 * rounds + 1):
            site.write((1, number))
            site.settled(runs=number + 1)
            commits = "FROM headrace_lake.snapshots() WHERE commit_extra_info LIKE '%raw.t%'"
            ((committed,),) = site.lake.rows(f"SELECT epoch(max(snapshot_time)) {commits}")
            arrival.clear()
            started = time.time()
            site.api.create(invocation(table("idle", disabled=True), name=f"bare-{number}"))
            assert arrival.wait(30)
            beyond.append((seen["copy"] - committed) - (seen["bare"] - started))
    yield Result("From a commit to its reader's invocation, beyond one bare API write", "s", beyond, 1)


def followers(bench: Bench, rounds: int) -> Iterator[Result]:
    with lake_site(bench) as (site, operator, *_):
        site.run(table("raw.t", sql={"type": "TABLE", "query": "SELECT 1 AS n"}))
        manifests = [task(f"job{it}", trigger={"tables": [{"name": "raw.later"}]}) for it in range(FOLLOWERS)]
        bench.create(
            TASKS, site.api.namespace, manifests, lambda it: it["status"].get("changes", {}).get("cursors")
        )
        eventually(lambda: len(site.api.list("workflowinvocations")) == 1, 120)
        operator.kill()
        operator.start(serverUrl=operator.url)
        eventually(
            lambda: operator.metric("headrace_reconcile_seconds_count", queue="LakeTask") >= FOLLOWERS, 600
        )
        yield next(control.idle(operator, FOLLOWERS))


def unchanged(bench: Bench, rounds: int) -> Iterator[Result]:
    folder = bench.folder / "unchanged"
    dbt, sqlmesh = models.Dbt(folder / "dbt"), models.SqlMesh(folder / "sqlmesh")

    def ours(name: str, edit: int, runs: int) -> float:
        found = models.queries("shop.{}".format, edit).items()
        actions = [table(f"shop.{model}", sql={"type": "TABLE", "query": it}) for model, it in found]
        started = time.perf_counter()
        site.api.create(invocation(*actions, name=name, skipUnchanged=True))
        status = site.api.ended(name, 600)
        took = time.perf_counter() - started
        assert (status["state"], status["counts"].get("succeeded", 0)) == ("SUCCEEDED", runs), json.dumps(
            status
        )
        site.api.until("workflowinvocations", name, "status.archived", True, 120)
        return took

    with lake_site(bench) as (site, *_):
        ours("first", 0, models.MODELS)
        dbt.edit(0)
        dbt.run("run")
        sqlmesh.run(0)
        for title, edits in (("nothing", [0] * rounds), ("one leaf", range(1, rounds + 1))):
            times: dict[str, list[float]] = {"ours": [], "dbt state:modified+": [], "sqlmesh plan": []}
            for number, edit in enumerate(edits):
                dbt.edit(edit)
                times["ours"].append(ours(f"{title[:3]}{number}", edit, int(edit > 0)))
                times["dbt state:modified+"].append(
                    dbt.run("run", "-s", "state:modified+", "--state", "state")
                )
                times["sqlmesh plan"].append(sqlmesh.run(edit))
            own, faster = times.pop("ours"), min(times, key=lambda it: statistics.median(times[it]))
            for name, theirs in times.items():
                target = 0.5 if name == faster else None
                yield Result(f"{models.MODELS} models, with {title} changed", "s", own, target, name, theirs)


def _fill(connection: Connection, name: str, reads: list[str], count: int) -> None:
    record_write(connection, name, 1, reads)
    state = (chain := Chain(connection, "ns", "lake", name)).locked()
    later = range(state.number + 1, count + 1)
    chain.append([Version(version=str(it), number=it, changed=True, rows=it) for it in later])
    chain.save(state.model_copy(update={"version": str(count), "number": count}))


def _browsing_times(folder: str, versions: int, times: int) -> dict[str, list[float]]:
    now = datetime.now(UTC)
    questions = {
        "tables": (browsing.page, "ns", {}, now, ("", ""), 100),
        "tables NAME": (browsing.one, "ns", {}, now, "s.t5", None, None, 20),
        "lineage": (lineage_of, "ns", {}, "s.t5", None),
    }
    found: dict[str, list[float]] = {it: [] for it in questions}
    with closing(Database(f"sqlite:///{Path(folder, str(versions))}.db")) as database:
        for number in range(TABLES):
            database.transact(_fill, f"s.t{number}", [f"s.t{number - 1}"] * (number > 0), versions // TABLES)
        for name, question in [*questions.items()] * times:
            started = time.perf_counter()
            assert database.transact(*question)
            found[name].append(1000 * (time.perf_counter() - started))
    return found


def browse(_: object, rounds: int) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        large, small = (_browsing_times(folder, it, 10 * rounds) for it in (1_000_000, 1000))
    for name in large:
        yield Result(
            f"The store's part of `{name}`, with a million versions",
            "ms",
            large[name],
            2,
            "1,000",
            small[name],
        )
