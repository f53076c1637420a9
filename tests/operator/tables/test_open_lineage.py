"""OpenLineage's events.

`OPENLINEAGE_SPEC` names the folder `spec` of its repository, which no package has.
"""

import json
import os
from pathlib import Path

import jsonschema
import pytest
from referencing import Registry, Resource

from tests.operator.tables.test_runs import model
from tests.support.waiting import dig, eventually


@pytest.fixture
def events(site, hook, operator):
    """Return the events of a run in which two actions succeed and one fails, by job and type."""

    def received():
        found = {(it["job"]["name"], it["eventType"]): it for it in hook.posts.get("/lineage", [])}
        return len(found) == 6 and found

    with operator.configured(openLineage={"url": f"http://127.0.0.1:{hook.server_port}/lineage"}):
        actions = model("s.a", "SELECT 1 AS n"), model("s.b", "SELECT n * 2 AS twice FROM s.a")
        site.run(*actions, model("s.c", "SELECT missing FROM s.b"), name="run", state="FAILED")
        return eventually(received, 60, lambda: str(hook.posts))


def test_each_action_has_a_start_and_an_end_with_its_tables_and_columns(events):
    endings = {"a": "COMPLETE", "b": "COMPLETE", "c": "FAIL"}
    assert set(events) == {(f"run.s.{it}", type_) for it in endings for type_ in ("START", endings[it])}
    ended = events["run.s.b", "COMPLETE"]
    assert ended["run"]["runId"] == events["run.s.b", "START"]["run"]["runId"]
    written = dig(events["run.s.a", "COMPLETE"], "outputs.0.facets.version.datasetVersion")
    assert dig(ended, "inputs.0.facets.version.datasetVersion") == written is not None
    assert dig(ended, "outputs.0.facets.schema.fields") == [{"name": "twice", "type": "INTEGER"}]
    source = dig(ended, "outputs.0.facets.columnLineage.fields.twice.inputFields.0")
    assert (source["name"], source["field"]) == ("s.a", "n")
    assert "missing" in dig(events["run.s.c", "FAIL"], "run.facets.errorMessage.message")


def _facets(node):
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _facets(child)
    if isinstance(node, dict) and "_schemaURL" in node:
        yield node


@pytest.mark.skipif("OPENLINEAGE_SPEC" not in os.environ, reason="OPENLINEAGE_SPEC does not name the schemas")
def test_the_events_and_their_facets_are_valid_by_the_published_schemas(events):
    folder = Path(os.environ["OPENLINEAGE_SPEC"])
    schemas = [
        json.loads(it.read_text()) for it in (folder / "OpenLineage.json", *folder.glob("facets/*.json"))
    ]
    registry = Registry().with_resources((it["$id"], Resource.from_contents(it)) for it in schemas)
    validator = jsonschema.Draft202012Validator
    for event in events.values():
        for part, url in ((event, event["schemaURL"]), *((it, it["_schemaURL"]) for it in _facets(event))):
            validator({"$ref": url}, registry=registry, format_checker=validator.FORMAT_CHECKER).validate(
                part
            )
