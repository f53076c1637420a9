"""Turns a dbt project's nodes into actions."""

import re
from functools import partial
from pathlib import Path

from headrace.api.base import Json
from headrace.importers.dbt import freshness, order, parts, settings, unit_tests
from headrace.importers.dbt.dynamic import Inspector, refuse_changing_sql
from headrace.importers.dbt.manifest import DIALECTS, USE_DBT, Manifest, is_incremental, needs_of, raw_code
from headrace.importers.dbt.seeds import Seed, relation
from headrace.importers.dbt.snapshots import Snapshot
from headrace.importers.dbt.templates import Template, Versions
from headrace.importers.graph import Graph, dotted, given
from headrace.sql.model import Refused

_TYPES = {"table": "TABLE", "view": "VIEW", "incremental": "TABLE"}
_REFUSED_KINDS = {"function": "a function"}
_NOT_RUN = ("exposures", "metrics", "semantic_models", "saved_queries")
_WRITES_TABLES = re.compile(r"macros[/\\](materializations|relations)[/\\](?!tests[/\\]where_subquery)")
_BEFORE_DBT_1_3 = re.compile(r"/manifest/v[1-6]\.json")  # these keep a node's SQL under other keys
_FIXED_VARIABLE = "env_var() keeps the value that it had when the project was compiled"
_OF_A_SESSION = re.compile(
    r"(^|;)\s*(set|use|load|install|attach|pragma|create\s+(or\s+replace\s+)?temp\w*)\b", re.I
)
_OF_THE_RESULTS = re.compile(r"\b(results|schemas|database_schemas|selected_resources)\b")
_EMPTY_SAMPLE = "where false limit 0"


def convert(document: Json, project: Path) -> Graph:
    graph = Graph()
    schema = document.get("metadata", {}).get("dbt_schema_version", "")
    if "/manifest/" not in schema:
        graph.refuse("", "is not a dbt manifest; name target/manifest.json")
    elif _BEFORE_DBT_1_3.search(schema):
        graph.refuse("", "was written by dbt 1.2 or earlier; run `dbt compile` with dbt 1.3 or later")
    elif (adapter := document["metadata"].get("adapter_type")) not in DIALECTS:
        graph.refuse("", f"Headrace cannot translate the SQL of the {adapter} adapter; {USE_DBT}")
    else:
        _Importer(Manifest(document, project), graph).run()
    return graph


