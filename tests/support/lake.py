"""A real SQL lake on loopback, with its catalog in PostgreSQL and its data in SeaweedFS."""

import asyncio
import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from graphlib import TopologicalSorter
from pathlib import Path
from unittest import mock

import pytest
from filelock import FileLock

from headrace.dev import tools
from headrace.runners.plan import RunnerError
from headrace.runners.storage import upload
from headrace.sql import extensions
from headrace.sql.ducklake import DuckLake
from headrace.sql.model import Table
from headrace.sql.run import run
from tests.support.processes import free_port, listening, running
from tests.support.waiting import eventually

POSTGRES = "postgresql==18.6"
PASSWORD = "catalog-password"


def postgres_programs():
    """Not under the home folder: PostgreSQL refuses root, and another user cannot enter root's."""
    prefix = Path(tempfile.gettempdir(), f"headrace-{os.getuid()}-{POSTGRES.replace('==', '-')}")
    with FileLock(f"{prefix}.lock"):
        if not (prefix / ".installed").exists():
            asyncio.run(tools._install(POSTGRES, prefix))
            (prefix / ".installed").touch()
    return prefix / "bin"


@contextmanager
def postgres(folder):
    programs, port, data = postgres_programs(), free_port(), folder / "postgres"
    user = {"user": 65534, "group": 65534, "cwd": "/"} if os.geteuid() == 0 else {}
    data.mkdir()
    if user:
        shutil.chown(data, 65534)
    initdb = [programs / "initdb", "-D", data, "-U", "lake", "-A", "trust", "-E", "UTF8", "--no-sync"]
    subprocess.run(initdb, check=True, capture_output=True, **user)
    server = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
    client = [programs / "psql", "-At", "-h", "127.0.0.1", "-p", str(port), "-U", "lake", "postgres", "-c"]
    with running(server, folder / "postgres.log", **user) as process:
        eventually(lambda: subprocess.run([*client, "SELECT 1"], capture_output=True).returncode == 0, 60)
        yield (
            port,
            lambda sql: subprocess.run([*client, sql], check=True, capture_output=True, text=True).stdout,
        )
        process.send_signal(3)  # SIGQUIT also ends its children
        process.wait()


@contextmanager
def s3(folder):
    port = free_port()
    env = {
        "AWS_ACCESS_KEY_ID": "lake",
        "AWS_SECRET_ACCESS_KEY": "lake's secret",
        "AWS_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
    }
    (folder / "s3").mkdir()
    ports = [
        f"-{part}.port{kind}={free_port()}"
        for part in ("master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    command = [
        *(tools.tool("weed"), "-logtostderr", "server", f"-dir={folder}/s3", "-ip=127.0.0.1", *ports),
        *("-ip.bind=127.0.0.1", "-master.electionTimeout=200ms", "-master.volumeSizeLimitMB=256"),
        *("-master.telemetry=false", "-volume.max=50", "-s3", f"-s3.port={port}", "-s3.port.iceberg=0"),
        f"-s3.port.grpc={free_port()}",
    ]

    def writable():
        try:
            return listening(port) and not upload(b"", "s3://lake/ready")
        except RunnerError:
            return False

    log = folder / "s3.log"
    with mock.patch.dict(os.environ, env), running(command, log, cwd=folder):
        eventually(writable, 90, lambda: log.read_text()[-2000:])
        yield


@pytest.fixture(scope="module")
def lake_servers():
    """Gives a function that makes an empty lake."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="headrace-lake-")))
        folder.chmod(0o755)
        extensions.gather(folder / "extensions")
        stack.enter_context(mock.patch.dict(os.environ, HEADRACE_DUCKDB_EXTENSIONS=f"{folder}/extensions"))
        stack.enter_context(s3(folder))
        port, psql = stack.enter_context(postgres(folder))

        def new_lake():
            name = f"lake_{uuid.uuid4().hex}"
            psql(f"CREATE DATABASE {name}")
            catalog = f"postgresql://lake:{PASSWORD}@127.0.0.1:{port}/{name}"
            return Lake({"catalog": catalog, "data": f"s3://lake/{name}/"}, psql)

        yield new_lake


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

    def run_graph(self, actions):
        """Each action's state, by name. What follows a failure is skipped."""
        by_name = {str(Table.of(action["target"])): action for action in actions}
        needs = {
            name: [
                key for it in action.get("dependsOn", []) for key in by_name if f".{key}".endswith(f".{it}")
            ]
            for name, action in by_name.items()
        }
        states = {}
        for name in TopologicalSorter(needs).static_order():
            action, states[name] = by_name[name], "SKIPPED"
            if all(states[it] == "SUCCEEDED" for it in needs[name]):
                kind = "sql" if "sql" in action else "dataPreparation"
                try:
                    run(request("", action[kind], kind=kind) | {"target": action["target"]}, self.connection)
                    states[name] = "SUCCEEDED"
                except RunnerError as error:
                    states[name] = f"FAILED: {error}"
        return {by_name[name]["target"]["name"]: state for name, state in states.items()}


class Lake(Actions):
    def __init__(self, connection, psql):
        super().__init__(connection)
        self.psql, self.reader = psql, None

    def rows(self, query):
        if not self.reader:
            self.reader = DuckLake(self.connection, {})
            self.reader.open()
        return sorted((tuple(row.values()) for row in self.reader.rows(query)), key=repr)

    def table(self, name):
        return self.rows(f"FROM {self.schema}.{name}")
