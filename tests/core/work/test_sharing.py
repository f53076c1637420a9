"""Which attempts may share a commit, and how many a worker gets."""

from dataclasses import replace

import pytest

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.progress import Outcome
from headrace.api.settings import RunSettings
from headrace.core.programs.resolve import resolve
from headrace.core.work import sharing
from headrace.core.work.state import Item, Work
from tests.support.manifests import invocation, table


def resolved(name="s.t", *, timeout=None, **sql):
    fields = {"timeout": timeout} if timeout else {}
    action = table(name, sql={"type": "TABLE", "query": "SELECT 1"} | sql, **fields)
    run = parse(WorkflowInvocation, invocation(action))
    return resolve(run, run.spec.actions[0], RunSettings(runner_image="runner", spark_image="spark"))


@pytest.mark.parametrize(
    ("fields", "shares"),
    [
        ({}, True),
        ({"type": "VIEW"}, True),
        ({"type": "ASSERTION"}, True),
        ({"type": "INCREMENTAL", "uniqueKey": ["id"]}, True),
        ({"timeout": "60s"}, True),
        ({"timeout": "59s"}, False),
        ({"name": "s.Übersicht"}, False),
        ({"type": "OPERATIONS"}, False),
        ({"type": "QUERY"}, False),
        ({"type": "ASSERTION", "keepView": True}, False),
        ({"preOperations": ["SET threads = 1"]}, False),
        ({"type": "INCREMENTAL", "incremental": {"postOperations": ["SELECT 1"]}}, False),
        ({"query": "SELECT SetSeed (0.5)"}, False),
        ({"query": "FROM enable_logging()"}, False),
        ({"query": "FROM headrace_lake.set_option('a', 'b')"}, False),
        ({"checks": {"conditions": ["true AND\nsetseed(0) IS NULL"]}}, False),
        ({"archiveUris": ["s3://lake/a.zip"]}, False),
    ],
)
def test_only_an_action_that_writes_its_own_table_and_needs_nothing_of_its_own_shares(fields, shares):
    assert sharing.may_share(resolved(**fields)) == shares


def test_an_action_whose_input_sets_keys_for_storage_does_not_share():
    assert not sharing.may_share(replace(resolved(), variables={"AWS_REGION": "eu-west-1"}))


def work(run="run", workers=1, *, shares=True):
    place = {"namespace": "ns", "invocation": run, "invocation_uid": run, "pool": "pool"}
    return Work(
        name="a", unit=(0, 0), step="a", workers=workers, created=0, items=[Item()], shares=shares, **place
    )


def leased(it):
    it.grant(it.items[0], "worker", None, 30, 1)
    return it


@pytest.mark.parametrize(
    ("waiting", "workers", "most", "seconds_each", "companions"),
    [
        (0, 1, 32, 1, 0),
        (19, 1, 32, 1, 19),
        (19, 2, 32, 1, 9),
        (19, 8, 32, 0.2, 7),
        (19, 4, 32, 0.05, 19),
        (4, 4, 32, 1.9, 1),
        (19, 4, 32, None, 4),
        (49, 1, 32, 1, 31),
        (49, 4, 32, 5e-324, 31),
        (19, 0, 3, 1, 2),
    ],
)
def test_a_worker_gets_its_share_of_its_runs_work(waiting, workers, most, seconds_each, companions):
    first, own = leased(work(workers=workers)), [work() for _ in range(waiting)]
    found = sharing.companions(first, [first, work("other"), work(shares=False), *own], most, seconds_each)
    assert list(map(id, found)) == list(map(id, own[:companions]))


@pytest.mark.parametrize("is_shared", [False, True])
def test_running_out_of_memory_ends_only_an_attempt_that_ran_alone(is_shared):
    ((item, lease),) = (it := leased(work())).leases()
    lease.is_shared = is_shared
    it.fail(item, Outcome.OUT_OF_MEMORY, "", 2)
    assert (bool(it.pending()), it.first_leased is None, it.shares) == (is_shared, is_shared, not is_shared)
