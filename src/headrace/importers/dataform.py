"""A Dataform project, as `dataform compile --json` prints it."""

import re
from collections.abc import Callable

from headrace.api.base import Json
from headrace.importers.graph import Graph, dotted, given

_CARRIED_OPTIONS = {"partitionBy", "clusterBy", "updatePartitionFilter", "incrementalPredicates"}
_SCHEMA_CHANGES = ("IGNORE", "FAIL", "EXTEND", "SYNCHRONIZE")
_TABLE_TYPES = ("", "TABLE", "INCREMENTAL", "VIEW")


def convert(document: Json) -> Graph:
    graph = Graph()
    if not document.keys() & {"projectConfig", "tables", "operations", "assertions", "graphErrors"}:
        graph.refuse("", "is not the output of `dataform compile --json`")
    for error in document.get("graphErrors", {}).get("compilationErrors", []):
        graph.refuse(error.get("fileName", ""), f"did not compile: {error.get('message')}")
    if graph.problems:
        return graph
    readers: dict[str, Callable[[Json, Graph], Json]] = {
        "tables": _table,
        "operations": _operations,
        "assertions": _assertion,
        "notebooks": lambda item, _: {"notebook": {"contents": item["notebookContents"]}},
        "dataPreparations": _preparation,
    }
    for key, read in readers.items():
        for item in document.get(key, []):
            _add(item, read, graph)
    graph.declarations += [_target(item["target"]) for item in document.get("declarations", [])]
    for item in document.get("propertyGraphs", []):
        graph.warn(_name(item), "dropped the property graph; it counts as a declaration")
        graph.declarations.append(_target(item["target"]))
    _drop_tests(document.get("tests", []), graph)
    return graph


def _target(target: Json) -> Json:
    return given(database=target.get("database"), schema=target.get("schema")) | {"name": target["name"]}


def _name(item: Json) -> str:
    return dotted(item["target"])


def _enum(value: str | int, names: tuple[str, ...]) -> str:
    """Protobuf's JSON may give an enum as its number."""
    return names[value] if isinstance(value, int) else value.upper()


def _add(item: Json, read: Callable[[Json, Graph], Json], graph: Graph) -> None:
    if item.get("jitCode"):
        graph.refuse(_name(item), "is compiled only when it runs (jitCode); give it a plain query")
        return
    if item.get("actionDescriptor"):
        graph.warn(_name(item), "dropped descriptions, labels and policy tags")
    target, canonical = _target(item["target"]), _target(item.get("canonicalTarget") or item["target"])
    fields = given(
        canonicalTarget=canonical != target and canonical,
        dependsOn=list(dict.fromkeys(map(dotted, item.get("dependencyTargets", [])))),
        tags=list(dict.fromkeys(item.get("tags", []))),
        disabled=item.get("disabled"),
    )
    graph.actions.append({"target": target} | fields | read(item, graph))


def _sql(type_: str, query: str, **fields: object) -> Json:
    return {"sql": {"type": type_, "dialect": "bigquery", "query": query} | given(**fields)}


def _statements(item: Json, key: str) -> list[str]:
    return [text.strip() for text in item.get(key, []) if text.strip()]


def _table(item: Json, graph: Graph) -> Json:
    type_, options = _enum(item.get("enumType") or item["type"], _TABLE_TYPES), item.get("bigquery", {})
    for option in sorted(given(**options).keys() - _CARRIED_OPTIONS):
        graph.warn(_name(item), f"dropped bigquery.{option}")
    if item.get("materialized"):
        graph.warn(_name(item), "a materialized view became a plain view")
    fields = {
        "preOperations": _statements(item, "preOps"),
        "postOperations": _statements(item, "postOps"),
        "partitionBy": options.get("partitionBy"),
        "clusterBy": options.get("clusterBy"),
    }
    if type_ == "INCREMENTAL":
        fields |= _incremental(item, options, graph)
    return _sql(type_, item.get("query", "").strip(), **fields)


def _incremental(item: Json, options: Json, graph: Graph) -> Json:
    if item.get("incrementalStrategy") in ("INSERT_OVERWRITE", 2):
        graph.refuse(_name(item), "uses INSERT_OVERWRITE; merge on a uniqueKey, or delete in a pre-operation")
    first = item.get("query", "").strip()
    query = item.get("incrementalQuery", "").strip() or first
    if where := item.get("where"):
        query = f"SELECT * FROM (\n{query}\n) AS subquery WHERE {where}"
    later = given(query=query != first and query)
    for ours, theirs in (("preOperations", "Pre"), ("postOperations", "Post")):
        if (statements := _statements(item, f"incremental{theirs}Ops")) != _statements(
            item, f"{theirs.lower()}Ops"
        ):
            later[ours] = statements
    terms = [f"existing.{it}" for it in [options.get("updatePartitionFilter")] if it] + [
        re.sub(r"\bDATAFORM_SOURCE\.", "incoming.", re.sub(r"\bDATAFORM_DEST\.", "existing.", predicate))
        for predicate in _statements(options, "incrementalPredicates")
    ]
    policy = _enum(item.get("onSchemaChange", 0), _SCHEMA_CHANGES)
    return {
        "incremental": later,
        "uniqueKey": item.get("uniqueKey"),
        "mergeFilter": item.get("uniqueKey") and " AND ".join(f"({term})" for term in terms),
        "protected": item.get("protected"),
        "onSchemaChange": policy != "IGNORE" and policy,
    }


def _operations(item: Json, _: Graph) -> Json:
    """Dataform sends each query as a script of its own, and so they stay apart."""
    *earlier, last = _statements(item, "queries") or ["-- no statements"]
    return _sql("OPERATIONS", last, preOperations=earlier)


def _assertion(item: Json, _: Graph) -> Json:
    return _sql("ASSERTION", item.get("query", "").strip(), keepView=True)


def _preparation(item: Json, graph: Graph) -> Json:
    if "query" not in item:
        return {"dataPreparation": {"contentsYaml": item.get("dataPreparationYaml", "")}}
    ((mode, load),) = (item.get("load") or {"replace": {}}).items()
    if mode not in ("replace", "append", "maximum", "unique"):
        graph.refuse(_name(item), f"uses the load mode {mode}; use replace, append, maximum or unique")
        mode, load = "replace", {}
    definition = {"query": item["query"], "loadConfig": {mode: given(column=load.get("columnName"))}}
    if errors := item.get("errorTable"):
        definition["errorTable"] = given(
            target=_target(errors), retentionDays=item.get("errorTableRetentionDays")
        )
    return {"dataPreparation": {"contentsSql": definition}}


def _drop_tests(tests: list[Json], graph: Graph) -> None:
    for test in tests:
        graph.warn(test["name"], "dropped the unit test; run it with `dataform test`")
    if names := {_name(test) for test in tests if "target" in test}:
        for action in graph.actions:
            action |= {"dependsOn": [name for name in action.get("dependsOn", []) if name not in names]}
