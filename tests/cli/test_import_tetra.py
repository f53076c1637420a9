"""`headrace import tetra`, on definitions with the shapes that TetraScience gives them."""

import json

import pytest
import yaml
from click.testing import CliRunner

from headrace.cli.tetra_import import tetra

RULE = {"key": "category", "operator": "is", "value": "raw"}
TASK = {"namespace": "common", "slug": "plates", "version": "v2.0.0"}


def run(document, *options, expect=0):
    result = CliRunner().invoke(tetra, ["-", *options], json.dumps(document), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return yaml.safe_load(result.stdout), result.stderr


def pipeline(*rules, operator="AND", **fields):
    group = {"groupLevel": 2, "groupOperator": operator, "groups": list(rules or [RULE])}
    return {
        **{"id": "0b1c", "name": "Plates: RAW to IDS", "description": None, "triggerType": "custom"},
        "triggerCondition": {"groupOperator": "AND", "groupLevel": 1, "groups": [group]},
        **{"protocolSlug": "plates", "protocolVersion": "v1.2.0", "masterScriptSlug": "plates"},
        **{"status": None, "standby": 0, "retryBehavior": None, "priority": None, "maxSlotLimit": None},
        **fields,
    }


def protocol(**step):
    return {
        **{"protocolSchema": "v3", "slug": "plates", "version": "v1.2.0", "constants": {"limit": 3}},
        "config": {"api-key": {"label": "Key", "type": "secret", "required": True}},
        "steps": [
            {"id": "raw-to-ids", "task": TASK | {"function": "raw-to-ids"}},
            {"task": TASK | {"function": "push"}, **step},
        ],
    }


def test_a_pipeline_with_a_null_status_is_active():
    manifest, warnings = run(pipeline())
    assert (manifest["kind"], manifest["metadata"]) == ("Pipeline", {"name": "plates-raw-to-ids"})
    assert manifest["spec"] == {
        "displayName": "Plates: RAW to IDS",
        "triggerCondition": {"groupOperator": "AND", "groups": [{"groupOperator": "AND", "groups": [RULE]}]},
        **{"protocolSlug": "plates", "protocolVersion": "v1.2.0", "retryBehavior": "ALWAYS"},
    }
    assert [line.split(": ")[2] for line in warnings.splitlines()] == ["spec.sources"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"status": "disabled"}, {"disabled": True}),
        ({"status": "archived"}, {"disabled": True}),
        ({"retryBehavior": "oom_only"}, {"retryBehavior": "OOM_ONLY"}),
        ({"retryBehavior": "off"}, {"retryBehavior": "NEVER"}),
        ({"priority": "7", "task_script_timeout_mins": 9}, {"priority": 7, "taskScriptTimeoutMins": 9}),
        ({"protocolVersion": "v.1.0.3"}, {"protocolVersion": "v1.0.3"}),
    ],
)
def test_settings_carry_over(given, expected):
    assert run(pipeline(**given))[0]["spec"].items() >= expected.items()


def test_secrets_bad_addresses_and_unknown_fields_get_warnings():
    addresses = ["(hidden)", "lab@example.com, qa@example.com"]
    config = {
        "broker-password": {"ssm": "/prod/lab/org-secrets/broker", "secret": True},
        "verify": False,
        "notificationsConfig": {"sendOnSuccessful": True, "notificationEmailAddresses": addresses},
    }
    manifest, warnings = run(pipeline(pipelineConfig=config, colour="red"), "--name", "push")
    assert manifest["spec"]["pipelineConfig"] == {
        "broker-password": {"secretKeyRef": {"name": "push-secrets", "key": "broker-password"}},
        "verify": False,
    }
    assert manifest["spec"]["notificationsConfig"] == {
        **{"sendOnSuccessful": True, "sendOnFailed": False},
        "notificationEmailAddresses": ["lab@example.com", "qa@example.com"],
    }
    for text in (
        "create the Secret push-secrets with the key broker-password",
        '"(hidden)"',
        "colour: dropped",
    ):
        assert text in warnings


def test_other_spellings_and_lists_become_our_rules():
    manifest, _ = run(
        pipeline(
            {"key": "customMetadata.Site", "operator": "Starts With", "value": 4},
            {"key": "source_type", "operator": "in", "value": ["box", "api"]},
            operator="or",
        )
    )
    (group,) = manifest["spec"]["triggerCondition"]["groups"]
    assert (group["groupOperator"], [tuple(it.values()) for it in group["groups"]]) == (
        "OR",
        [("metadata.Site", "begins with", "4"), ("sourceType", "is", "box"), ("sourceType", "is", "api")],
    )


