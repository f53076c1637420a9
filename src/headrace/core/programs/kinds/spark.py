"""Runs a Spark application: a jar, a class, a Python file or a script of Spark SQL."""

import re
from collections.abc import Iterator, Mapping

from headrace.api.actions import Spark
from headrace.api.base import Json
from headrace.api.problems import Problem, quote
from headrace.api.scalars import EXPECTED, STORAGE_URI
from headrace.core.programs import placeholders, spark
from headrace.core.programs.kinds.base import MAX_INLINE_BYTES, Kind, Surroundings
from headrace.core.programs.kinds.sql import add_connection, is_path
from headrace.core.programs.named_files import File
from headrace.core.programs.resolve import Resolution
from headrace.core.schedules import arguments
from headrace.pod.plan import SQL_FILE, Plan, Role, Source

_SQL_FORMATS = ("csv", "json", "parquet", "orc")


class SparkKind(Kind[Spark]):
    args_in_variables = False

    @property
    def _is_sql(self) -> bool:
        return bool(self.body.sql_script or self.body.sql_script_file)

    def fill_plan(self, plan: Plan, resolution: Resolution) -> None:
        body, args = self.body, resolution.invocation.spec.args
        add_connection(plan, resolution)
        if self._is_sql:
            plan.kind, plan.output_uri = "sql", arguments.option(args, "output_location")
            plan.context = {"owner": spark.output_owner(resolution)}
            given = {key: arguments.as_text(value) for key, value in (resolution.input or {}).items()}
            plan.variables = arguments.named(args) | given
            plan.output_format = (arguments.option(args, "output_format") or "csv").lower()
        else:
            plan.kind = "class" if body.main_class else "python" if body.python_script_file else "jar"
            plan.main_class, plan.argv = body.main_class, arguments.command_line(args)

    def files(self) -> Iterator[File]:
        for field, uri in (
            ("mainJarFileUri", self.body.main_jar_file_uri),
            ("pythonScriptFile", self.body.python_script_file),
            ("sqlScriptFile", self.body.sql_script_file),
        ):
            if uri:
                yield File(field, Source(uri, Role.MAIN))
        yield from super().files()

    def inline_files(self) -> dict[str, str]:
        return {SQL_FILE: self.body.sql_script} if self.body.sql_script else {}

    def repeated_in_plan(self, given: Json | None) -> Json | None:
        return given if self._is_sql else None

    def runs_on_workers(self, resolution: Resolution) -> bool:
        return resolution.wants_warm_spark and not (self.body.main_jar_file_uri or self.body.main_class)

    def check(self, path: str, around: Surroundings) -> Iterator[Problem]:
        file, script, main_class = self.body.python_script_file, self.body.sql_script, self.body.main_class
        if file and not Source(file, Role.MAIN).name.endswith(".py"):
            yield Problem(f"{path}.pythonScriptFile", f"{quote(file)} must be a .py file")
        if script:
            field = f"{path}.sqlScript"
            yield from placeholders.in_spark_sql(field, script, around.names)
            if len(script.encode()) > MAX_INLINE_BYTES:
                yield Problem(field, f"is over {MAX_INLINE_BYTES:,} bytes; use sqlScriptFile")
            if is_path(script):
                yield Problem(field, "holds a path, not SQL; put the script's URI in sqlScriptFile")
        if main_class and not re.fullmatch(r"[\w$]+(\.[\w$]+)*", main_class):
            message = f"{quote(main_class)} is not a class name such as com.example.Main"
            yield Problem(f"{path}.mainClass", message)

    def check_args(self, field: str, args: Mapping[str, str]) -> Iterator[Problem]:
        if not self._is_sql:
            return
        yield from check_output_location(field, args)
        format_ = arguments.option(args, "output_format")
        if format_ is not None and format_.lower() not in _SQL_FORMATS:
            yield Problem(field, f"unknown --output_format {quote(format_)}; use {', '.join(_SQL_FORMATS)}")


def check_output_location(field: str, args: Mapping[str, str]) -> Iterator[Problem]:
    location = arguments.option(args, "output_location")
    if location is not None and not re.match(STORAGE_URI, location):
        yield Problem(field, f"--output_location {quote(location)} is not {EXPECTED[STORAGE_URI]}")
