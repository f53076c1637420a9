"""What the web UI shows of tables: the calendar, the list, checks, restoring and a preview's values."""

from datetime import UTC, datetime

import pytest

from headrace.api.checks import Checks
from headrace.api.problems import parse
from headrace.api.progress import ActionStatus
from headrace.api.table_reports import Author
from headrace.core.invocations.one_action import invocation_of, rollback_body, whole_table
from headrace.core.tables.index import Changes, TableState, Version
from headrace.core.tables.joins import Join
from headrace.core.views import printed_rows, table_list, table_versions
from headrace.core.views.partitions import Calendar
from headrace.core.views.table_checks import Tried, results
from headrace.sql import ranges
from tests.core.tables.test_partitions import ODD, day, days, followed
from tests.support.manifests import task

NOW = datetime(2030, 6, 1, tzinfo=UTC)


def table(present=(), by="day", **fields):
    return TableState(lake="l", name="s.out", partitioning=by, present=ranges.pack(present), **fields)


def writer(backfill=None, **changes):
    manifest = task(trigger={"tables": [{"name": "s.t"}], "eachPartition": True}, metadata={"uid": "u"})
    return manifest | {"status": {"changes": changes, "backfill": backfill or {}}}


def states(calendar):
    return {name: it.state for name, it in calendar.cells.items()}


def test_each_partition_has_the_state_that_matters_most():
    own = writer(
        outdated=[{"partitions": [f"{day(2)}..{day(6)}"]}],
        queued=[day(3)],
        failed=[f"{day(5)}..{day(7)}"],
        stopped=[day(7)],
        active=[{"partition": day(6), "reason": "BACKFILL"}],
        backfill={"partitions": [f"{day(4)}..{day(5)}"]},
    )
    join = Join([followed(days(*range(1, 10))), followed(days(*range(1, 9)), days(8))], None)
    expected = [
        "written",
        "fresh",
        "outdated",
        "waiting",
        "waiting",
        "failed",
        "rebuilding",
        "stopped",
        "waiting",
        "waiting",
    ]
    assert states(Calendar(table(days(0, 1, 2)), own, join)) == {day(n): it for n, it in enumerate(expected)}


def test_every_partition_that_waits_for_a_table_shows_although_status_names_only_ten():
    join = Join([followed(days(*range(1, 61))), followed(days(*range(1, 61, 2)))], None)
    found = Calendar(table(), writer(), join).cells
    assert [it.note for it in found.values() if it.state == "waiting"] == [
        "It waits for s.t, which lacks this partition"
    ] * 30


def test_nothing_is_called_fresh_while_the_tasks_tables_are_not_known():
    found = Calendar(table(days(1, 2)), writer(failed=[day(2)]), None)
    assert states(found) == {day(1): "written", day(2): "failed"}


def test_a_day_that_only_the_table_has_shows_beside_the_tasks():
    found = Calendar(table(days(1)), writer(), Join([followed(days(2))], None))
    assert states(found) == {day(1): "written", day(2): "fresh"}


def test_a_restored_partition_is_not_fresh_until_its_task_changes_it():
    def version(partitions, **by):
        return Version(version="v", changed=True, partitions=partitions, by=Author(action="a", **by))

    versions = [version([day(2)], run="job-1", owner="task/job"), version([day(1), day(2)], run="rollback-1")]
    found = Calendar(table(days(1, 2, 3)), writer(), Join([followed(days(1, 2, 3))], None), versions)
    assert states(found) == {day(1): "written", day(2): "fresh", day(3): "fresh"}


@pytest.mark.parametrize(
    ("own", "grain", "shown"),
    [
        (table(days(1, 2, 40)), "MONTH", days(1, 32)),
        (table(["north"], by="region"), None, days(1, 2, 40)),
        (table(days(1, 32), by="month(day)"), None, days(1, 2, 40)),
        (table(by=""), None, days(1, 2, 40)),
    ],
)
def test_the_partitions_are_the_tasks_however_the_table_is_divided(own, grain, shown):
    found = Calendar(own, writer(), Join([followed(days(1, 2, 40))], grain))
    assert states(found) == dict.fromkeys(shown, "fresh")


@pytest.mark.parametrize(
    ("by", "present", "unit", "pages"),
    [
        ("day", days(*range(1, 3651)), "DAY", [str(it) for it in range(2030, 2040)]),
        ("day", [day(1), "null"], "DAY", ["2030", "list-0"]),
        ("hour(at)", ["2030-01-31T23:00:00Z", "2030-02-01T00:00:00Z"], "HOUR", ["2030-01", "2030-02"]),
        ("month(day)", ["2030-01-01", "2041-12-01"], "MONTH", ["20"]),
        ("year(day)", ["2030-01-01"], "LIST", ["list-0"]),
        ("n", map(str, range(401)), "LIST", ["list-0", "list-200", "list-400"]),
        ("name", ODD, "LIST", ["list-0"]),
    ],
)
def test_each_partition_is_on_one_page_of_a_fitting_form(by, present, unit, pages):
    calendar = Calendar(table(present := set(present), by), None, None)
    first = calendar.view("no such page")
    assert (first["unit"], [it["key"] for it in first["pages"]]) == (unit, pages)
    shown = [it["name"] for page in pages for it in calendar.view(page)["partitions"]]
    assert shown == sorted(present, key=ranges.order)
    assert sum(it["counts"]["written"] for it in first["pages"]) == len(present)


