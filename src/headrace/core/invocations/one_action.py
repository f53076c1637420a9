"""Builds the invocation that runs one action for a person: a query, a rollback or a probe."""

import secrets

from headrace.api.base import API_VERSION, Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, Problem, parse
from headrace.core.names import one_action_name


def invocation_of(namespace: str, kind: str, body: Json, account: str | None, request_id: str = "") -> Json:
    """Return an invocation whose action has this body, or raise Invalid. Fields that are None are left out.

    The same `request_id` gives the same name, so a request that is repeated runs once.
    """
    name = one_action_name(kind, request_id or secrets.token_hex())
    action = {
        "target": {"name": name},
        kind: {key: value for key, value in body.items() if value is not None},
    }
    manifest = {
        "apiVersion": API_VERSION,
        "kind": "WorkflowInvocation",
        "metadata": {"namespace": namespace, "name": name},
        "spec": {"actions": [action]} | ({"serviceAccount": account} if account else {}),
    }
    try:
        parse(WorkflowInvocation, manifest)
    except Invalid as error:
        problem = error.problems[0]
        raise Invalid([Problem(problem.field.rpartition(".")[2], problem.message)]) from None
    return manifest


def query_body(query: str, limit: int, connection: str | None, dialect: str | None) -> Json:
    """Return the body of a `sql` action that prints a query's first rows."""
    return {"type": "QUERY", "query": query, "maxRows": limit, "connection": connection, "dialect": dialect}


def rollback_body(table: str, version: str, connection: str) -> Json:
    return {"table": table, "to": version, "connection": connection}


def whole_table(name: str) -> str:
    """Return a query for all of `schema.name`, in DuckDB's dialect."""
    schema, _, table = name.replace('"', '""').rpartition(".")
    return f'SELECT * FROM "{schema}"."{table}"'
