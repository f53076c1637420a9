"""`headrace run --local` against dbt-duckdb on a DuckDB file, each from its command to its end."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import models
from benchmarks.results import Result
from tests.support.api import HEADRACE
from tests.support.projects import MODELS


def _as_dbt(project: Path, folder: Path) -> None:
    """Write the starter's models, with tests for its checks."""
    shutil.copytree(project / "data", folder / "data")
    for path in project.glob("models/*/*.sql"):
        query = re.sub(
            r"\b(bronze|silver)\.(\w+)", r"{{ ref('\1_\2') }}", path.read_text().rpartition("*/")[2]
        )
        models.write(folder, {f"models/{path.parent.name}_{path.name}": query})
    tests = {"order_id": "unique", "day": "not_null", "amount": "not_null"}
    described = {
        "name": "silver_orders",
        "columns": [{"name": name, "data_tests": [it]} for name, it in tests.items()],
    }
    positive = "SELECT * FROM {{ ref('silver_orders') }} WHERE NOT quantity > 0"
    models.write(
        folder, {"models/schema.yml": json.dumps({"models": [described]}), "tests/positive.sql": positive}
    )


def starter(_: object, rounds: int) -> Iterator[Result]:
    """Each round has new folders, as a new user's first run does."""
    ours, theirs = [], []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            models.seconds(Path(folder), os.environ, HEADRACE, "init", "project", "shop")
            ours.append(
                models.seconds(project := Path(folder, "shop"), os.environ, HEADRACE, "run", "--local")
            )
            _as_dbt(project, Path(folder, "dbt"))
            theirs.append(models.Dbt(Path(folder, "dbt")).run("build"))
    yield Result("The starter project", "s", ours, 0.5, "dbt build", theirs)


def edit(_: object, rounds: int) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        project, dbt = Path(folder, "shop"), models.Dbt(Path(folder, "dbt"))

        def run(number: int, *options: str) -> float:
            found = models.queries("shop.{}".format, number).items()
            models.write(
                project,
                {f"models/shop/{name}.sql": it for name, it in found} | {"task.yaml": json.dumps(MODELS)},
            )
            return models.seconds(project, os.environ, HEADRACE, "run", "--local", *options)

        dbt.edit(0)
        yield Result(
            f"The first run of {models.MODELS} models", "s", [run(0)], None, "dbt run", [dbt.run("run")]
        )
        plain, selected, theirs = [], [], []
        for number in range(1, rounds + 1):
            plain.append(run(2 * number))
            selected.append(run(2 * number + 1, "--select", models.LEAF))
            dbt.edit(number)
            theirs.append(dbt.run("run", "--select", models.LEAF))
    yield Result("A run after editing one of them", "s", plain, 0.3, "dbt run --select", theirs)
    yield Result("The same, with --select", "s", selected, 0.3, "dbt run --select", theirs)