@pytest.mark.parametrize("values", [[], ODD, days(*range(1, 400), 500), list(map(str, range(-3, 9)))])
def test_partitions_are_counted_without_unpacking_them(values):
    assert ranges.count(ranges.pack(values)) == len(values)


def test_a_task_whose_runs_have_all_failed_is_still_the_tables_writer():
    writes = [{"name": "s.out", "connection": "sql"}, {"name": "s.other", "connection": "sql"}]
    owners = {"task/job": writer(writes=writes, failed=[f"{day(1)}..{day(9)}"], stopped=[day(9)])}
    ours, elsewhere = table_list.rows([table(connection="sql"), table(connection="ice")], [], owners, NOW)
    assert [(it["name"], it["backlog"]) for it in ours["writers"]] == [("job", {"failed": 8, "stopped": 1})]
    assert elsewhere["writers"] == []


def tried(run, checks, assertions=(), **status):
    def parsed(name, fields):
        return parse(ActionStatus, {"target": {"name": name}, "state": "SUCCEEDED", **fields})

    found = [parsed(name, fields) for name, fields in dict(assertions).items()]
    return Tried(run, None, parse(Checks, checks), parsed("t", status), found)


def test_a_check_has_passed_only_if_the_last_write_made_it():
    before = {"notNull": ["a", "ba"], "unique": [["a"]]}
    now = before | {"conditions": ["a > 0"], "minRows": 5}
    error = "checks: notNull ba fails for 2 rows; minRows 5 fails, since the query has 1 row"
    found = results(
        parse(Checks, now), tried("old", before), tried("new", now, state="FAILED", failureReason=error)
    )
    assert [(it["subject"], it["state"], it.get("run"), it["detail"]) for it in found] == [
        ("a", "passed", "old", None),
        ("ba", "failed", "new", "fails for 2 rows"),
        ("a", "passed", "old", None),
        ("a > 0", "unknown", None, None),
        ("5", "failed", "new", "fails, since the query has 1 row"),
    ]


def test_an_assertion_keeps_its_result_until_it_runs_again():
    old = {"a": {"state": "FAILED", "output": {"failingRows": 3}}, "b": {"state": "FAILED"}}
    new = {
        "a": {"state": "SKIPPED"},
        "b": {"output": {"failingRows": 1}},
        "c": {"output": {"failingRows": 0}},
    }
    found = results(None, tried("old", {}, old), tried("new", {}, new))
    assert [(it["subject"], it["state"], it["detail"]) for it in found] == [
        ("a", "failed", "finds 3 rows"),
        ("b", "warned", "finds 1 row"),
        ("c", "passed", None),
    ]


@pytest.mark.parametrize(
    ("number", "kind", "obstacle"),
    [(3, "TABLE", "current version"), (2, "VIEW", "was a view"), (2, "ABSENT", "was dropped")],
)
def test_a_version_with_nothing_to_restore_says_why(number, kind, obstacle):
    version = Version(version="v", number=number, kind=kind)
    assert obstacle in table_versions.restore_plan(table(number=3), version, Changes(), [])["obstacle"]


def test_the_plot_has_a_drop_as_no_rows_and_leaves_out_what_is_not_known():
    fields = [{"time": 4, "kind": "ABSENT"}, {"time": 3}, {"time": 2, "rows": 7}, {"rows": 1}]
    assert table_versions.rows_over_time([Version(version="v", **it) for it in fields]) == [(2, 7), (4, 0)]


def test_one_request_has_one_name():
    names = [
        invocation_of("ns", "rollback", rollback_body("s.t", "1", "sql"), None, it)["metadata"]["name"]
        for it in ("a", "a", "b", "", "")
    ]
    assert (names[0], len(set(names))) == (names[1], 4)


def test_a_tables_name_stays_a_name_in_its_query():
    assert whole_table('s.a"; DROP TABLE b; --') == 'SELECT * FROM "s"."a""; DROP TABLE b; --"'


def test_a_previewed_value_keeps_its_digits_and_null_is_not_text():
    log = b'Columns: ["a"]\nRow: [9007199254740993, 1.50, null, "", "NULL", [0.10, null], true]\n'
    _, (row,) = printed_rows.read(log, 1)
    assert list(map(printed_rows.as_cell, row)) == [
        {"json": "9007199254740993", "isNumber": True},
        {"json": "1.50", "isNumber": True},
        None,
        "",
        "NULL",
        {"json": "[0.10, null]", "isNumber": False},
        {"json": "true", "isNumber": False},
    ]
