"""A dbt project, from the manifest.json that `dbt compile` writes."""

import re
from collections.abc import Iterator
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_args

from headrace.api.base import Json
from headrace.api.sql import Dialect
from headrace.importers.dbt_seeds import seed_query
from headrace.importers.graph import Graph, dotted, given
from headrace.sql.model import Refused

_ADVICE = "run the project with a `dbt` action instead"
_DIALECTS = {name: name for name in get_args(Dialect)} | {"athena": "trino"}
_JINJA = re.compile(r"\{#.*?#\}|(\{\{.*?\}\}|\{%.*?%\})", re.DOTALL)
_RUN_DEPENDENT = re.compile(
    r"\b(is_incremental|run_started_at|invocation_id|should_full_refresh|FULL_REFRESH|"
    r"(?:datetime|date)\.(?:now|today|utcnow))\b"
)
_INTROSPECTION = re.compile(r"\b(run_query|load_result|get_columns_in_relation|get_relation|load_relation)\b")
_TYPES = {"table": "TABLE", "view": "VIEW", "incremental": "INCREMENTAL"}
_SCHEMA_CHANGES = {"fail": "FAIL", "append_new_columns": "EXTEND", "sync_all_columns": "SYNCHRONIZE"}
_MERGE_SETTINGS = ("merge_update_columns", "merge_exclude_columns", "incremental_predicates", "predicates")
_DROPPED_SETTINGS = ("grants", "persist_docs", "partition_by", "cluster_by", "indexes", "store_failures")


def convert(manifest: Json, project: Path) -> Graph:
    graph = Graph()
    if "/manifest/" not in manifest.get("metadata", {}).get("dbt_schema_version", ""):
        graph.refuse("", "is not a dbt manifest; name target/manifest.json")
    elif (adapter := manifest["metadata"].get("adapter_type")) not in _DIALECTS:
        graph.refuse("", f"Headrace cannot translate the SQL of the {adapter} adapter; {_ADVICE}")
    else:
        _Importer(manifest, project, _DIALECTS[adapter], graph).run()
    return graph