class _Importer:
    def __init__(self, manifest: Manifest, graph: Graph) -> None:
        self.manifest, self.graph, self.inspector = manifest, graph, Inspector(manifest)
        self.nodes = {key: it for key, it in manifest.nodes.items() if it["resource_type"] != "analysis"}
        self.targets: dict[str, Json] = {}
        self.helpers: dict[str, list[Json]] = {}  # the actions that prepare a node's own

    def run(self) -> None:
        self.refuse_overrides()
        self.name_targets()
        bodies = {key: self.attempt(key, node) for key, node in self.nodes.items()}
        names = {key: dotted(target) for key, target in self.targets.items()} | self.declare_sources()
        # A refused ephemeral model stays in the graph, so that its readers are refused with it.
        absent = {key for key, body in bodies.items() if body == {}}
        tests = {key for key, node in self.nodes.items() if node["resource_type"] == "test"}
        needs = order.dependencies({key: needs_of(node) for key, node in self.nodes.items()}, tests, absent)
        first = self.add_hooks({key: it for key, it in bodies.items() if key not in absent})
        for key, body in bodies.items():
            if key not in absent and self.nodes[key]["resource_type"] != "operation":
                waits = list(dict.fromkeys(filter(None, (names[it] for it in needs[key])))) + first
                fields = given(dependsOn=waits, tags=self.tags_of(self.nodes[key]))
                self.graph.add(
                    {"target": self.targets[key], **fields, "sql": body}, self.helpers.get(key, [])
                )
        self.add_freshness(names)
        self.add_unit_tests()
        for file in self.inspector.properties.missing:
            self.graph.warn(str(file), "is missing, so its Jinja was not checked; use --project-dir")
        for kind in _NOT_RUN:
            for key in self.manifest.document.get(kind) or ():
                self.graph.warn(key, f"dropped, as are all {kind.replace('_', ' ')}")

    def add_hooks(self, bodies: dict[str, Json | None]) -> list[str]:
        """Add `on-run-start` and `on-run-end`, each in its order. Return what all other actions wait for."""
        before: dict[bool, list[str]] = {False: [], True: []}
        hooks = [key for key in bodies if self.nodes[key]["resource_type"] == "operation"]
        for key in sorted(hooks, key=lambda it: self.nodes[it].get("index") or 0):
            is_last, name = "on-run-end" in self.nodes[key].get("tags", []), dotted(self.targets[key])
            self.graph.add(
                {"target": self.targets[key], **given(dependsOn=before[is_last]), "sql": bodies[key]}
            )
            (self.graph.final if is_last else self.graph.hooks).add(name)
            before[is_last] = [name]
        return before[False]

    def add_freshness(self, names: dict[str, str]) -> None:
        for key, source in self.manifest.sources.items():
            if freshness.limits_of(source) and not source.get("loaded_at_field"):
                self.graph.warn(key, "dropped its freshness, which names no loaded_at_field")
            elif freshness.limits_of(source):
                target = _target(source, f"{source['source_name']}_{source['name']}")
                for action in freshness.assertions(source, target, self.manifest.dialect):
                    self.graph.add(action | given(dependsOn=[names[key]] * bool(names[key])))

    def add_unit_tests(self) -> None:
        for key, test in (self.manifest.document.get("unit_tests") or {}).items():
            try:
                model, converted = unit_tests.converted(test, self.manifest)
                self.graph.tests.setdefault(dotted(self.targets[model]), []).append(converted)
            except Refused as refusal:
                self.graph.warn(key, f"dropped, since {refusal}")

    def tags_of(self, node: Json) -> list[str]:
        """Return a node's tags. A test also gets those of what it reads, since dbt selects it with them."""
        read = needs_of(node) if node["resource_type"] == "test" else []
        parents = [self.manifest.nodes.get(it) or self.manifest.sources.get(it, {}) for it in read]
        return list(dict.fromkeys(tag for it in (node, *parents) for tag in it.get("tags") or []))

    def check_written_settings(self, key: str, node: Json) -> None:
        uses = self.inspector.uses_in_settings(node)
        if use := next((it for it in uses if it != "env_var"), None):
            raise Refused(
                f"its name or settings depend on the run, through {use}; write them out, or {USE_DBT}"
            )
        if uses:
            self.graph.warn(key, _FIXED_VARIABLE)

    def refuse_overrides(self) -> None:
        macros = self.manifest.built_in_macros.values()
        writers = {it["name"] for it in macros if _WRITES_TABLES.match(it.get("original_file_path", ""))}
        for name in sorted(self.manifest.overridden):
            if name.rpartition("__")[2] in writers or re.match(
                r"materialization_(incremental|seed|table|test|view)_(default|"
                + self.manifest.adapter
                + ")$",
                name,
            ):
                self.graph.refuse(f"macro {name}", f"changes how dbt writes tables; {USE_DBT}")

    def name_targets(self) -> None:
        """Give each node a target. Tests and ephemeral models have no table, so their names may repeat."""
        taken = set()
        for key, node in sorted(self.nodes.items(), key=lambda it: _is_ephemeral(it[1])):
            target = _target(node, node.get("alias") or node["name"])
            if dotted(target) in taken and (node["resource_type"] == "test" or _is_ephemeral(node)):
                target["name"] += f"_{key.rpartition('.')[2]}"
            taken.add(dotted(target))
            self.targets[key] = target

    def declare_sources(self) -> dict[str, str]:
        """Return the name to wait for in each source's place. A source may name a seed or a model."""
        made = {
            dotted(target).lower(): key
            for key, target in self.targets.items()
            if not _is_ephemeral(self.nodes[key])
        }
        names, declared = {}, dict[str, Json]()
        for key, source in self.manifest.sources.items():
            target = _target(source, source["identifier"])
            try:
                self.check_written_settings(key, source)
            except Refused as refusal:
                self.graph.cannot_import(dotted(target), str(refusal), called=key)
            if not (maker := made.get(dotted(target).lower())):
                names[key] = dotted(declared.setdefault(dotted(target), target))
                continue
            # A model may be downstream of its source's readers, so waiting for it could close a circle.
            name = dotted(self.targets[maker])
            waits = self.nodes[maker]["resource_type"] == "seed" or name in self.graph.unsupported
            names[key] = name if waits else ""
        self.graph.declarations += declared.values()
        return names

    def attempt(self, key: str, node: Json) -> Json | None:
        """Return the node's `sql`, which is empty if it needs no action, or None if it is refused."""
        try:
            return self.body(key, node)
        except Refused as refusal:
            self.graph.cannot_import(dotted(self.targets[key]), str(refusal), called=key)
            return None

    def body(self, key: str, node: Json) -> Json:
        kind, warn = node["resource_type"], partial(self.graph.warn, key)
        if kind in _REFUSED_KINDS or node.get("language") == "python":
            raise Refused(f"is {_REFUSED_KINDS.get(kind, 'a Python model')}; {USE_DBT}")
        uses = self.inspector.uses(node)
        if kind == "operation":
            return self.operation(node, uses)
        template = Template(raw_code(node), node, self.manifest) if uses and is_incremental(node) else None
        refuse_changing_sql(uses, template.guards if template else 0)
        if "env_var" in uses:
            warn(_FIXED_VARIABLE)
        self.check_written_settings(key, node)
        if _is_ephemeral(node):
            return {}
        settings.check_settings(node, warn)
        if kind == "seed":
            main, self.helpers[key] = Seed(node, self.manifest).body(self.targets[key])
        elif kind == "snapshot":
            main = Snapshot(node, _query(node), self.manifest.dialect).body()
        else:
            main = self.test(key, node) if kind == "test" else self.model(node, template)
        if kind != "test":
            main |= given(checks=settings.checks_of(node, self.manifest, warn))
        return {"dialect": self.manifest.dialect} | self.with_hooks(main, node)

    def operation(self, node: Json, uses: list[str]) -> Json:
        """Return the `sql` of an `on-run-start` or `on-run-end` hook."""
        refuse_changing_sql(uses, 0)
        if not node.get("compiled") or _OF_THE_RESULTS.search(
            "".join(re.findall(r"\{[{%].*?[%}]\}", raw_code(node), re.S))
        ):
            raise Refused(f"is a hook that is not compiled, or that uses the run's results; {USE_DBT}")
        if found := _OF_A_SESSION.search(query := _compiled(node).strip()):
            raise Refused(
                f"is a hook whose {found[2].upper()} would not reach the models; make it their pre_hook"
            )
        return {"dialect": self.manifest.dialect, "type": "OPERATIONS", "query": query} if query else {}

    def model(self, node: Json, template: Template | None) -> Json:
        query, config = _query(node), node.get("config", {})
        if (materialized := config.get("materialized")) not in _TYPES:
            raise Refused(f"is materialized as {materialized}; {USE_DBT}")
        if not is_incremental(node):
            return {"type": _TYPES[materialized], "query": query.strip()}
        sql = template.versions_of(query) if template and template.guards else Versions(query, query)
        first, later = sql.first.strip(), sql.later.strip()
        fields = given(incremental=given(query=later != first and later))
        if config.get("incremental_strategy") == "microbatch":
            fields = parts.Microbatch(node, self.manifest).fields(sql)
        return (
            {"type": "INCREMENTAL", "query": first}
            | fields
            | settings.incremental_fields(config, self.manifest)
        )

    def test(self, key: str, node: Json) -> Json:
        query, config, dialect = _query(node).strip(), node.get("config", {}), self.manifest.dialect
        if config.get("limit") is not None:
            query = f"select * from (\n{query}\n) as limited limit {int(config['limit'])}"
        stored = config.get("store_failures_as") or (config.get("store_failures") and "table")
        if stored in ("table", "view"):
            table = self.targets[key]
            self.helpers[key] = [
                {"target": table, "sql": {"dialect": dialect, "type": stored.upper(), "query": query}}
            ]
            self.targets[key] = table | {"name": f"{table['name']}__test"}
            query = f"select * from {relation(table, dialect)}"
        warns = config.get("severity", "error").lower() == "warn"
        measure = config.get("fail_calc", "count(*)")
        threshold = config.get("warn_if" if warns else "error_if", "!= 0")
        if (measure, threshold) != ("count(*)", "!= 0"):
            counted = f"select {measure} as failures from (\n{query}\n) as found"
            query = f"select failures from (\n{counted}\n) as counted where failures {threshold}"
        return {"type": "ASSERTION", "query": query} | given(warnOnly=warns)

    def with_hooks(self, main: Json, node: Json) -> Json:
        header = node.get("config", {}).get("sql_header") or ""
        before = [*self.hooks(node, "pre-hook"), Versions(header, header)]
        first, later = _statements([it.first for it in before]), _statements([it.later for it in before])
        later += main.get("incremental", {}).get("preOperations", [])
        if later != first:
            main["incremental"] = main.get("incremental", {}) | {"preOperations": later}
        after = main.get("postOperations", []) + _statements(
            [it.first for it in self.hooks(node, "post-hook")]
        )
        return main | given(preOperations=first, postOperations=after)

    def hooks(self, node: Json, key: str) -> list[Versions]:
        """Render a node's hooks. Those outside dbt's transaction run first, or last."""
        written = node.get("config", {}).get(key) or []
        hooks = []
        for hook in sorted(written, key=lambda it: it.get("transaction", True) == (key == "pre-hook")):
            template = Template(hook["sql"], node, self.manifest)
            may_differ = key == "pre-hook" and is_incremental(node)
            if not (sql := template.rendered()) or (template.guards and not may_differ):
                raise Refused(f"its {key} uses Jinja other than this, ref() and source(); {USE_DBT}")
            hooks.append(sql)
        return hooks


def _target(node: Json, name: str) -> Json:
    return given(database=node.get("database"), schema=node.get("schema"), name=name)


def _is_ephemeral(node: Json) -> bool:
    return bool(node.get("config", {}).get("materialized") == "ephemeral")


def _compiled(node: Json) -> str:
    return node.get("compiled_code") or ""


def _query(node: Json) -> str:
    if not (query := _compiled(node)).strip():
        raise Refused("is not compiled; run `dbt compile` on the whole project")
    if _EMPTY_SAMPLE in query and _EMPTY_SAMPLE not in raw_code(node):
        raise Refused("was compiled with --empty, so it reads no rows; run `dbt compile` without that option")
    return query


def _statements(texts: list[str]) -> list[str]:
    return [text.strip() for text in texts if text.strip()]
