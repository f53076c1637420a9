"""The chart's alert rules and dashboard, evaluated by promtool, and the objects that carry them."""

import json
import re

import pytest
import yaml

from headrace.dev.shell import run
from headrace.dev.stack import CHART
from headrace.dev.tools import tool
from tests.support.manifests import REPOSITORY
from tests.support.prometheus import (
    ALERTS,
    DASHBOARD_FILE,
    RULES_FILE,
    alerts_in,
    dashboard_checks,
    evaluate,
    promtool,
    rising,
    scenario,
    steady,
)


def lately(minutes, before, after):
    """A gauge that changed some minutes before the end."""
    return f"{before}+0x{89 - minutes} {after}+0x{minutes}"


def rising_lately(minutes, step):
    return f"0+0x{89 - minutes} 0+{step}x{minutes}"


def histogram(name, seconds, labels="", values=None):
    """All its observations take this long."""
    bounds = ("0.1", "1", "5", "60", "120", "600", "+Inf")
    return {
        f'headrace_{name}_bucket{{le="{bound}"{labels}}}': (values or rising(10))
        if seconds <= float(bound)
        else steady(0)
        for bound in bounds
    }


LEADER, STANDBY = 'headrace_leader{instance="a"}', 'headrace_leader{instance="b"}'
UP, STANDBY_UP = 'up{instance="a"}', 'up{instance="b"}'
STORE = "headrace_store_errors_total{}"
ERRORS = 'headrace_reconcile_errors_total{queue="LakeTask"}'
DEPTH = 'headrace_queue_depth{queue="LakeTask"}'
STALLED = 'headrace_stalled{kind="Pipeline"}'
SUCCEEDED = 'headrace_invocations_finished_total{state="SUCCEEDED", trigger="FILE"}'
FAILED = 'headrace_invocations_finished_total{state="FAILED", trigger="FILE"}'
BACKLOG = "headrace_pipeline_backlog{}"
WAITING = 'headrace_concurrency_pool_slots{pool="db", use="waiting"}'
SKIPPED = "headrace_skipped_slots_total{}"
LATE, OVERDUE = 'headrace_alerts_total{kind="Late"}', 'headrace_alerts_total{kind="Overdue"}'


def calls(code):
    return f'headrace_api_requests_total{{verb="GET", resource="pods", code="{code}"}}'


def attempts(outcome):
    return f'headrace_attempts_finished_total{{outcome="{outcome}"}}'


def api_seconds(seconds):
    return histogram("api_request_seconds", seconds, ', verb="GET"')


HEALTHY = {
    **dict.fromkeys((UP, STANDBY_UP, LEADER), steady(1)),
    **dict.fromkeys((STANDBY, STORE, ERRORS, DEPTH, STALLED, BACKLOG, WAITING, FAILED), steady(0)),
    **dict.fromkeys((SKIPPED, LATE, OVERDUE), steady(0)),
    **dict.fromkeys((SUCCEEDED, attempts("Succeeded"), 'process_cpu_seconds_total{instance="a"}'), rising(1)),
    calls(200): rising(100),
    'headrace_concurrency_pool_slots{pool="db", use="held"}': steady(4),
    'headrace_objects{kind="WorkflowInvocation", state="RUNNING"}': steady(3),
    'process_resident_memory_bytes{instance="a"}': steady(10**8),
    **api_seconds(0.05),
    **histogram("reconcile_seconds", 0.05, ', queue="LakeTask"'),
    **histogram("schedule_lag_seconds", 0.5),
    **histogram("start_latency_seconds", 3),
}


def rare_event(counter):
    """It fires for one event, also if that came before the first scrape, but not for an old one."""
    old, after_a_gap = steady(3), "3+0x60 _x20 3+0x9"
    return [{counter: lately(5, 3, 4)}, {counter: "_x88 1 1 1"}], [{counter: it} for it in (old, after_a_gap)]


