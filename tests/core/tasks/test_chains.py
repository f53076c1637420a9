"""Which keys mark a write along a chain of retries."""

import asyncio

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.progress import ActionState, ActionStatus
from headrace.api.target import Target
from headrace.core.graphs.graph import build_graph
from headrace.core.invocations import write_keys
from headrace.operator.invocations import chain
from tests.support.manifests import invocation, table

APPEND = {"type": "INCREMENTAL", "query": "SELECT 1"}
ACTIONS = [table("a", sql=APPEND), table("b", "a", sql=APPEND), table("c", sql=APPEND)]


class History:
    """Stands in for the reader of runs. A run's UID is its name in capitals."""

    def __init__(self):
        self.runs = {}

    async def find(self, namespace, name, uid=None):
        run = self.runs.get(name)
        return run if run and uid in (None, run["metadata"]["uid"]) else None

    async def graph(self, run):
        return build_graph(parse(WorkflowInvocation, run).spec)

    async def statuses(self, run, graph):
        fresh = [{"target": node.action.target.to_json()} for node in graph.nodes]
        return [parse(ActionStatus, it) for it in run["status"].get("actions", fresh)]

    def run(self, name, after=None, actions=ACTIONS, *, succeeded=(), records_origins=True, **spec):
        """Add a run that is cancelled, and return the origins under which it wrote."""
        spec |= {"restartOf": {"name": after, "uid": after.upper()}} if after else {}
        metadata = {"namespace": "n", "uid": name.upper()}
        run = self.runs[name] = invocation(*actions, name=name, metadata=metadata, **spec) | {"status": {}}
        statuses = self.load(name)
        for status in statuses:
            status.state = ActionState.SUCCEEDED if status.target.name in succeeded else status.state
            status.write_origins = status.write_origins if records_origins else None
        run["status"] = {
            "state": "CANCELLED",
            "counts": {"x": 1},
            "actions": [it.to_json() for it in statuses],
        }
        return {it.target.name: it.write_origins or [name.upper()] for it in statuses}

    def load(self, name):
        parsed = parse(WorkflowInvocation, self.runs[name])
        graph = build_graph(parsed.spec)
        return asyncio.run(chain.load_statuses(self, self.runs[name], parsed, graph, self.redo))

    async def redo(self, statuses):
        """No table has been written since."""
        return set()


def test_a_retry_writes_as_the_first_run_did_even_once_that_is_pruned_but_finally_writes_anew():
    history, last = History(), {"finally": [table("audit", sql=APPEND)]}
    history.run("one", **last)
    history.run("two", "one", **last)
    del history.runs["one"]
    assert history.run("three", "two", **last) == {**{it: ["ONE"] for it in "abc"}, "audit": ["THREE"]}


def test_a_changed_action_and_its_dependents_write_anew_but_a_longer_timeout_is_no_change():
    history = History()
    history.run("one")
    changed = [
        table("a", sql=APPEND | {"query": "SELECT 2"}),
        ACTIONS[1],
        table("c", sql=APPEND, timeout="9h"),
    ]
    expected = {"a": ["TWO"], "b": ["TWO"], "c": ["ONE"]}
    assert history.run("two", "one", changed) == history.run("three", "two", changed) == expected


def test_a_retry_that_ended_before_it_began_is_passed_over():
    history = History()
    history.run("one", succeeded="a")
    history.run("two", "one")
    history.runs["two"]["status"] = {"state": "CANCELLED"}
    assert history.run("three", "two")["b"] == ["ONE"]
    assert history.runs["three"]["status"]["actions"][0]["resumedFrom"] == "one"


def test_a_restored_run_is_found_and_keeps_its_first_uid():
    history = History()
    history.run("one")
    history.runs["one"]["metadata"] |= {"uid": "NEW", "annotations": {"headrace.dev/restored-from": "ONE"}}
    assert history.run("two", "one")["a"] == ["ONE"]


def test_retries_that_recorded_no_origins_may_each_have_written():
    history = History()
    history.run("one")
    history.run("two", "one", records_origins=False)
    history.run("three", "two", records_origins=False)
    del history.runs["one"]
    assert history.load("three")[0].write_origins == ["THREE", "TWO", "ONE"]
    assert history.run("four", "three")["a"] == ["THREE", "TWO", "ONE"]


def test_an_items_key_follows_its_value_and_equal_items_differ():
    def keys(*items):
        status = ActionStatus(target=Target(name="t"))
        return [write_keys.of_unit(status, "uid", index, items)[0] for index in range(len(items))]

    assert keys({"a": 1, "b": 2}, "x") == keys("x", {"b": 2, "a": 1})[::-1]
    assert len({*keys(0, 0, 1), *keys(2)}) == 4


def test_the_keys_of_marks_that_are_already_in_lakes_stay_the_same():
    status = ActionStatus(target=Target(name="t", schema="s"))
    assert write_keys.of_unit(status, "uid", -1, []) == ["46098577dff4ebfaa95d"]
    assert write_keys.of_unit(status, "uid", 0, ["x"])[1:] == ["b2bce56c9c85209a4539"]
