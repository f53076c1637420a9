"""A SQL graph on warm workers against `dbt run`, in one DuckLake. No pod's start is in either time."""

import json
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from benchmarks.node import namespace, run_invocation, run_job
from benchmarks.results import Result
from benchmarks.workers import python_job
from headrace.api.meta import STORAGE_SECRET
from headrace.dev import services, stack
from headrace.sql import extensions
from tests.support.api import Api
from tests.support.manifests import REPOSITORY, invocation, table
from tests.support.waiting import dig

MODELS, WIDTH = 200, 20
AT_ONCE = 1  # with more threads, dbt-duckdb loses races in a DuckLake, and models fail
_IMAGE = "localhost/benchmarks/dbt:1"
_DBT = """
import json, os, pathlib, subprocess, time
os.chdir("/tmp")
for name, text in json.loads(os.environ["PROJECT"]).items():
    pathlib.Path(name).parent.mkdir(exist_ok=True)
    pathlib.Path(name).write_text(text)
started = time.time()
subprocess.run(["dbt", "run", "--quiet", "--no-send-anonymous-usage-stats"], check=True)
print(time.time() - started)
"""
_BARE = """
import json, os, time
from headrace.sql.engines.ducklake.engine import DuckLake
(lake := DuckLake(json.loads(os.environ["LAKE"]), {})).open()
started = time.time()
for statement in json.loads(os.environ["STATEMENTS"]):
    lake.db.execute(statement)
print(time.time() - started)
"""


def _query(number: int, parent: str) -> str:
    if number < WIDTH:
        return "SELECT range AS id, range % 7 AS amount FROM range(1000)"
    return f"SELECT id, amount + 1 AS amount FROM {parent}"


def _project(lake: dict[str, str], schema: str) -> dict[str, str]:
    s3 = {
        "type": "s3",
        "endpoint": f"s3.{services.NAMESPACE}.svc:8333",
        "url_style": "path",
        "use_ssl": False,
    }
    s3 |= {
        "key_id": services.CREDENTIALS["AWS_ACCESS_KEY_ID"],
        "secret": services.CREDENTIALS["AWS_SECRET_ACCESS_KEY"],
    }
    options = {"data_path": lake["data"], "data_inlining_row_limit": 0}
    output = {
        "type": "duckdb",
        "threads": AT_ONCE,
        "database": "lake",
        "schema": schema,
        "extensions": [f"/opt/duckdb/extensions/{name}.duckdb_extension" for name in extensions.DUCKLAKE],
        "secrets": [s3],
        "attach": [{"path": f"ducklake:postgres:{lake['catalog']}", "alias": "lake", "options": options}],
    }
    project = {"name": "bench", "profile": "bench", "models": {"+materialized": "table"}}
    return {
        "dbt_project.yml": json.dumps(project),
        "profiles.yml": json.dumps({"bench": {"target": "it", "outputs": {"it": output}}}),
        **{f"models/m{it}.sql": _query(it, f"{{{{ ref('m{it - WIDTH}') }}}}") for it in range(MODELS)},
    }


def _build_image() -> None:
    dockerfile = (REPOSITORY / "examples/instruments/Dockerfile").read_text()
    with tempfile.TemporaryDirectory() as folder:
        packages = "'dbt-core==1.11.*' 'dbt-duckdb==1.12.*'"
        Path(folder, "Dockerfile").write_text(dockerfile.replace("allotropy==0.1.150", packages))
        stack.build(Path(folder), _IMAGE)


def _empty_lake(api: Api, name: str) -> dict:
    database = f"{api.namespace}_{name}".replace("-", "_")
    stack.kubectl(
        "exec", "deployment/catalog", "-n", services.NAMESPACE, "--", "createdb", "-h/tmp", "-Ulake", database
    )
    secret = services.sql_secret(api.namespace, database)
    api.create(secret | {"metadata": {"name": name}})
    return secret["stringData"]


def _seconds_printed(api: Api, name: str, code: str, **variables: object) -> float:
    env = [{"name": key, "value": json.dumps(value)} for key, value in variables.items()]
    storage = [{"secretRef": {"name": STORAGE_SECRET}}]
    run_job(api, name, python_job(code, _IMAGE, env=env, envFrom=storage))
    return float(api.kubectl("logs", f"job/{name}").stdout.split()[-1])


def dbt(admin: Api, rounds: int) -> Iterator[Result]:
    """Each run has an empty catalog on the same servers, so neither meets the other's snapshots."""
    _build_image()
    ours, theirs, bare = [], [], []
    statements = [f"CREATE TABLE m{it} AS {_query(it, f'm{it - WIDTH}')}" for it in range(MODELS)]
    with namespace(admin) as api:
        for number in range(rounds):
            project = _project(_empty_lake(api, name := f"dbt{number}"), "shop")
            theirs.append(_seconds_printed(api, name, _DBT, PROJECT=project))
            lake = _empty_lake(api, name := f"bare{number}")
            bare.append(_seconds_printed(api, name, _BARE, LAKE=lake, STATEMENTS=statements))
            _empty_lake(api, name := f"ours{number}")
            body = {"type": "TABLE", "dialect": "duckdb", "connection": name}
            actions = [
                table(
                    f"shop.m{it}",
                    *[f"m{it - WIDTH}"] * (it >= WIDTH),
                    sql=body | {"query": _query(it, f"shop.m{it - WIDTH}")},
                )
                for it in range(MODELS)
            ]
            run_invocation(api, invocation(*actions, name=name, execution={"workers": AT_ONCE}))
            listed = json.loads(api.headrace("query", name, "-ojson").stdout)["workflowInvocationActions"]
            ends = [datetime.fromisoformat(dig(it, "invocationTiming.endTime")).timestamp() for it in listed]
            ours.append((max(ends) - min(ends)) * MODELS / (MODELS - 1))
    yield Result(
        f"A SQL graph of {MODELS} tables on {AT_ONCE} warm workers", "s", ours, 0.5, "dbt run", theirs
    )
    yield Result("Only its CREATE statements, on one open connection", "s", bare, None, "dbt run", theirs)
