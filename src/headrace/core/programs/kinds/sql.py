"""Runs SQL, a data preparation, maintenance, a rollback or a probe on its connection's engine."""

import re
from collections.abc import Iterator

from headrace.api.base import Json
from headrace.api.problems import Problem, quote
from headrace.api.sql import DataPreparation, Incremental, Maintenance, Sql
from headrace.api.tables import Probe, Rollback
from headrace.core.programs import placeholders
from headrace.core.programs.kinds.base import Body, Kind, Surroundings
from headrace.core.programs.named_files import File, listed
from headrace.core.programs.resolve import Resolution
from headrace.core.programs.table_requests import table_request
from headrace.core.schedules import arguments
from headrace.pod.plan import Plan, Role

_PATH = re.compile(
    r"""(?:\s*+--.*+)*+\s*+['"]?"""
    r"""(?:(?:projects/|[a-z][a-z0-9+.-]*+://).++|(?:[\w.:~-]*+[/\\][^\n*]*|\S+)\.(?:sqlx?|hql|ya?ml)['";]*)\s*+""",
    re.IGNORECASE,
)
_CODE_FENCE = re.compile(r"\s*```\w*\s*\n")


class _EngineKind(Kind[Body]):
    def fill_plan(self, plan: Plan, resolution: Resolution) -> None:
        plan.kind = "table"
        add_request(plan, resolution)
        if run := resolution.invocation.spec.file:
            plan.context = {"inputFile": run.input_file}

    def repeated_in_plan(self, given: Json | None) -> Json | None:
        return self.body.to_json()

    def runs_on_workers(self, resolution: Resolution) -> bool:
        return not resolution.executor or resolution.wants_warm_spark


class SqlKind(_EngineKind[Sql]):
    def files(self) -> Iterator[File]:
        return listed("archiveUris", self.body.archive_uris, Role.ARCHIVE)

    def check(self, path: str, around: Surroundings) -> Iterator[Problem]:
        sql = self.body
        yield from placeholders.in_sql_body(path, sql.to_json(), sql.dialect, around.args, around.input)
        for prefix, part in ((path, sql), (f"{path}.incremental", sql.incremental or Incremental())):
            yield from _check_text(f"{prefix}.query", part.query)
            for name, statements in (("pre", part.pre_operations), ("post", part.post_operations)):
                for index, text in enumerate(statements or []):
                    yield from _check_text(f"{prefix}.{name}Operations[{index}]", text)


class PreparationKind(_EngineKind[DataPreparation]):
    def check(self, path: str, around: Surroundings) -> Iterator[Problem]:
        body = self.body
        yield from placeholders.in_sql_body(path, body.to_json(), "bigquery", around.args, around.input)
        yield from _check_text(f"{path}.contentsYaml", body.contents_yaml)
        if body.contents_sql:
            yield from _check_text(f"{path}.contentsSql.query", body.contents_sql.query)


class MaintenanceKind(_EngineKind[Maintenance]):
    def check(self, path: str, around: Surroundings) -> Iterator[Problem]:
        yield from placeholders.in_name(f"{path}.tables", self.body.tables)


class RollbackKind(_EngineKind[Rollback]):
    def check(self, path: str, around: Surroundings) -> Iterator[Problem]:
        yield from placeholders.in_name(path, self.body.to_json())


class ProbeKind(_EngineKind[Probe]):
    pass


def add_request(plan: Plan, resolution: Resolution) -> None:
    """Give the plan the request that a SQL engine or dbt takes, with the keys that mark its write."""
    spec = resolution.invocation.spec
    plan.variables = arguments.named(spec.args)
    plan.request = (table_request(resolution.action) or {}) | {
        "full_refresh": spec.invocation_config.fully_refresh_incremental_tables_enabled,
        "connection": resolution.action.connection,
        "run_key": resolution.run_key,
        "earlier_keys": resolution.earlier_keys,
    }
    plan.request |= {"tracking": resolution.tracking} if resolution.tracking else {}


def add_connection(plan: Plan, resolution: Resolution) -> None:
    """Give a program's plan its connection's name and the keys that mark its writes, if it has one."""
    if name := resolution.action.connection:
        plan.request = {
            "connection": name,
            "run_key": resolution.run_key,
            "earlier_keys": resolution.earlier_keys,
            "variables": arguments.named(resolution.invocation.spec.args),
            "is_split": bool(resolution.action.parallel),
        }
        plan.request |= {"tracking": resolution.tracking} if resolution.tracking else {}


def is_path(text: str) -> bool:
    """Return whether a field that takes SQL holds the path of a file instead."""
    return bool(_PATH.fullmatch(text))


def _check_text(field: str, text: str | None) -> Iterator[Problem]:
    if text and is_path(text):
        yield Problem(
            field, f"{quote(text.strip())} is a path, and this field takes the text itself; paste it here"
        )
    elif text and _CODE_FENCE.match(text):
        yield Problem(field, "starts with a Markdown code fence; remove it, and the last one")
