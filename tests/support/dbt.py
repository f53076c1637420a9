"""Real dbt, which has a virtual environment of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest
from filelock import FileLock

from headrace.dev.layout import CACHE

REQUIREMENTS = ["dbt-core==1.11.*", "dbt-duckdb==1.12.*", f"duckdb=={duckdb.__version__}"]
# One process takes every command, since dbt needs seconds to start.
SERVER = """
import json, sys
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
for line in sys.stdin:
    outcome = dbtRunner().invoke([*json.loads(line), "--log-level=none", "--log-level-file=none"])
    DuckDBConnectionManager.close_all_connections()
    results = {it.node.name: [str(it.status), it.message] for it in outcome.result or []}
    error = outcome.exception and repr(outcome.exception)
    print(json.dumps({"error": error, "results": results}), flush=True)
"""


@pytest.fixture(scope="session")
def dbt_environment():
    return environment_with(REQUIREMENTS)


def environment_with(requirements):
    """Return variables under which these packages' commands are found."""
    folder = CACHE / "tools" / "-".join(requirements).replace("==", "-").replace(".*", "")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / ".installed").exists():
            uv = Path(sys.executable).with_name("uv")
            subprocess.run([uv, "venv", "-q", "--clear", "--python", sys.executable, folder], check=True)
            subprocess.run([uv, "pip", "install", "-q", "--python", folder, *requirements], check=True)
            (folder / ".installed").touch()
    return os.environ | {"PATH": f"{folder}/bin:{os.environ['PATH']}", "DO_NOT_TRACK": "1", "TZ": "UTC"}


@contextmanager
def dbt_in(project, environment):
    """Gives a function that runs a dbt command, and returns each node's status and message by its name."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["python", "-c", SERVER], cwd=project, env=environment, **pipes) as server:

        def run(*command):
            print(json.dumps(command), file=server.stdin, flush=True)
            reply = json.loads(server.stdout.readline())
            assert not reply["error"]
            return reply["results"]

        yield run
