"""SQL graphs on workers, against dbt and against their bare statements. Each side's rows are checked.

Pods run as processes, so no container's start is in any time. The cases need the control plane.
"""

import itertools
import json
import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import duckdb
import sqlglot

from benchmarks import models
from benchmarks.control import Bench
from benchmarks.results import Result
from benchmarks.tables import lake_site
from headrace.kube.resources import INVOCATIONS
from headrace.sql import extensions
from headrace.store import work
from headrace.store.database import Database
from tests.operator.tables.site import Site
from tests.support import dbt as real_dbt
from tests.support.iceberg import iceberg_server, pyiceberg
from tests.support.lake import Lake, plain_duckdb, plain_ducklake
from tests.support.manifests import invocation, table
from tests.support.operator import Operator
from tests.support.waiting import dig

WORKERS, DBT_THREADS = (1, 2, 4), (1, 2, 4)
Rows = dict[str, list[tuple]]
_numbers = itertools.count()


class Wrong(Exception):
    """A side has failed, or has written other rows than plain DuckDB computes."""


def _fastest(
    settings: Iterable[int], run: Callable[[int], float], rounds: int, *, may_fail: bool = False
) -> tuple[int, list[float]]:
    """Try each setting once, and repeat the fastest. With `may_fail`, one that goes wrong drops out."""
    times: dict[int, list[float]] = {it: [] for it in settings}
    while True:
        best = min(times, key=lambda it: times[it][:1])  # those not yet tried come first
        if len(times[best]) == rounds:
            return best, times[best]
        try:
            times[best].append(run(best))
            print(f"  {run.__name__} with {best}: {times[best][-1]:.1f} s", file=sys.stderr)
        except Wrong as wrong:
            if not may_fail or len(times) == 1:
                raise
            print(f"  {run.__name__} with {best}: {' '.join(str(wrong).split())[:200]}", file=sys.stderr)
            del times[best]


def _rows(db: duckdb.DuckDBPyConnection, schema: str, names: Iterable[str]) -> Rows:
    return {it: db.execute(f"FROM {schema}.{it} ORDER BY ALL").fetchall() for it in names}


def _statements(schema: str, queries: Mapping[str, str]) -> list[str]:
    return [f"CREATE SCHEMA {schema}", *(f"CREATE TABLE {schema}.{it} AS {queries[it]}" for it in queries)]


def _expected(db: duckdb.DuckDBPyConnection, queries: Mapping[str, str]) -> Rows:
    db.execute(";".join(_statements("shop", queries)))
    return _rows(db, "shop", queries)


def _check(db: duckdb.DuckDBPyConnection, schema: str, expected: Rows) -> None:
    def is_same(one: object, other: object) -> bool:
        is_float = isinstance(one, float) and isinstance(other, int | float | Decimal)
        return math.isclose(one, other) if is_float else one == other

    with closing(db):
        for name, rows in _rows(db, schema, expected).items():
            values = [[value for row in it for value in row] for it in (rows, expected[name])]
            if len(values[0]) != len(values[1]) or not all(map(is_same, *values)):
                raise Wrong(f"{schema}.{name} has other rows than it should")


def _bare(db: duckdb.DuckDBPyConnection, schema: str, queries: Mapping[str, str], threads: int) -> float:
    with closing(db):
        db.execute(f"SET threads = {threads}")
        started = time.perf_counter()
        for statement in _statements(schema, queries):
            db.execute(statement)
        return time.perf_counter() - started