@pytest.mark.parametrize(("operator", "joined"), [("in", "OR"), ("not in", "AND")])
def test_a_list_alone_in_its_group_keeps_its_meaning(operator, joined):
    manifest, _ = run(pipeline(RULE | {"operator": operator, "value": ["RAW", "IDS"]}))
    assert manifest["spec"]["triggerCondition"]["groups"][0]["groupOperator"] == joined


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (pipeline(RULE | {"key": "idsType"}), 'groups[0].groups[0].key: "idsType" has no counterpart'),
        (pipeline(RULE | {"operator": "exceeds"}), '"exceeds" has no counterpart; use is, is not'),
        (pipeline(RULE, RULE | {"value": ["a", "b"]}), "give it a group of its own"),
        (pipeline({"groups": [RULE]}), "two levels deep"),
        (pipeline(priority=11), "spec.priority"),
        (pipeline(pipelineConfig=[1]), "pipelineConfig: expected an object"),
        (protocol(task=None), "steps[1].task: expected an object"),
        (protocol(id="raw-to-ids"), "two steps are called raw-to-ids"),
        (protocol(input={"a": "$( steps.parse.output )"}), "steps[1].input.a: there is no step parse"),
        (protocol(input={"a": "$( config.other )"}), "config has no other"),
        (protocol(input={"a": "$( upper(workflow.id) )"}), "the function upper has no counterpart"),
        (protocol(input={"a": "$( steps[workflow.id] )"}), "name the step with a literal"),
        ({"name": "x"}, "expected a pipeline"),
    ],
)
def test_what_would_change_its_meaning_is_refused(document, message):
    manifest, errors = run(document, expect=2)
    assert manifest is None
    assert message in errors


def test_a_v3_protocol_carries_over():
    step = {"if": False, "continueOnError": True, "options": {"memoryInMB": 2048, "timeoutInSec": "90"}}
    manifest, warnings = run(protocol(**step) | {"successWhen": True}, "--scripts", "gs://code/")
    assert manifest["metadata"] == {"name": "plates-v1-2-0"}
    assert manifest["spec"]["config"] == {
        "api-key": {"type": "secret", "required": True, "description": "Key"}
    }
    assert manifest["spec"]["steps"][1] == {
        **{"id": "step-2", "if": False, "continueOnError": True, "memory": "2048Mi", "timeout": "90s"},
        "script": {"uri": "gs://code/common/plates/v2.0.0.zip", "function": "main.push"},
    }
    assert warnings.count("is a guess") == 1
    assert "successWhen: dropped true" in warnings


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("config.api-key", "config['api-key']"),
        ('steps["raw-to-ids"].output.files[0]', "steps['raw-to-ids'].output.files[0]"),
        ("not(steps.raw-to-ids.isFailed)", "not(steps['raw-to-ids'].isFailed)"),
        ("steps[0].status === 'config.a-b'", "steps['raw-to-ids'].status == 'config.a-b'"),
        ("coalesce(undefined, constants.limit - 1.5)", "coalesce(null, constants.limit - 1.5)"),
    ],
)
def test_expressions_become_cel(theirs, ours):
    manifest, _ = run(protocol(input={"list": [f"$({theirs})"]}))
    assert manifest["spec"]["steps"][1]["input"] == {"list": [f"$( {ours} )"]}


def test_an_expression_that_will_not_work_gets_a_warning():
    _, warnings = run(protocol(input={"at": "$( workflow.startedAt )", "text": "run $( workflow.id )"}))
    assert "steps[1].input.at: workflow has no startedAt" in warnings
    assert "steps[1].input.text: stays plain text" in warnings


def test_an_input_that_is_no_object_becomes_one():
    manifest, _ = run(protocol(input="$(workflow.inputFile)"))
    assert manifest["spec"]["steps"][1]["input"]["fileKey"] == "$( workflow.inputFile.fileKey )"
    manifest, warnings = run(protocol(input=[1]))
    assert manifest["spec"]["steps"][1]["input"] == {"value": [1]}
    assert 'input["value"]' in warnings


def test_a_v2_protocol_passes_the_file_and_the_config_to_each_step():
    step = {
        "slug": "parse",
        "type": "generator",
        "script": TASK | {"memoryInMB": 1024},
        "functionSlug": "main",
    }
    config = [{"slug": "user-name", "name": "User", "type": "string", "required": False}]
    document = {
        "protocolSchema": "v2",
        "name": "Plates",
        "description": "",
        "steps": [step],
        "config": config,
    }
    manifest, warnings = run(document, "--protocol-version", "2.1.0")
    assert (manifest["spec"]["slug"], manifest["spec"]["version"]) == ("plates", "v2.1.0")
    assert manifest["spec"]["steps"] == [
        {
            "id": "parse",
            "script": {"uri": "s3://lake/task-scripts/common/plates/v2.0.0.zip", "function": "main.main"},
            "input": {"input_file": "$( workflow.inputFile )", "user-name": "$( config['user-name'] )"},
            "memory": "1024Mi",
        }
    ]
    assert "script.js: is not read" in warnings
    workflow = {"protocolSlug": "plates", "protocolVersion": "v2.1.0", "protocol": document, "tasks": []}
    assert run(workflow)[0] == manifest
