"""Runs one action in the cluster, as an invocation of its own."""

from __future__ import annotations

import secrets

from headrace.api.base import API_VERSION, Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, parse
from headrace.cli.options import BadInput


def invocation_of(namespace: str, kind: str, body: Json, account: str | None) -> Json:
    """Return a checked invocation whose action has this body. Fields that are None are left out."""
    name = f"{kind}-{secrets.token_hex(5)}"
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
        raise BadInput(f"{problem.field.rpartition('.')[2]}: {problem.message}") from None
    return manifest
