"""Holds one module for each kind of action, and finds the kind of a given action."""

from typing import Any

from headrace.api.runnable import Runnable
from headrace.core.programs.kinds import container, dbt, notebook, script, spark, sql
from headrace.core.programs.kinds.base import Kind

# Each key is the field of an action that chooses the kind.
KINDS: dict[str, type[Kind[Any]]] = {
    "spark": spark.SparkKind,
    "notebook": notebook.NotebookKind,
    "container": container.ContainerKind,
    "script": script.ScriptKind,
    "sql": sql.SqlKind,
    "dataPreparation": sql.PreparationKind,
    "dbt": dbt.DbtKind,
    "maintenance": sql.MaintenanceKind,
    "rollback": sql.RollbackKind,
    "probe": sql.ProbeKind,
}


def kind_of(runnable: Runnable) -> Kind[Any]:
    return KINDS[runnable.kind](runnable.body)
