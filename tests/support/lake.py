"""A real SQL lake on loopback, with its catalog in PostgreSQL and its data in SeaweedFS."""

import os
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import duckdb

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.progress import Outcome
from headrace.api.workflow import GraphDocument
from headrace.core.attempts.jobs import Ended
from headrace.core.graphs.graph import build_graph
from headrace.core.invocations.execution import Execution
from headrace.core.programs.table_requests import table_request
from headrace.pod.plan import RunnerError
from headrace.runners.report import Report
from headrace.sql import extensions
from headrace.sql.engines.ducklake.engine import DuckLake
from headrace.sql.run import run
from tests.support.driving import MemoryBackend, driver_on, fresh_statuses, take_step
from tests.support.manifests import invocation
from tests.support.s3 import s3_server

PASSWORD = "catalog-password"


@contextmanager
def lakes(postgres, s3=None):
    """Gives a function that makes an empty lake. The AWS_* variables name `s3` meanwhile, or a new server."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="headrace-lake-")))
        extensions.gather(folder / "extensions")
        stack.enter_context(mock.patch.dict(os.environ, HEADRACE_DUCKDB_EXTENSIONS=f"{folder}/extensions"))
        stack.enter_context((s3 or stack.enter_context(s3_server(folder))).in_variables())

        def new_lake():
            catalog = postgres.new_database().replace("postgres@", f"postgres:{PASSWORD}@")
            return Lake({"catalog": catalog, "data": f"s3://lake/{catalog.rpartition('/')[2]}/"})

        yield new_lake


def plain_duckdb(extension_names):
    """A connection such as another program would make, with none of Headrace's guards on its side."""
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    for name in extension_names:
        db.load_extension(str(extensions.folder() / f"{name}.duckdb_extension"))
    key, secret, endpoint = (
        os.environ[f"AWS_{it}"] for it in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "ENDPOINT_URL")
    )
    assert endpoint.startswith("http://127.0.0.1:"), "use it only while lake_servers runs"
    db.execute(
        "CREATE SECRET (TYPE s3, KEY_ID ?, SECRET ?, ENDPOINT ?, URL_STYLE 'path', USE_SSL false)",
        [key, secret, endpoint.removeprefix("http://")],
    )
    return db


def plain_ducklake(lake):
    db = plain_duckdb(extensions.DUCKLAKE)
    options = f"DATA_PATH '{lake.connection['data']}', DATA_INLINING_ROW_LIMIT 0"
    db.execute(f"ATTACH 'ducklake:postgres:{lake.connection['catalog']}' AS lake ({options}); USE lake")
    return db


def request(name, body, *, kind="sql", schema="shop", run_key=None, **rest):
    target = {"name": name, "schema": schema}
    return {"kind": kind, "target": target, "body": body, "run_key": run_key or uuid.uuid4().hex, **rest}


class Actions:
    """Runs actions on a connection."""

    def __init__(self, connection):
        self.connection, self.schema = connection, "shop"

    def sql(self, name, type_, query, *, variables=None, full_refresh=False, run_key=None, **body):
        body |= {"type": type_, "query": query}
        rest = {"variables": variables or {}, "full_refresh": full_refresh, "run_key": run_key}
        return run(request(name, body, schema=self.schema, **rest), self.connection)

    def prepare(self, name, query, *, run_key=None, **definition):
        body = {"contentsSql": {"query": query, **definition}} if query else definition
        return run(
            request(name, body, kind="dataPreparation", schema=self.schema, run_key=run_key), self.connection
        )

    def run_graph(self, actions, declarations=()):
        """Run a graph on the real driver, and return each action's state by name, with a failure's cause."""
        manifest = invocation(graphUri="s3://lake/graph.json", metadata={"uid": uuid.uuid4().hex})
        parsed, now = parse(WorkflowInvocation, manifest), datetime.now(UTC)
        document = parse(GraphDocument, {"actions": actions, "declarations": list(declarations)})
        graph = build_graph(parsed.spec, document)
        execution = Execution(graph, fresh_statuses(graph), 1)
        driver = driver_on(MemoryBackend(lambda: now, self._attempt), parsed, execution)
        take_step(driver, parsed, execution, now)  # an attempt ends as it is launched, so one step does all
        return {
            it.target.name: f"FAILED: {it.failure_reason}" if it.failure_reason else str(it.state)
            for it in execution.statuses
        }

    def _attempt(self, _, resolution):
        action = resolution.action
        try:
            run(table_request(action) | {"run_key": resolution.run_key}, self.connection)
        except RunnerError as error:
            return Ended(Outcome.FAILED, str(error))
        return Ended(Outcome.SUCCEEDED, report=Report())


class Lake(Actions):
    def __init__(self, connection):
        super().__init__(connection)
        self.reader = None

    def rows(self, query):
        if not self.reader:
            self.reader = DuckLake(self.connection, {})
            self.reader.open()
        return sorted((tuple(row.values()) for row in self.reader.rows(query)), key=repr)

    def table(self, name):
        return self.rows(f"FROM {self.schema}.{name}")

    def files(self, name):
        """Return the rows of each of a table's files, in their order there."""
        rows = f"SELECT list(t ORDER BY file_row_number) FROM {self.schema}.{name} AS t GROUP BY filename"
        return [[tuple(it.values()) for it in found] for (found,) in self.rows(rows)]
