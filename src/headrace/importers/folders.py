"""Writes an imported graph as the files of a project."""

import json
import re
from collections.abc import Callable

from headrace.api.base import API_VERSION, Json
from headrace.importers.graph import Graph, dotted, given
from headrace.importers.packaging import Wanted, selection_of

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
    trigger = {"type": "RECURRING", "schedule": wanted.schedule} if wanted.schedule else {"type": "ON_DEMAND"}
    task = {
        "apiVersion": API_VERSION,
        "kind": "LakeTask",
        "metadata": given(name=wanted.name, namespace=wanted.namespace),
        "spec": {"triggerSpec": trigger, "workflow": workflow | selection_of(graph, wanted)},
    }
    texts = files | {"task.yaml": as_yaml(task), ".gitignore": ".headrace/\n"}
    return {path: text.encode() for path, text in texts.items()}


def _model(action: Json, as_yaml: Callable[[Json], str]) -> str:
    sql = dict(action["sql"])
    query, fields = sql.pop("query"), sql | given(**{key: it for key, it in action.items() if key != "sql"})
    if "*/" in (header := as_yaml(fields)):  # it would end the comment, and only JSON's strings can escape it
        header = json.dumps(fields, indent=2, ensure_ascii=False).replace("*/", "*\\/") + "\n"
    return f"/*\n{header}*/\n{query.strip()}\n"