# Alert: changes to the healthy series that fire it and no other, and near misses that fire none.
CASES = {
    "HeadraceDown": (
        [{UP: lately(6, 1, 0), STANDBY_UP: lately(6, 1, 0)}, dict.fromkeys(HEALTHY, "_")],
        [{UP: lately(2, 1, 0), STANDBY_UP: lately(2, 1, 0)}],
    ),
    "HeadraceReplicaDown": ([{STANDBY_UP: lately(16, 1, 0)}], [{STANDBY_UP: lately(10, 1, 0)}]),
    "HeadraceNoLeader": (
        [{LEADER: lately(6, 1, 0)}],
        [{LEADER: lately(30, 1, 0), STANDBY: lately(28, 0, 1)}, {LEADER: lately(2, 1, 0)}],
    ),
    "HeadraceSeveralLeaders": ([{STANDBY: lately(6, 0, 1)}], [{STANDBY: lately(1, 0, 1)}]),
    "HeadraceStoreErrors": ([{STORE: rising_lately(12, 1)}], [{STORE: lately(3, 0, 50)}]),
    "HeadraceApiErrors": (
        [{calls(code): rising(10)} for code in (0, 401, 429, 503)],
        [{calls(503): rising(2)}, {calls(404): rising(50), calls(409): rising(50)}],
    ),
    "HeadraceApiSlow": ([api_seconds(3)], [api_seconds(0.9)]),
    "HeadraceReconcileErrors": ([{ERRORS: rising(1.6)}], [{ERRORS: rising(0.5)}, {ERRORS: lately(4, 0, 90)}]),
    "HeadraceQueueBacklog": (
        [{DEPTH: lately(16, 0, 150)}],
        [{DEPTH: lately(5, 0, 5000)}, {DEPTH: steady(50)}],
    ),
    "HeadraceStalled": ([{STALLED: lately(16, 0, 1)}], [{STALLED: lately(5, 0, 9)}]),
    "HeadraceScheduleLag": (
        [histogram("schedule_lag_seconds", 100)],
        [histogram("schedule_lag_seconds", 50), histogram("schedule_lag_seconds", 500, "", lately(25, 0, 1))],
    ),
    "HeadraceSlowStarts": (
        [histogram("start_latency_seconds", 300)],
        [
            histogram("start_latency_seconds", 100),
            histogram("start_latency_seconds", 500, "", lately(25, 0, 1)),
        ],
    ),
    "HeadraceRunsFailing": (
        [{FAILED: rising(0.5)}],
        [{FAILED: rising(0.2)}, {FAILED: lately(20, 0, 2), SUCCEEDED: steady(0)}],
    ),
    "HeadraceAttemptsLost": (
        [{attempts(outcome): rising(0.2)} for outcome in ("NotStarted", "Disrupted", "OutOfMemory")],
        [{attempts("Disrupted"): rising(0.1)}, {attempts("Failed"): rising(5)}],
    ),
    "HeadracePipelineBacklog": (
        [{BACKLOG: rising(5)}, {BACKLOG: steady(500)}],
        [{BACKLOG: "9000-10x90"}, {BACKLOG: steady(50)}, {BACKLOG: lately(10, 0, 9000)}],
    ),
    "HeadraceConcurrencyPoolFull": ([{WAITING: lately(61, 0, 2)}], [{WAITING: lately(40, 0, 20)}]),
    "HeadraceTableStale": (
        [{'headrace_watched_tables{state="stale"}': lately(1, 0, 1)}],
        [{'headrace_watched_tables{state="fresh"}': steady(9)}],
    ),
    "HeadracePartitionsFailed": (
        [{'headrace_partitions{state="failed"}': lately(62, 0, 1)}],
        [{'headrace_partitions{state="failed"}': lately(30, 0, 9)}],
    ),
    "HeadraceRunOverdue": rare_event(OVERDUE),
    "HeadraceRunLate": rare_event(LATE),
    "HeadraceSlotsSkipped": rare_event(SKIPPED),
}


@pytest.mark.parametrize("alert", ALERTS)
def test_an_alert_fires_alone_for_its_trouble_and_not_for_a_near_miss(alert, tmp_path):
    troubles, near_misses = CASES[alert]
    shown = re.findall(r"\$labels\.(\w+)", ALERTS[alert]["annotations"]["summary"])
    firing = 'count by (alertname, job) (ALERTS{alertstate="firing"%s})'
    labelled = firing % "".join(f', {label}!=""' for label in shown)
    only = [f'{{alertname="{alert}", job="headrace"}}']
    scenarios = [
        *(
            scenario(f"trouble {n}", HEALTHY | it, (firing % "", only), (labelled, only))
            for n, it in enumerate(troubles)
        ),
        *(scenario(f"near miss {n}", HEALTHY | it, (firing % "", [])) for n, it in enumerate(near_misses)),
    ]
    evaluate(tmp_path, scenarios, RULES_FILE)


