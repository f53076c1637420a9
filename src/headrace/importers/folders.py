"""Writes an imported graph as the files of a project."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from headrace.api.base import API_VERSION, Json
from headrace.importers.graph import Graph, dotted, given
from headrace.importers.packaging import Wanted, selection_of
from headrace.projects.data_files import files_read
from headrace.projects.folder import BadPath, Folder

_UNSAFE = re.compile(r"[^-\w]", re.ASCII)
_LONGEST_NAME = 120


def project_files(graph: Graph, wanted: Wanted, as_yaml: Callable[[Json], str]) -> dict[str, bytes]:
    """Return a task, and a file for each SQL action. The others stay in the task."""
    files, taken, inline = dict[str, str](), set[str](), list[Json]()
    for action in graph.main:
        if "sql" not in action or not action["target"].get("schema"):
            inline.append(action)
            continue
        schema, name = (_UNSAFE.sub("_", action["target"][it])[:_LONGEST_NAME] for it in ("schema", "name"))
        while (path := f"models/{schema}/{name}.sql").lower() in taken:
            name += "_"
        own = {
            key: it for key, it in action["target"].items() if it != {"schema": schema, "name": name}.get(key)
        }
        tests = graph.tests.get(dotted(action["target"]))
        taken.add(path.lower())
        files[path] = _model(action | {"target": own, "tests": tests}, as_yaml)
    workflow = given(sqlFolder=bool(files) and "./models", actions=inline, declarations=graph.declarations)
    workflow |= {"skipUnchanged": False} if any(map(_counts_its_runs, graph.actions)) else {}
    trigger = {"type": "RECURRING", "schedule": wanted.schedule} if wanted.schedule else {"type": "ON_DEMAND"}
    task = {
        "apiVersion": API_VERSION,
        "kind": "LakeTask",
        "metadata": given(name=wanted.name, namespace=wanted.namespace),
        "spec": {"triggerSpec": trigger, "workflow": workflow | selection_of(graph, wanted)},
    }
    texts = files | {"task.yaml": as_yaml(task), ".gitignore": ".headrace/\n"}
    return {path: text.encode() for path, text in texts.items()}


def _counts_its_runs(action: Json) -> bool:
    """Return whether a second run on the same input may leave other rows, as an append or a hook does."""
    sql = action.get("sql", {})
    return sql.get("type") in ("INCREMENTAL", "OPERATIONS") or bool(
        sql.keys() & {"preOperations", "postOperations"}
    )


def data_files(graph: Graph, source: Path) -> dict[str, bytes]:
    """Return the files of the source's folder that the queries read, as dbt-duckdb's external sources do.

    A view that reads one becomes a table, since only its own action gets the file.
    """
    folder, found = Folder(source), dict[Path, bytes]()
    for action in (it for it in graph.actions if "sql" in it):
        with suppress(BadPath):  # the action says so when it is built or run
            paths = set(files_read(folder, folder.root, action["sql"]["query"]))
            found |= folder.read(paths - found.keys())
            action["sql"] |= {"type": "TABLE"} if paths and action["sql"]["type"] == "VIEW" else {}
    return {folder.name(path): data for path, data in found.items()}


def _model(action: Json, as_yaml: Callable[[Json], str]) -> str:
    sql = dict(action["sql"])
    query, fields = sql.pop("query"), sql | given(**{key: it for key, it in action.items() if key != "sql"})
    if "*/" in (header := as_yaml(fields)):  # it would end the comment, and only JSON's strings can escape it
        header = json.dumps(fields, indent=2, ensure_ascii=False).replace("*/", "*\\/") + "\n"
    return f"/*\n{header}*/\n{query.strip()}\n"
