"""The JSON Schema takes what `headrace validate` takes, and finds a mistake in a field where it does."""

import json

import pytest
import yaml
from jsonschema import Draft7Validator

from headrace.core.manifests import check_manifest
from headrace.dev.schemas import SCHEMA_FILE, schema_text
from tests.support.gitops import EXAMPLE, built
from tests.support.manifests import REPOSITORY, action, invocation, pipeline, protocol, step, task

SCHEMA = json.loads(schema_text(""))


def mistakes(manifest):
    return [it.json_path for it in Draft7Validator(SCHEMA).iter_errors(manifest)]


def test_the_file_is_a_schema_of_the_draft_that_it_names():
    shipped = json.loads((REPOSITORY / SCHEMA_FILE).read_text())
    assert shipped["$schema"] == Draft7Validator.META_SCHEMA["$id"]
    Draft7Validator.check_schema(shipped)


def test_the_examples_pass_with_the_other_objects_among_them():
    files = (REPOSITORY / "examples").rglob("*.yaml")
    objects = [it for file in files for it in yaml.safe_load_all(file.read_text())]
    objects += built(EXAMPLE / "overlays/production")
    assert {it.get("kind") for it in objects} > {"LakeTask", "WorkflowInvocation", "Pipeline", "Protocol"}
    assert [path for it in objects for path in mistakes(it)] == []


@pytest.mark.parametrize(
    "manifest",
    [
        task(podTemplate={"resources": {"requests": {"cpu": 2, "memory": "1Gi"}}}),
        task(podTemplate={"affinity": {"nodeAffinity": {}}, "labels": {"example.com/team": "lab"}}),
        invocation(action(**{"if": False, "forEach": [1, {"a": None}]})),
        invocation() | {"metadata": {"generateName": "run-"}, "status": {"state": "RUNNING"}},
    ],
)
def test_free_form_fields_pass(manifest):
    assert mistakes(manifest) == check_manifest(manifest) == []


@pytest.mark.parametrize(
    ("manifest", "path"),
    [
        (task() | {"kind": "Laketask"}, "$.kind"),
        (task() | {"sepc": {}}, "$"),
        (task(trigger={"maxRetrys": 1}), "$.spec.triggerSpec"),
        (task(trigger={"overlap": "WAIT"}), "$.spec.triggerSpec.overlap"),
        (task(args={"day": 3}), "$.spec.executionSpec.args.day"),
        (task(podTemplate={"labels": {"no spaces": "a"}}), "$.spec.podTemplate.labels"),
        (
            task(podTemplate={"resources": {"limits": {"cpu": "2x"}}}),
            "$.spec.podTemplate.resources.limits.cpu",
        ),
        (invocation(action(timeout="soon")), "$.spec.actions[0].timeout"),
        (invocation({"container": {"command": ["true"]}}), "$.spec.actions[0]"),
        (pipeline(uri="s3://lake/in/", priority=11), "$.spec.priority"),
        (pipeline(uri="s3://lake/in/", steps=[step(dependsOn="a")]), "$.spec.protocol.steps[0].dependsOn"),
        (protocol(version="1.0"), "$.spec.version"),
    ],
)
def test_a_mistake_is_found_at_its_field(manifest, path):
    assert check_manifest(manifest)
    assert mistakes(manifest) == [path]