def test_no_alert_is_even_pending_while_all_is_well(tmp_path):
    evaluate(tmp_path, [scenario("healthy", HEALTHY, ("max_over_time(ALERTS[2h])", []))], RULES_FILE)


def test_each_dashboard_query_gives_series_with_the_labels_of_its_legend(tmp_path):
    evaluate(tmp_path, [scenario("dashboard", HEALTHY, *dashboard_checks())])


def test_each_alert_has_its_row_and_its_entry_in_the_docs():
    runbook, page = ((REPOSITORY / f"docs/{name}.md").read_text() for name in ("runbook", "monitoring"))
    assert re.findall(r"^### (Headrace\w+)$", runbook, re.MULTILINE) == list(ALERTS)
    assert re.findall(r"^\| \[(\w+)\]\(runbook.md#(\w+)\) \| (\w+)", page, re.MULTILINE) == [
        (name, name.lower(), rule["labels"]["severity"]) for name, rule in ALERTS.items()
    ]


def rendered(**values):
    options = ("--namespace=ops", "--kube-version=1.34.0", "--set=crds.install=false", "-f-")
    text = run(tool("helm"), "template", "lake", CHART, *options, stdin=json.dumps(values))
    return {it["kind"]: it for it in yaml.safe_load_all(text) if it}


@pytest.mark.parametrize(
    ("switch", "kind"),
    [("podMonitor", "PodMonitor"), ("rules", "PrometheusRule"), ("dashboard", "ConfigMap")],
)
def test_each_switch_adds_its_object_with_the_extra_labels(switch, kind):
    objects = rendered(monitoring={switch: True, "labels": {"release": "1"}})
    assert objects.keys() - rendered().keys() == {kind}
    labels = objects[kind]["metadata"]["labels"]
    assert (labels["release"], labels["app.kubernetes.io/instance"]) == ("1", "lake")


def test_the_rules_select_the_job_that_the_pod_monitor_gives_the_operators_pods(tmp_path):
    objects = rendered(monitoring={"podMonitor": True, "rules": True})
    monitor, pod = objects["PodMonitor"]["spec"], objects["Deployment"]["spec"]["template"]
    (endpoint,) = monitor["podMetricsEndpoints"]
    assert monitor["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert endpoint["port"] in [port["name"] for port in pod["spec"]["containers"][0]["ports"]]
    assert endpoint["tlsConfig"]["ca"]["secret"]["name"] == objects["Secret"]["metadata"]["name"]
    rules = objects["PrometheusRule"]["spec"]
    selectors = re.findall(r"\b(?:up|headrace_\w+)\b({[^,}]*)?", str(rules))
    assert set(selectors) == {'{job="ops/lake-headrace"'}
    assert endpoint["relabelings"][0]["replacement"] == "ops/lake-headrace"
    assert alerts_in(rules).keys() == ALERTS.keys()
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    promtool("check", "rules", tmp_path / "rules.json")


def test_with_tls_the_pod_monitor_checks_the_services_name():
    objects = rendered(monitoring={"podMonitor": True}, server={"tlsSecret": "tls"})
    (endpoint,) = objects["PodMonitor"]["spec"]["podMetricsEndpoints"]
    assert endpoint["scheme"] == "https"
    assert endpoint["tlsConfig"] == {
        "serverName": f"{objects['Service']['metadata']['name']}.ops.svc",
        "ca": {"secret": {"name": "tls", "key": "ca.crt"}},
    }


def test_the_dashboard_reaches_its_config_map_whole():
    config_map = rendered(monitoring={"dashboard": True})["ConfigMap"]
    assert config_map["metadata"]["labels"]["grafana_dashboard"] == "1"
    assert config_map["data"] == {"headrace.json": DASHBOARD_FILE.read_text()}
