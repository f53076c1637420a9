"""Digests the definitions of actions and tasks, to tell whether an edit can change what they write."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from headrace.api.base import Json
from headrace.api.changes import FollowedTable
from headrace.api.workflow import Action, Workflow

# These fields say how, where or how often a program runs, and whom to tell.
_OF_THE_RUN = {
    *("retry", "timeout", "finallyTimeout", "memory", "concurrencyPool", "maxParallel", "execution", "tags"),
    *("notificationsConfig", "serviceAccount", "freshness", "freshnessColumn", "skipUnchanged", "batch"),
    *(
        "resources",
        "nodeSelector",
        "tolerations",
        "affinity",
        "labels",
        "annotations",
        "vpcNetwork",
        "workers",
    ),
    *(
        "priorityClassName",
        "imagePullSecrets",
        "concurrentActionsLimit",
        "canonicalTarget",
        "reads",
        "writes",
        "warm",
        "measureUsage",
    ),
}
_USERS_OWN = ("args", "input", "forEach", "if", "properties", "env", "volumes")  # any key may be in these
_STATEMENTS = ("query", "preOperations", "postOperations", "replaceWhere", "mergeFilter")
_LAYOUT = re.compile(
    r"""('[^']*'|"[^"]*"|`[^`]*`)|(?:\s|--[^\n]*|/\*(?![+!])(?:(?!/\*|\*/).)*\*/)+""", re.DOTALL
)
_ARGUMENT = re.compile(r"""[$@:][{`\\"]*(\w+)""")  # in any dialect, and in JSON
_ALL_ARGUMENTS = re.compile(r"\bargs\b(?!\.\w|\[\\?['\"])")  # an expression that does not say which it uses
_UNUSUAL_QUOTING = re.compile(r"""\\|\$\w*\$|#|//|'{3}|"{3}|\r(?!\n)""")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _without_layout(sql: Any) -> Any:
    """Drop comments and spacing, unless the text may hold a kind of string that this does not know."""
    if isinstance(sql, list):
        return list(map(_without_layout, sql))
    return sql if _UNUSUAL_QUOTING.search(sql) else _LAYOUT.sub(lambda it: it[1] or " ", sql).strip()


def _of_sql(sql: Json) -> Json:
    """Checks can only refuse rows, and a layout only arranges them."""
    idle = {"clusterBy", "checks", "protected", "origin"} | (
        {"partitionBy"} if sql.get("strategy") != "INSERT_OVERWRITE" else set()
    )
    kept = {
        key: _without_layout(it) if key in _STATEMENTS else it for key, it in sql.items() if key not in idle
    }
    inner = {"incremental": _of_sql(sql["incremental"])} if "incremental" in sql else {}
    return kept | inner | {"columns": sql.get("checks", {}).get("columns")}


def _affecting_rows(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_affecting_rows, node))
    if not isinstance(node, dict):
        return node
    kept = {
        key: it if key in _USERS_OWN else _of_sql(it) if key == "sql" else _affecting_rows(it)
        for key, it in node.items()
        if key not in _OF_THE_RUN
    }
    return {key: it for key, it in kept.items() if it not in ({}, [], None)}


def of_task(workflow: Workflow, tables: list[FollowedTable]) -> str:
    """Return a digest of all in a task that can change the rows of its partitions."""
    joined = sorted((it.name.lower(), it.connection or "", it.window or "", it.optional) for it in tables)
    return digest(_affecting_rows(workflow.to_json()), joined)


def of_rows(action: Action) -> str:
    """Return a digest of all in one action that can change rows."""
    return digest(_affecting_rows(action.to_json()))


def used_arguments(action: Action, args: Mapping[str, str]) -> dict[str, str]:
    """Return the arguments that an action may use. SQL can use only those that it names."""
    if not action.runs_sql:
        return dict(args)
    sql, expressions = (
        json.dumps(it, ensure_ascii=False).lower()
        for it in (action.body.to_json(), [action.input, action.for_each, action.if_])
    )
    named = set(_ARGUMENT.findall(sql))
    return {
        key: it
        for key, it in args.items()
        if key.lower() in named
        or (key.lower() in sql and not key.isidentifier())
        or ("args" in expressions and (key.lower() in expressions or _ALL_ARGUMENTS.search(expressions)))
    }


def of_action(action: Action) -> str:
    """Return a digest of what a SQL action does. Its checks count, since a new one has yet to be made."""
    return digest(action.placeless.body.to_json(), action.own_table.to_json(), action.freshness_column)
