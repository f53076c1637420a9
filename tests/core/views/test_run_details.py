import pytest

from headrace.api.progress import ItemStatus, UnitStatus
from headrace.api.usage import Usage
from headrace.core.invocations.cancelling import why_not_cancel
from headrace.core.views.gauges import gauges
from headrace.core.views.items import listing, most_urgent
from headrace.core.views.logs import as_last_drawn, failing_rows, has_failing_rows

MI = 2**20
ITEMS = [ItemStatus(index=it, state="FAILED" if it in (7, 340) else "SUCCEEDED") for it in range(350)]


@pytest.mark.parametrize(
    ("log", "shown"),
    [
        ("a\r\nb\r\n", "a\nb\n"),
        ("10%\r20%\r100%\ndone", "100%\ndone"),
        ("\r10%\r20%\r", "20%"),
        ("a\n\nb",) * 2,
    ],
)
def test_a_line_that_was_drawn_over_is_shown_as_it_ended(log, shown):
    assert as_last_drawn(log) == shown


def test_failing_rows_are_grouped_by_their_check_and_keep_their_digits():
    log = (
        'notNull a fails for 2 rows\nFound: {"a": null, "n": 9007199254740993}\n'
        'Found: {"a": "null", "n": 0.0004}\nFound: {"a": "cut…\nother\nFound: {"l": [1, "é"]}\nSELECT 1'
    )
    assert failing_rows(log)["groups"] == [
        {
            "check": "notNull a fails for 2 rows",
            "columns": ["a", "n"],
            "rows": [[None, "9007199254740993"], ["null", "0.0004"]],
            "texts": ['{"a": "cut…'],
        },
        {"check": None, "columns": ["l"], "rows": [['[1, "é"]']], "texts": []},
    ]


def test_rows_past_the_limit_are_counted():
    found = failing_rows('Found: {"a": 1}\n' * 305)
    assert (len(found["groups"][0]["rows"]), found["leftOut"]) == (300, 5)


@pytest.mark.parametrize(
    ("fields", "has"),
    [
        ({"failure_reason": "checks: notNull a fails for 1 row (exit code 1)"}, True),
        ({"failure_reason": "the assertion found 1 row, which the log shows"}, True),
        ({"output": {"failingRows": 2}}, True),
        ({"failure_reason": "checks: minRows 1 fails, since the query has 0 rows"}, False),
        ({"output": [1]}, False),
    ],
)
def test_status_tells_whether_the_log_has_rows(fields, has):
    assert has_failing_rows(UnitStatus(**fields)) is has


def test_the_pages_of_a_fan_out_hold_each_item_once():
    pages = listing(ITEMS, None, 0).pages
    assert [it.index for first, _ in pages for it in listing(ITEMS, None, first).items] == list(range(350))


@pytest.mark.parametrize(
    ("state", "chosen", "listed"),
    [(None, 349, range(300, 350)), ("FAILED", 349, [7, 340]), ("RUNNING", 3, [])],
)
def test_the_page_nearest_to_the_chosen_item_is_listed(state, chosen, listed):
    assert [it.index for it in listing(ITEMS, state, chosen).items] == list(listed)


@pytest.mark.parametrize(("state", "index"), [(None, 7), ("SUCCEEDED", 0), ("RUNNING", 7)])
def test_the_first_failure_is_shown_unless_a_state_is_asked_for(state, index):
    assert most_urgent(ITEMS, state).index == index


def test_usage_is_set_against_the_requests():
    asked = {"requested_memory_bytes": 256 * MI, "memory_limit_bytes": 512 * MI, "requested_cores": 0.5}
    used = {"measure": "FULL", "peak_memory_bytes": 384 * MI, "cpu_seconds": 1, "wall_seconds": 4}
    assert [list(it.values()) for it in gauges(Usage(**asked, **used))] == [
        ["Peak memory", "384Mi", "256Mi requested, limit 512Mi", 1.5],
        ["Processor time", "1.00s, 0.25 CPU on average", "0.5 CPU requested", 0.5],
    ]
    assert {(it["used"], it["share"]) for it in gauges(Usage(**asked))} == {("not measured", None)}


@pytest.mark.parametrize(
    ("status", "spec", "words"),
    [
        ({"state": "FAILED", "finallyStartTime": "t"}, {}, "already ended"),
        ({"state": "RUNNING", "finallyStartTime": "t"}, {}, "finallyTimeout (1h)"),
        ({"state": "CANCELING", "finallyStartTime": "t"}, {"finallyTimeout": "5m"}, "finallyTimeout (5m)"),
    ],
)
def test_a_run_that_cancelling_would_not_stop_says_why(status, spec, words):
    assert words in why_not_cancel({"spec": spec, "status": status})


def test_a_run_with_actions_left_can_be_cancelled():
    assert (
        why_not_cancel({"spec": {}}) is why_not_cancel({"spec": {}, "status": {"state": "RUNNING"}}) is None
    )