@dataclass
class _Headrace:
    bench: Bench
    site: Site
    operator: Operator

    def run(
        self, connection: dict, schema: str, queries: Mapping[str, str], workers: int
    ) -> tuple[float, float]:
        """Return the seconds to the run's end from its creation, and from its first lease."""
        api, name = self.site.api, f"graph{next(_numbers)}"
        api.create({"kind": "Secret", "metadata": {"name": name}, "stringData": connection})
        actions = [table(f"{schema}.{it}", sql={"type": "TABLE", "query": queries[it]}) for it in queries]
        manifest = invocation(*actions, name=name, connection=name, execution={"workers": workers})
        whole = self.bench.create(
            INVOCATIONS,
            api.namespace,
            [manifest],
            lambda it: it["metadata"]["name"] == name and dig(it, "status.state") in ("SUCCEEDED", "FAILED"),
        )
        ended, run = time.time(), api.get("workflowinvocations", name)
        if run["status"]["counts"].get("succeeded") != len(queries):
            raise Wrong(json.dumps(run["status"]) + self.site.node.logs())
        with closing(Database(self.operator.store)) as store:
            first = min(it.first_leased for it in store.transact(work.of_run, run["metadata"]["uid"]))
        api.until("workflowinvocations", name, "status.archived", True, 120)
        return whole, ended - first


def _dbt_project(lake: Lake, threads: int) -> dict[str, str]:
    s3 = {"type": "s3", "url_style": "path", "use_ssl": False}
    s3 |= {"key_id": os.environ["AWS_ACCESS_KEY_ID"], "secret": os.environ["AWS_SECRET_ACCESS_KEY"]}
    s3["endpoint"] = os.environ["AWS_ENDPOINT_URL"].removeprefix("http://")
    attached = {"path": f"ducklake:postgres:{lake.connection['catalog']}", "alias": "lake"}
    output = {
        "type": "duckdb",
        "threads": threads,
        "database": "lake",
        "schema": "shop",
        "extensions": [str(extensions.folder() / f"{it}.duckdb_extension") for it in extensions.DUCKLAKE],
        "secrets": [s3],
        "attach": [
            attached | {"options": {"data_path": lake.connection["data"], "data_inlining_row_limit": 0}}
        ],
    }
    project = {"name": "bench", "profile": "bench", "models": {"+materialized": "table"}}
    return {
        "dbt_project.yml": json.dumps(project),
        "profiles.yml": json.dumps({"bench": {"target": "it", "outputs": {"it": output}}}),
    } | {f"models/{name}.sql": it for name, it in models.queries("{{{{ ref('{}') }}}}".format).items()}


def dbt(bench: Bench, rounds: int) -> Iterator[Result]:
    """Each run has an empty catalog on the same servers, and each side's time includes its start."""
    queries = models.queries("shop.{}".format)
    expected, env = _expected(duckdb.connect(), queries), real_dbt.environment_with(real_dbt.REQUIREMENTS)
    with lake_site(bench) as (site, operator, _, new_lake):

        def headrace(workers: int) -> float:
            took, _ = _Headrace(bench, site, operator).run(
                (lake := new_lake()).connection, "shop", queries, workers
            )
            _check(plain_ducklake(lake), "shop", expected)
            return took

        def dbt_run(threads: int) -> float:
            folder, lake = bench.folder / f"dbt{next(_numbers)}", new_lake()
            models.write(folder, _dbt_project(lake, threads))
            try:
                took = models.seconds(
                    folder, env | {"HOME": str(folder)}, "dbt", "run", "--quiet", "--fail-fast"
                )
            except AssertionError as failure:
                raise Wrong(failure) from None
            _check(plain_ducklake(lake), "shop", expected)
            return took

        site.write((1, 0))  # the storage server's first write takes seconds
        workers, ours = _fastest(WORKERS, headrace, rounds)
        threads, theirs = _fastest(DBT_THREADS, dbt_run, rounds, may_fail=True)
    what = f"{models.MODELS} models on DuckLake, with workers: {workers}"
    yield Result(what, "s", ours, 0.3, f"dbt run, with threads: {threads}", theirs)


