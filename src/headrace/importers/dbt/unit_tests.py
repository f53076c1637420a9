"""Turns a dbt unit test into one of a model's `tests`."""

import re

from headrace.api.base import Json
from headrace.importers.dbt.manifest import Manifest, needs_of
from headrace.importers.graph import given
from headrace.sql.model import Refused

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,14})?")


def converted(test: Json, manifest: Manifest) -> tuple[str, Json]:
    """Return the key of the test's model, and the test. Raises Refused."""
    key, overrides = needs_of(test)[0], given(**test.get("overrides") or {})
    macros = dict(overrides.pop("macros", {}))
    is_later = macros.pop("is_incremental", False)
    if overrides or macros:
        raise Refused("it overrides a macro or a variable, which the import has already rendered")
    model, tables = manifest.nodes[key], {}
    for it in test["given"]:
        if it["input"].strip() != "this" or is_later:
            tables[_table(it["input"], model, manifest)] = _rows(it)
    return key, {"name": test["name"], "given": tables, "expect": _rows(test["expect"])}


def _table(written: str, model: Json, manifest: Manifest) -> str:
    names, is_source = re.findall(r"""['"]([^'"]+)['"]""", written), written.strip().startswith("source")
    known = manifest.sources if is_source else manifest.nodes
    fitting = (
        it
        for key in needs_of(model)
        if (it := known.get(key))
        and names in ([it["name"]], [it.get("source_name", it["package_name"]), it["name"]])
    )
    found = model if written.strip() == "this" else next(fitting, None)
    if not found or found.get("config", {}).get("materialized") == "ephemeral":
        raise Refused(f"it gives rows to {written}, which is no table that the model reads")
    return f"{found['schema']}.{found.get('identifier') or found.get('alias') or found['name']}"


def _rows(fixture: Json) -> object:
    rows = fixture.get("rows") or []
    if fixture.get("format") != "csv" or isinstance(rows, str):
        return rows
    return [{key: _typed(it) for key, it in row.items()} for row in rows]


def _typed(text: str | None) -> object:
    """A CSV's cells are text, and the type of a column that is not known comes from its values."""
    if text and _NUMBER.fullmatch(text) and len(text) < 16 and not (("." in text) and text.endswith("0")):
        return float(text) if "." in text else int(text)
    return text or None
