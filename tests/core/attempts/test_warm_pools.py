"""Which actions share a pool or a Spark application under `keepWarm`."""

from datetime import UTC, datetime

import pytest

from headrace.api.invocation import Cause, Trigger, WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.settings import Settings
from headrace.api.task import LakeTask
from headrace.core.attempts import placement
from headrace.core.programs.resolve import resolve
from headrace.core.tables import definitions
from headrace.core.tasks.new_runs import invocation_for, workflow_of
from headrace.kube import pools
from tests.support.driving import SETTINGS
from tests.support.manifests import task

PROGRAM = {"pythonScriptFile": "s3://lake/main.py"}
OPERATOR = Settings.model_construct(server_url="https://server", server_authority=None)


def owner(uid="a", **spec):
    spec = {"keepWarm": "5m", "args": {"day": "${job_date}"}} | spec
    return parse(LakeTask, task(metadata={"uid": uid}, **spec))


def resolved(of, day=1, position=0):
    cause = Cause(trigger=Trigger.RUN_REQUEST, time=datetime(2030, 1, day, tzinfo=UTC), request_id=str(day))
    run = parse(WorkflowInvocation, invocation_for(of, cause))
    return resolve(run, run.spec.actions[position], SETTINGS)


def pool(resolution):
    return pools.pool_for(resolution, OPERATOR, revision=placement.revision(resolution.invocation.spec))


def test_the_runs_of_a_task_share_a_pool_that_the_task_owns_and_no_other_task_does():
    mine = owner(spark=PROGRAM, podTemplate={"labels": {"team": "a"}}, trigger={"maxRetries": 2})
    first, second = (resolved(mine, day) for day in (1, 2))
    assert pool(first) == pool(second)
    assert [it["uid"] for it in pool(first).job["metadata"]["ownerReferences"]] == ["a"]
    assert placement.revision(workflow_of(mine)) == placement.revision(first.invocation.spec)
    assert pool(resolved(owner("b", spark=PROGRAM))).name != pool(resolved(owner(spark=PROGRAM))).name


@pytest.mark.parametrize(
    ("other", "shares"),
    [
        ({"spark": {"sqlScript": "SELECT 1"}}, True),
        ({"notebook": {"notebook": "s3://lake/a.ipynb"}}, True),
        ({"spark": PROGRAM | {"fileUris": ["s3://lake/a.txt"]}, "timeout": "1m"}, True),
        ({"spark": PROGRAM, "serviceAccount": "other"}, False),
        ({"spark": PROGRAM | {"connection": "other"}}, False),
        ({"spark": PROGRAM | {"executor": {"env": [{"name": "A", "value": "b"}]}}}, False),
        ({"spark": PROGRAM, "infrastructureSpec": {"batch": {"executorsCount": 3}}}, False),
        ({"spark": PROGRAM, "infrastructureSpec": {"vpcNetwork": {"networkTags": ["db"]}}}, False),
        (
            {"spark": PROGRAM, "infrastructureSpec": {"containerImage": {"properties": {"spark.a": "b"}}}},
            False,
        ),
        ({"spark": PROGRAM, "infrastructureSpec": {"containerImage": {"javaJars": ["s3://l/a.jar"]}}}, False),
    ],
)
def test_actions_share_an_application_only_with_one_account_connection_and_infrastructure(other, shares):
    actions = [{"target": {"name": "a"}, "spark": PROGRAM}, {"target": {"name": "b"}, **other}]
    graph = owner(workflow={"actions": actions})
    assert (pool(resolved(graph)).name == pool(resolved(graph, position=1)).name) == shares


@pytest.mark.parametrize(
    ("spec", "fits"),
    [
        ({"spark": PROGRAM}, True),
        ({"spark": PROGRAM, "keepWarm": None}, False),
        ({"spark": PROGRAM | {"warm": False}}, False),
        ({"notebook": {"notebook": "s3://lake/a.ipynb", "warm": False}}, False),
        ({"spark": {"mainJarFileUri": "s3://lake/a.jar"}}, False),
        ({"spark": {"mainClass": "A"}}, False),
        (
            {
                "spark": PROGRAM
                | {"infrastructureSpec": {"containerImage": {"javaJars": ["configmap://a/b"]}}}
            },
            False,
        ),
    ],
)
def test_what_gets_an_application_of_its_own(spec, fits):
    assert placement.fits_a_pool(resolved(owner(**spec))) == fits


def test_keeping_warm_makes_no_partition_outdated():
    cold, warm = owner(spark=PROGRAM, keepWarm=None), owner(spark=PROGRAM | {"warm": True})
    assert definitions.of_task(workflow_of(cold), []) == definitions.of_task(workflow_of(warm), [])
