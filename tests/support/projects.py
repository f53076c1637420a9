"""Projects in a folder, and the command that runs them on this machine."""

import json
import os
import subprocess

from headrace.cli.documents import as_yaml
from tests.support.api import HEADRACE
from tests.support.manifests import notebook, table, task

MODELS = task("shop", workflow={"sqlFolder": "./models"})


def write(folder, files):
    """A file's content is bytes, text, a manifest or a list of them."""
    for name, content in files.items():
        if not isinstance(content, str | bytes):
            content = as_yaml(content if isinstance(content, list) else [content])
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


class Laptop:
    def __init__(self, folder, command=HEADRACE):
        self.folder, self.command = folder, command

    def write(self, files):
        write(self.folder, files)

    def headrace(self, *arguments, expect=0, env=None):
        env = os.environ | {"KUBECONFIG": os.devnull, "AWS_EC2_METADATA_DISABLED": "true"} | (env or {})
        done = subprocess.run(
            [self.command, *arguments], cwd=self.folder, env=env, capture_output=True, text=True
        )
        assert expect in (None, done.returncode), done.stdout + done.stderr
        return done

    def run(self, *arguments, expect=0):
        """Return each action's state, by its target's name."""
        done = self.headrace("run", "--local", *arguments, "-ojson", expect=expect)
        self.said = done.stderr
        assert done.stdout, done.stderr
        return states_of(json.loads(done.stdout)["status"])

    def rows(self, query):
        """Read the lake with a DuckDB of the test's own."""
        with self.lake() as db:
            return sorted(db.sql(query).fetchall(), key=repr)

    def lake(self):
        import duckdb

        from headrace.sql import extensions

        db = duckdb.connect(config={"autoinstall_known_extensions": False})
        db.load_extension(str(extensions.in_wheel("ducklake")))
        home = self.folder / ".headrace"
        options = f"DATA_PATH '{home}/data/', OVERRIDE_DATA_PATH true"
        db.execute(f"ATTACH 'ducklake:{home}/lake.ducklake' AS lake ({options}); USE lake")
        return db


def states_of(status):
    return {it["target"]["name"]: it.get("skipReason", it["state"]) for it in status["actions"]}


def mixed(prefix="", *, with_notebook=True):
    """Return a project with most kinds of action, and the rows that its tables must have."""
    preparation = {"contentsSql": {"query": f"FROM {prefix}raw.sales |> WHERE n > 1 |> SELECT n"}}
    cells = [
        f"context.write_table('{prefix}out.noted', context.sql('SELECT max(n) AS n FROM {prefix}raw.sales'))"
    ]
    actions = [
        table(f"{prefix}out.prepared", dataPreparation=preparation),
        table("doubled", "sales", script={"uri": "./jobs", "function": "jobs.main.run"}, input={"by": 2}),
        *[table("noted", "sales", notebook={"notebook": "./note.ipynb"})] * with_notebook,
        table(
            f"{prefix}out.each",
            forEach="$( actions.doubled.output )",
            maxParallel=1,
            input={"n": "$( item )"},
            sql={"queryUri": "./each.sql"},
        ),
    ]
    files = {
        "task.yaml": task(
            "shop",
            trigger={"schedule": "@yearly"},
            workflow={"sqlFolder": "./models", "connection": "headrace-sql", "actions": actions},
        ),
        "data/a.csv": "n\n1\n2\n",
        "data/b.csv": "n\n3\n",
        "each.sql": "/* {type: INCREMENTAL, uniqueKey: [n]} */ SELECT CAST($n AS INT) AS n",
        f"models/{prefix}raw/sales.sql": "FROM read_csv('./data/*.csv')",
        f"models/{prefix}out/total.sql": f"SELECT sum(n) AS n FROM {prefix}raw.sales",
        f"models/{prefix}out/broken.sql": f"/* checks: {{conditions: [n < 3]}} */\nFROM {prefix}raw.sales",
        f"models/{prefix}out/after.sql": f"FROM {prefix}out.broken",
        "jobs/__init__.py": "",
        "jobs/helpers/__init__.py": "",
        "jobs/helpers/numbers.py": "def times(a, b):\n    return a * b\n",
        "jobs/main.py": f"""\
from .helpers.numbers import times

def run(given, context):
    batches = context.sql_batches("FROM {prefix}raw.sales")
    found = [times(n, given["by"]) for it in batches for n in it["n"].to_pylist()]
    context.write_table("{prefix}out.doubled", {{"n": found}})
    return found
""",
        "note.ipynb": json.dumps(notebook(*cells)),
    }
    rows = {"prepared": [2, 3], "doubled": [2, 4, 6], "each": [2, 4, 6], "total": [6]} | {"noted": [3]}
    return files, {f"{prefix}out.{name}": it for name, it in rows.items() if with_notebook or name != "noted"}
