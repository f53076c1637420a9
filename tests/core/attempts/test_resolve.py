"""Defaults, caps and Spark properties, as they end up in an attempt's objects."""

import json

import pytest

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.settings import RunSettings
from headrace.core.programs import spark
from headrace.core.programs.resolve import resolve
from headrace.core.schedules import arguments
from headrace.kube.jobs import attempt_objects
from tests.support.manifests import action, invocation
from tests.support.waiting import dig


def resolved(manifest, **settings):
    run = parse(WorkflowInvocation, manifest)
    chart = parse(RunSettings, {"runnerImage": "runner", "sparkImage": "spark", **settings})
    return resolve(run, run.spec.actions[0], chart)


def spark_plan(infrastructure=None, settings=None, **fields):
    program = {"sqlScript": "SELECT 1", "infrastructureSpec": infrastructure, **fields}
    objects = attempt_objects(resolved(invocation(action(spark=program)), **settings or {}), "job")
    return json.loads(objects.plan["data"]["plan.json"]), objects.job["spec"]["template"]


@pytest.mark.parametrize(
    ("batch", "cap", "expected"),
    [
        (None, 1000, ("2", "true", "1000")),
        ({"executorsCount": 3, "maxExecutorsCount": 3}, 1000, ("3", "false", None)),
        ({"executorsCount": 3, "maxExecutorsCount": 9}, 5, ("3", "true", "5")),
        ({"executorsCount": 9}, 5, ("5", "false", None)),
    ],
)
def test_executor_counts(batch, cap, expected):
    plan, _ = spark_plan({"batch": batch}, {"caps": {"maxExecutors": cap}})
    names = ("executor.instances", "dynamicAllocation.enabled", "dynamicAllocation.maxExecutors")
    assert tuple(plan["properties"].get(f"spark.{name}") for name in names) == expected


def test_properties_take_their_prefixes_and_override_the_charts():
    own = {f"{prefix}:{prefix}.x": "1" for prefix in ("core", "hdfs", "hive", "mapred", "yarn")}
    own |= {"spark:spark.a": "own", "spark.executor.instances": "99"}
    chart = {"defaults": {"spark": {"properties": {"spark.a": "chart", "spark.b": "chart"}}}}
    plan, _ = spark_plan({"containerImage": {"properties": own}}, chart | {"caps": {"maxExecutors": 7}})
    expected = {f"spark.hadoop.{prefix}.x": "1" for prefix in ("core", "hdfs", "hive", "mapred", "yarn")}
    expected |= {"spark.a": "own", "spark.b": "chart", "spark.executor.instances": "7"}
    assert expected.items() <= plan["properties"].items()


def test_driver_and_executors_have_their_own_size_and_place_and_share_the_network():
    plan, driver = spark_plan(
        {"vpcNetwork": {"networkTags": ["db"], "subNetwork": "fast"}},
        driver={"resources": {"limits": {"memory": "1000Mi"}}},
        executor={
            "resources": {"requests": {"cpu": "1500m", "memory": "2000Mi"}},
            "nodeSelector": {"spot": "y"},
        },
    )
    names = ("driver.memory", "executor.memory", "executor.memoryOverhead", "executor.cores")
    assert [plan["properties"][f"spark.{name}"] for name in names] == ["700m", "1400m", "600m", "2"]
    assert [dig(pod, "spec.nodeSelector") for pod in (driver, plan["executor_pod"])] == [None, {"spot": "y"}]
    for pod in (driver, plan["executor_pod"]):
        assert pod["metadata"]["labels"]["net.headrace.dev/db"] == "true"
        assert pod["metadata"]["annotations"]["k8s.v1.cni.cncf.io/networks"] == "fast"


def test_the_history_link_names_the_application():
    chart = {"spark": {"eventLogDir": "s3://b/logs", "historyServerUrl": "https://history.example.com/"}}
    resolution = resolved(invocation(action(spark={"sqlScript": "x"})), defaults=chart)
    assert spark.history_url(resolution, "spark-job-1") == "https://history.example.com/history/spark-job-1"


def test_pod_templates_layer_from_the_chart_to_the_action():
    def env(**values):
        return [{"name": name, "value": value} for name, value in values.items()]

    chart = {"env": env(A="chart", B="chart"), "resources": {"requests": {"cpu": "1", "memory": "1Gi"}}}
    own = {"env": env(C="action"), "resources": {"limits": {"memory": "64Mi"}}}
    manifest = invocation(action(podTemplate=own, timeout="9d"), podTemplate={"env": env(B="run", C="run")})
    resolution = resolved(manifest, defaults={"podTemplate": chart}, caps={"maxTimeout": "1d"})
    assert resolution.pod.to_json() == {
        "env": env(A="chart", B="run", C="action"),
        "resources": {"requests": {"cpu": "1"}, "limits": {"memory": "64Mi"}},
    }
    assert resolution.summary.timeout == "1d"


def test_positional_arguments_are_trimmed_and_come_last():
    args = {"TASK_ARGS": " x ,, y z,", "b": "", "a": "1,2"}
    assert arguments.command_line(args) == ["--a=1,2", "--b=", "x", "y z"]
    assert arguments.environment(args) == {"TASK_ARGS": " x ,, y z,", "TASK_a": "1,2", "TASK_b": ""}
