"""Small manifests, as users write them."""

from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
NOTHING = {"command": ["true"]}


def _with_program(fields):
    return (
        fields
        if fields.keys()
        & {
            "spark",
            "notebook",
            "container",
            "script",
            "sql",
            "dataPreparation",
            "dbt",
            "maintenance",
            "rollback",
            "probe",
            "workflow",
        }
        else fields | {"container": NOTHING}
    )


def task(name="job", *, trigger=None, args=None, execution=None, metadata=None, **spec):
    trigger = trigger or {}
    type_ = "RECURRING" if "schedule" in trigger else "ON_CHANGE" if "tables" in trigger else "ON_DEMAND"
    spec["triggerSpec"] = {"type": type_, **trigger}
    if args or execution:
        spec["executionSpec"] = {"args": args or {}, **(execution or {})}
    head = {"apiVersion": "headrace.dev/v1", "kind": "LakeTask"}
    return head | {"metadata": {"name": name, **(metadata or {})}, "spec": _with_program(spec)}


def action(name="step", **fields):
    return {"target": {"name": name}, **_with_program(fields)}


def table(dotted, *needs, **fields):
    """An action with a dotted target and its dependencies."""
    target = dict(zip(("name", "schema", "database"), reversed(dotted.split(".")), strict=False))
    return _with_program(fields) | {"target": target, "dependsOn": list(needs)}


def invocation(*actions, name="run", metadata=None, **spec):
    head = {"apiVersion": "headrace.dev/v1", "kind": "WorkflowInvocation"}
    if not spec.keys() & {"actions", "graphUri"}:
        spec["actions"] = list(actions) or [action()]
    return head | {"metadata": {"name": name, **(metadata or {})}, "spec": spec}


def config_map(name, data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def python(code):
    return {"command": ["python3", "-c", code]}


def notebook(*cells):
    code = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": []}
    listed = [code | {"id": f"cell{index}", "source": source} for index, source in enumerate(cells)]
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": listed}


def step(id="step", **fields):
    return {"id": id, **_with_program(fields)}


def condition(*groups, join="AND", inner="OR"):
    """Each group is a list of (key, operator) or (key, operator, value)."""
    rules = [
        [dict(zip(("key", "operator", "value"), rule, strict=False)) for rule in group] for group in groups
    ]
    return {"groupOperator": join, "groups": [{"groupOperator": inner, "groups": it} for it in rules]}


def pipeline(name="plates", *, uri=None, when=None, steps=None, **spec):
    spec |= {"sources": [{"id": "lab", "uri": uri, "pollInterval": "1s"}]} if uri else {}
    spec |= {"triggerCondition": condition([when])} if when else {}
    if "protocolSlug" not in spec:
        spec["protocol"] = {"steps": steps or [step()], **spec.get("protocol", {})}
    return {"apiVersion": "headrace.dev/v1", "kind": "Pipeline", "metadata": {"name": name}, "spec": spec}


def protocol(name="parse", version="v1.0.0", *, steps=None, **spec):
    spec |= {"version": version, "steps": steps or [step()]}
    return {"apiVersion": "headrace.dev/v1", "kind": "Protocol", "metadata": {"name": name}, "spec": spec}
