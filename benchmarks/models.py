"""One graph of 200 models, as Headrace, dbt and SQLMesh each write it. The last two use a DuckDB file."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from tests.support import dbt

MODELS, WIDTH = 200, 20
LEAF = f"m{MODELS - 1}"


def queries(name_of: Callable[[str], str], edit: int = 0) -> dict[str, str]:
    """Return ten layers of models with two parents each. `edit` changes the last one."""
    found = {f"m{it}": "SELECT range AS id, range % 7 AS amount FROM range(1000)" for it in range(WIDTH)}
    for number in range(WIDTH, MODELS):
        one, other = (
            name_of(f"m{(number // WIDTH - 1) * WIDTH + it % WIDTH}") for it in (number, number + 1)
        )
        amount = f"a.amount + b.amount + {edit * (number == MODELS - 1)}"
        found[f"m{number}"] = (
            f"SELECT a.id, {amount} AS amount FROM {one} AS a JOIN {other} AS b ON a.id = b.id"
        )
    return found


def write(folder: Path, files: Mapping[str, str]) -> None:
    """Write the files that differ, so that the others keep their times."""
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_text() != text:
            path.write_text(text)


def seconds(folder: Path, env: Mapping[str, str], *command: object) -> float:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return time.perf_counter() - started


class Dbt:
    def __init__(self, folder: Path) -> None:
        self._folder, self._env = folder, dbt.environment_with(dbt.REQUIREMENTS)
        profile = {"target": "it", "outputs": {"it": {"type": "duckdb", "path": "lake.duckdb", "threads": 2}}}
        project = {"name": "bench", "profile": "bench", "models": {"+materialized": "table"}}
        write(
            folder, {"dbt_project.yml": json.dumps(project), "profiles.yml": json.dumps({"bench": profile})}
        )

    def edit(self, edit: int) -> None:
        found = queries(lambda it: f"{{{{ ref('{it}') }}}}", edit)
        write(self._folder, {f"models/{name}.sql": it for name, it in found.items()})

    def run(self, *arguments: str) -> float:
        """Return a command's seconds, and keep its manifest in the folder `state`."""
        took = seconds(self._folder, self._env, "dbt", *arguments, "--quiet")
        write(self._folder, {"state/manifest.json": (self._folder / "target/manifest.json").read_text()})
        return took


class SqlMesh:
    def __init__(self, folder: Path) -> None:
        self._folder, self._env = folder, dbt.environment_with(["sqlmesh", dbt.REQUIREMENTS[-1]])
        gateways = {"local": {"connection": {"type": "duckdb", "database": "lake.duckdb"}}}
        config = {"gateways": gateways, "model_defaults": {"dialect": "duckdb"}}
        write(folder, {"config.yaml": json.dumps(config | {"disable_anonymized_analytics": True})})

    def run(self, edit: int) -> float:
        found = queries("shop.{}".format, edit).items()
        write(
            self._folder,
            {f"models/{name}.sql": f"MODEL (name shop.{name}, kind FULL);\n{it}" for name, it in found},
        )
        return seconds(self._folder, self._env, "sqlmesh", "plan", "--auto-apply", "--no-prompts")