def _against_bare(
    what: str,
    at_most: float,
    side: _Headrace,
    connection: dict,
    connect: Callable[[], duckdb.DuckDBPyConnection],
    queries: Callable[[str], Mapping[str, str]],
    expected: Rows,
    rounds: int,
) -> Iterator[Result]:
    """Each run has a new schema. The bare connection is open beforehand, so we count from the first lease."""
    with_start: dict[int, list[float]] = {}

    def headrace(workers: int) -> float:
        whole, took = side.run(connection, schema := f"s{next(_numbers)}", queries(schema), workers)
        _check(connect(), schema, expected)
        with_start.setdefault(workers, []).append(whole)
        return took

    def bare(threads: int) -> float:
        took = _bare(connect(), schema := f"s{next(_numbers)}", queries(schema), threads)
        _check(connect(), schema, expected)
        return took

    workers, ours = _fastest(WORKERS, headrace, rounds)
    threads, theirs = _fastest({1, os.cpu_count() or 1}, bare, rounds)
    against = f"The bare statements on one connection, with threads: {threads}"
    yield Result(f"{what}, with workers: {workers}", "s", ours, at_most, against, theirs)
    yield Result("The same, with the workers' start", "s", with_start[workers], None, against, theirs)


def iceberg(bench: Bench, rounds: int) -> Iterator[Result]:
    def queries(schema: str) -> dict[str, str]:
        return models.queries(f"{schema}.{{}}".format)

    def connect() -> duckdb.DuckDBPyConnection:
        db = plain_duckdb(extensions.ICEBERG)
        options = f"TYPE iceberg, AUTHORIZATION_TYPE 'none', ACCESS_DELEGATION_MODE 'none', ENDPOINT '{uri}'"
        return db.execute(f"ATTACH '' AS lake ({options}); USE lake.home")

    expected = _expected(duckdb.connect(), queries("shop"))
    with lake_site(bench) as (site, operator, postgres, _), iceberg_server(postgres) as uri:
        pyiceberg(uri).create_namespace("home")
        _bare(connect(), "warm", queries("warm"), 1)  # the catalog's JVM is slow at first
        side, connection = _Headrace(bench, site, operator), {"engine": "iceberg", "catalog.uri": uri}
        what = f"{models.MODELS} models on Iceberg"
        yield from _against_bare(what, 1, side, connection, connect, queries, expected, rounds)


def _tpch_in(folder: Path) -> duckdb.DuckDBPyConnection:
    """Return a database with TPC-H's tables at scale 1, which are also Parquet files in the folder."""
    packages = real_dbt.environment_with([f"duckdb-extension-tpch=={duckdb.__version__}"])
    environment = Path(packages["PATH"].partition(os.pathsep)[0]).parent
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.load_extension(str(next(environment.rglob("tpch.duckdb_extension"))))
    return db.execute(f"CALL dbgen(sf = 1); EXPORT DATABASE '{folder}' (FORMAT parquet)")


def _in_schema(query: str, names: set[str]) -> str:
    tree = sqlglot.parse_one(query, "duckdb")
    for source in tree.find_all(sqlglot.exp.Table):
        if source.name in names:
            source.set("db", sqlglot.to_identifier("tpch"))
    return tree.sql("duckdb")


def tpch(bench: Bench, rounds: int) -> Iterator[Result]:
    with closing(_tpch_in(folder := bench.folder / "tpch")) as db:
        found = db.execute("FROM tpch_queries()").fetchall()
        queries = {f"q{number}": it.strip().removesuffix(";") for number, it in found}
        expected = _expected(db, queries)
    with lake_site(bench) as (site, operator, _, _):
        lake = site.lake
        lake.rows("SELECT 1")  # so that both sides have the catalog's triggers
        with closing(plain_ducklake(lake)) as db:
            db.execute("CREATE SCHEMA tpch")
            for file in folder.glob("*.parquet"):
                db.execute(f"CREATE TABLE tpch.{file.stem} AS FROM '{file}'")
        queries = {
            name: _in_schema(it, {it.stem for it in folder.glob("*.parquet")}) for name, it in queries.items()
        }
        yield from _against_bare(
            "TPC-H at scale 1 as 22 models",
            1.1,
            _Headrace(bench, site, operator),
            lake.connection,
            lambda: plain_ducklake(lake),
            lambda _: queries,
            expected,
            rounds,
        )