class _Importer:
    def __init__(self, manifest: Json, project: Path, dialect: str, graph: Graph) -> None:
        self.manifest, self.project, self.dialect, self.graph = manifest, project, dialect, graph
        self.nodes: Json = manifest["nodes"]
        self.sources: Json = manifest.get("sources", {})
        self.targets: Json = {key: _target(node, node["identifier"]) for key, node in self.sources.items()}

    def run(self) -> None:
        self.graph.declarations += {dotted(target): target for target in self.targets.values()}.values()
        bodies, taken = {}, set()
        for key, node in self.nodes.items():
            try:
                if body := self.body(key, node):
                    target = _target(node, node.get("alias") or node["name"])
                    if node["resource_type"] == "test" and dotted(target) in taken:
                        target["name"] += f"_{key.rpartition('.')[2]}"
                    taken.add(dotted(target))
                    bodies[key], self.targets[key] = body, target
            except Refused as refusal:
                self.graph.refuse(key, str(refusal))
        for kind in ("unit_tests", "exposures", "metrics", "semantic_models", "functions", "disabled"):
            for key in self.manifest.get(kind) or ():
                self.graph.warn(
                    key, f"dropped, as are all {kind.replace('_', ' ')}" + " nodes" * (kind == "disabled")
                )
        if self.graph.problems:
            return
        for key, needed in self.dependencies(bodies).items():
            names = list(dict.fromkeys(dotted(self.targets[it]) for it in needed))
            fields = given(dependsOn=names, tags=self.nodes[key].get("tags"))
            self.graph.actions.append({"target": self.targets[key], **fields, "sql": bodies[key]})

    def parents(self, key: str) -> Iterator[str]:
        """An ephemeral model is compiled into its readers, and so its parents are theirs."""
        for parent in self.nodes[key].get("depends_on", {}).get("nodes", []):
            if parent in self.targets:
                yield parent
            elif parent in self.nodes:
                yield from self.parents(parent)

    def dependencies(self, bodies: Json) -> dict[str, list[str]]:
        """As in `dbt build`, a test also comes before whatever is downstream of all that it reads."""
        needed = {key: list(self.parents(key)) for key in bodies}
        tests = {key for key, body in bodies.items() if body["type"] == "ASSERTION"}
        tests_of: dict[str, list[str]] = {}
        for test in sorted(tests):
            for parent in needed[test]:
                tests_of.setdefault(parent, []).append(test)
        upstream: dict[str, set[str]] = {}
        for key in list(TopologicalSorter(needed).static_order()):
            parents = needed.get(key, [])
            above = upstream[key] = set(parents).union(*(upstream[parent] for parent in parents))
            if key not in tests:
                candidates = {test for node in above for test in tests_of.get(node, ())} - above
                gates = sorted(test for test in candidates if above.issuperset(needed[test]))
                above.update(gates)
                parents += gates
        return needed

    def body(self, key: str, node: Json) -> Json | None:
        kind, config = node["resource_type"], node.get("config", {})
        if kind == "operation":
            self.graph.warn(key, "dropped the on-run-start or on-run-end hook")
        if kind == "snapshot" or node.get("language") == "python":
            raise Refused(f"is a {'snapshot' if kind == 'snapshot' else 'Python model'}; {_ADVICE}")
        if kind not in ("model", "seed", "test"):
            return None
        self.check_jinja(key, node)
        if config.get("materialized") == "ephemeral":
            return None
        for setting in _DROPPED_SETTINGS:
            if config.get(setting):
                self.graph.warn(key, f"dropped {setting}")
        if (config.get("contract") or {}).get("enforced"):
            self.graph.warn(key, "dropped the contract")
        header = [config["sql_header"]] if config.get("sql_header") else []
        hooks = given(
            preOperations=[*_hooks(node, "pre-hook"), *header], postOperations=_hooks(node, "post-hook")
        )
        return {"dialect": self.dialect} | self.main(node, config) | hooks

    def main(self, node: Json, config: Json) -> Json:
        if node["resource_type"] == "seed":
            own = node["package_name"] == self.manifest["metadata"].get("project_name", node["package_name"])
            folder = self.project if own else self.project / "dbt_packages" / node["package_name"]
            path = folder / node["original_file_path"].replace("\\", "/")
            return {"type": "TABLE", "query": seed_query(path, config, self.dialect)}
        if not (query := (node.get("compiled_code") or node.get("compiled_sql") or "").strip()):
            raise Refused("is not compiled; run `dbt compile` on the whole project")
        if node["resource_type"] == "test":
            return _test(query, config)
        if (materialized := config.get("materialized")) not in _TYPES:
            raise Refused(f"is materialized as {materialized}; {_ADVICE}")
        return {"type": _TYPES[materialized], "query": query} | (
            _incremental(config) if materialized == "incremental" else {}
        )

    def check_jinja(self, key: str, node: Json) -> None:
        """dbt's own macros and its adapters' are left out: they ask about the run only to materialize."""
        texts, waiting = [node.get("raw_code") or node.get("raw_sql") or ""], [node]
        seen: set[str] = set()
        while waiting:
            for name in set(waiting.pop().get("depends_on", {}).get("macros", [])) - seen:
                seen.add(name)
                macro = self.manifest.get("macros", {}).get(name)
                if macro and macro["package_name"] not in (
                    "dbt",
                    f"dbt_{self.manifest['metadata']['adapter_type']}",
                ):
                    texts.append(macro["macro_sql"])
                    waiting.append(macro)
        code = " ".join(block for text in texts for block in _JINJA.findall(text))
        if found := _RUN_DEPENDENT.search(code):
            raise Refused(f"its SQL depends on the run, through {found[0]}; {_ADVICE}")
        if _INTROSPECTION.search(code):
            self.graph.warn(key, "its Jinja read the warehouse; its SQL stays as it was compiled")


def _target(node: Json, name: str) -> Json:
    return given(database=node.get("database"), schema=node.get("schema"), name=name)


def _hooks(node: Json, key: str) -> list[str]:
    """The manifest holds them unrendered."""
    texts = [
        re.sub(r"\{\{-?\s*this\s*-?\}\}", lambda _: node["relation_name"], hook["sql"])
        for hook in node.get("config", {}).get(key) or []
    ]
    if any(map(_JINJA.search, texts)):
        raise Refused(f"its {key} uses Jinja other than {{{{ this }}}}; {_ADVICE}")
    return [text for text in texts if text.strip()]


def _incremental(config: Json) -> Json:
    strategy, keys = config.get("incremental_strategy"), config.get("unique_key")
    if strategy not in (None, "append", "merge", "delete+insert"):
        raise Refused(f"uses the incremental strategy {strategy}; {_ADVICE}")
    if setting := next((it for it in _MERGE_SETTINGS if config.get(it)), None):
        raise Refused(f"uses {setting}; {_ADVICE}")
    return given(
        uniqueKey=strategy != "append" and ([keys] if isinstance(keys, str) else keys),
        protected=config.get("full_refresh") is False,
        onSchemaChange=_SCHEMA_CHANGES.get(config.get("on_schema_change", "")),
    )


def _test(query: str, config: Json) -> Json:
    warns = config.get("severity", "error").lower() == "warn"
    measure, threshold = (
        config.get("fail_calc", "count(*)"),
        config.get("warn_if" if warns else "error_if", "!= 0"),
    )
    if config.get("limit"):
        query = f"select * from (\n{query}\n) as limited limit {int(config['limit'])}"
    if (measure, threshold) != ("count(*)", "!= 0"):
        counted = f"select {measure} as failures from (\n{query}\n) as found"
        query = f"select failures from (\n{counted}\n) as counted where failures {threshold}"
    return {"type": "ASSERTION", "query": query} | given(warnOnly=warns)
