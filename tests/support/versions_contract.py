"""What every engine that has versions must report of them. `outsider` is a writer that is not Headrace."""

import random
from collections import Counter, defaultdict

import pytest

from headrace.api.table_reports import TablesReport
from headrace.pod.plan import RunnerError
from headrace.sql import ranges
from headrace.sql.run import run
from tests.support.lake import request

DAYS = [f"2030-01-0{it}" for it in range(1, 5)]


def tracked(lake, name, type_, query, *, by="run", run_key=None, variables=None, tracking=None, **body):
    return reported(
        lake,
        name,
        body | {"type": type_, "query": query},
        by,
        tracking,
        run_key=run_key,
        variables=variables or {},
    )


def reported(lake, name, body, by="run", tracking=None, **rest):
    own = {
        "by": {"run": by, "action": name, "owner": "task/t"},
        "table": {"schema": lake.schema, "name": name},
    }
    given = request(name, body, schema=lake.schema, tracking=own | (tracking or {}), **rest)
    return TablesReport.model_validate(run(given, lake.connection).tables)


def probed(lake, name, known=None, **asked):
    name = f"{lake.schema}.{name}"
    if not hasattr(lake, "id"):
        lake.id = tracked(lake, "nothing", "QUERY", "SELECT 1").lake
    index = {"lake": lake.id, "tables": {name: {"known": known, "isPresentUnknown": True}}}
    body = {"tables": [{"name": name, "partitions": True, **asked}]}
    (found,) = reported(lake, "probe", body, tracking={"index": index}, kind="probe").probed
    assert not found.problem
    return found


def values(rows):
    listed = ", ".join(f"(DATE '{day}', {key}, {n})" for day, key, n in rows) or "(DATE '2000-01-01', 0, 0)"
    return (
        f"SELECT day, CAST(k AS INT) AS k, CAST(n AS INT) AS n FROM (VALUES {listed}) v(day, k,"
        f" n) WHERE {bool(rows)}"
    )


def write_day(lake, day, *numbers, **options):
    rows = values([(day, key, n) for key, n in enumerate(numbers)])
    (write,) = tracked(
        lake, "t", "INCREMENTAL", rows, partitionBy="day", replaceWhere=f"day = '{day}'", **options
    ).writes
    return write


def by_day(lake):
    found = defaultdict(Counter)
    for day, *rest in lake.table("t"):
        found[str(day)][tuple(rest)] += 1
    return found


def random_write(lake, chance):
    def rows(days):
        return [(day, key, chance.randrange(2)) for day in days for key in range(chance.randint(1, 2))]

    day, some = chance.choice(DAYS), chance.sample(DAYS, 2)
    name, type_, query, body = chance.choice(
        [
            ("t", "TABLE", values(rows(DAYS[: chance.randint(2, 4)])), {}),
            ("t", "TABLE", "FROM t", {}),
            ("t", "INCREMENTAL", values(rows([day])), {"replaceWhere": f"day = '{day}'"}),
            ("t", "INCREMENTAL", values([]), {"replaceWhere": f"day = '{day}'"}),
            ("t", "INCREMENTAL", values(rows(some)), {"strategy": "INSERT_OVERWRITE"}),
            (
                "t",
                "INCREMENTAL",
                values(rows(some)),
                {"uniqueKey": ["day", "k"], "strategy": "DELETE_INSERT"},
            ),
            ("t", "INCREMENTAL", values(rows([day])), {}),
            ("change", "OPERATIONS", f"UPDATE t SET n = 1 WHERE day <= '{day}'", {}),
            ("change", "OPERATIONS", f"UPDATE t SET day = '{day}' WHERE day = '{some[0]}' AND k = 0", {}),
            ("change", "OPERATIONS", f"DELETE FROM t WHERE day = '{day}' AND n = 0", {}),
        ]
    )
    return tracked(lake, name, type_, query, **body, **({"partitionBy": "day"} if name == "t" else {}))


@pytest.mark.parametrize("seed", [0, *(pytest.param(it, marks=pytest.mark.slow) for it in range(1, 6))])
def test_the_partitions_that_are_reported_are_those_whose_rows_differ(lake, seed):
    chance, first = random.Random(seed), write_day(lake, DAYS[0], 1)
    assert (first.parent, first.everything, first.partitions, first.partitioning) == (
        "",
        True,
        [DAYS[0]],
        "day",
    )
    before, head, moves = by_day(lake), first.version, []
    for _ in range(12):
        report, after = random_write(lake, chance), by_day(lake)
        differing = {it for it in DAYS if before.get(it) != after.get(it)}
        assert not report.incomplete
        assert {it for write in report.writes for it in ranges.unpack(write.partitions)} == differing
        for write in report.writes:
            assert (write.parent, write.changed, write.by.run) == (head, bool(differing), "run")
            assert ranges.unpack(write.emptied) == before.keys() - after.keys()
            assert write.rows == sum(it.total() for it in after.values())
            head = write.version
            moves.append(write)
        before = after
    found = probed(lake, "t", first.version)
    same = {"version", "parent", "changed", "partitions", "emptied", "rows", "by"}
    assert [it.model_dump(include=same) for it in found.moves] == [
        it.model_dump(include=same) for it in moves
    ]
    assert (found.version, ranges.unpack(found.present)) == (head, before.keys())


def test_the_same_rows_again_and_a_compaction_change_nothing(lake):
    write_day(lake, DAYS[0], 1, 2)
    again, other = write_day(lake, DAYS[0], 1, 2), write_day(lake, DAYS[0], 2, 1)
    assert (again.changed, other.changed, other.partitions) == (False, True, [DAYS[0]])
    (last,) = tracked(lake, "t", "INCREMENTAL", values([(DAYS[0], 5, 5)])).writes
    tidy = reported(lake, "tidy", {"tables": [f"{lake.schema}.t"], "compact": True}, kind="maintenance")
    moves = probed(lake, "t", last.version).moves
    assert tidy.incomplete and moves and not any(it.changed for it in moves)


@pytest.mark.parametrize(
    ("by", "first", "second", "partitioning", "expected"),
    [
        (
            "month(x)",
            "TIMESTAMP '2030-01-31 23:00'",
            "TIMESTAMP '2030-02-03 01:00'",
            "month(x)",
            "2030-02-01",
        ),
        (
            "hour(x)",
            "TIMESTAMPTZ '2030-01-01 01:00:00Z'",
            "TIMESTAMPTZ '2030-01-01 04:30:00+02'",
            "hour(x)",
            "2030-01-01T02:00:00Z",
        ),
        ("day(x)", "DATE '2030-01-01'", "DATE '1969-12-31'", "x", "1969-12-31"),
        ("region, year(x)", "DATE '2030-01-01'", "DATE '2031-06-01'", "year(x)", "2031-01-01"),
        ("region, x", "1", "-7", "region, x", "eu/-7"),
        ("x, bucket(4, region)", "'a'", "'it''s ..'", "x", "it's .."),
        ("x", "'a'", "CAST(NULL AS TEXT)", "x", "null"),
        ("x", "FALSE", "TRUE", "x", "true"),
    ],
)
def test_a_partition_has_one_name_whether_it_is_added_rewritten_or_emptied(
    lake, by, first, second, partitioning, expected
):
    tracked(lake, "t", "INCREMENTAL", f"SELECT {first} AS x, 'eu' AS region, 1 AS n", partitionBy=by)
    (added,) = tracked(
        lake, "t", "INCREMENTAL", f"SELECT {second} AS x, 'eu' AS region, 2 AS n", partitionBy=by
    ).writes
    (updated,) = tracked(lake, "o", "OPERATIONS", "UPDATE t SET n = 3 WHERE n = 2").writes
    assert expected in ranges.unpack(probed(lake, "t").present)
    (deleted,) = tracked(lake, "o", "OPERATIONS", "DELETE FROM t WHERE n = 3").writes
    found = [
        ranges.unpack(it)
        for it in (added.partitions, updated.partitions, deleted.partitions, deleted.emptied)
    ]
    assert (added.partitioning, found, updated.emptied) == (partitioning, [{expected}] * 4, [])


def test_a_table_without_partitions_changes_only_with_its_rows_or_its_columns(lake):
    queries = [
        "SELECT [1] AS a",
        "SELECT [1] AS a",
        "SELECT []::INT[] AS a",
        "SELECT NULL::INT[] AS a",
        "SELECT NULL::INT[] AS b",
    ]
    writes = [tracked(lake, "t", "TABLE", it).writes[0] for it in queries]
    assert [(it.changed, it.rows, it.how) for it in writes] == [
        (it, 1, "REPLACE") for it in (True, False, True, True, True)
    ]
    assert writes[-1].columns == [("b", "INTEGER[]")]


def test_reads_go_through_views_and_name_the_versions_that_were_read(lake):
    table = write_day(lake, DAYS[0], 1)
    view, same = (tracked(lake, "v", "VIEW", "FROM t").writes for _ in range(2))
    assert [(it.kind, it.changed) for it in view] == [("VIEW", True)] and not any(it.changed for it in same)
    report = tracked(lake, "u", "TABLE", "WITH t2 AS (FROM v) SELECT * FROM t2, range(2)")
    assert {it.name.partition(".")[2]: it.version for it in report.reads} == {
        "t": table.version,
        "v": (view + same)[-1].version,
    }
    assert report.doubt is None


@pytest.mark.parametrize(
    ("query", "doubt"),
    [
        ("SELECT now() AS x", "it uses now"),
        ("SELECT current_date AS x", "it uses current_date"),
        ("SELECT random() AS x", "it uses random"),
        ("FROM range(9) USING SAMPLE 2", "it uses sample"),
        ("FROM clock", "it uses now"),
        ("SELECT database_name FROM duckdb_databases()", "it reads duckdb_databases"),
        ("SELECT 'now()' AS now, 1 AS random", None),
    ],
)
def test_a_result_that_tables_alone_do_not_decide_is_in_doubt(lake, query, doubt):
    tracked(lake, "clock", "VIEW", "SELECT now() AS x")
    found = tracked(lake, "t", "TABLE", query).doubt
    assert (found and found.partition(",")[0]) == doubt


def test_a_probe_sees_an_outside_writer_a_drop_and_a_table_that_does_not_exist(lake, outsider):
    assert (probed(lake, "t").kind, probed(lake, "t", "").moves) == ("ABSENT", [])
    first = write_day(lake, DAYS[0], 1)
    outsider(DAYS[2], 7)
    (move,) = probed(lake, "t", first.version).moves
    assert (move.parent, move.partitions, move.rows, move.by) == (first.version, [DAYS[2]], 2, None)
    assert [it.changed for it in probed(lake, "t").moves] == [None, True]
    (dropped,) = tracked(lake, "o", "OPERATIONS", "DROP TABLE t").writes
    assert (dropped.kind, dropped.parent) == ("ABSENT", move.version)
    assert probed(lake, "t", dropped.version).moves == []
    write_day(lake, DAYS[1], 1)
    assert [(it.everything, it.partitions) for it in probed(lake, "t", move.version).moves][-1] == (
        True,
        [DAYS[1]],
    )


def test_a_retry_reports_the_version_that_the_lost_attempt_made(lake):
    write_day(lake, DAYS[0], 1)
    lost = write_day(lake, DAYS[1], 1, run_key="key")
    write_day(lake, DAYS[2], 1)
    found = write_day(lake, DAYS[1], 1, run_key="key")
    assert (found.version, found.parent, found.partitions, found.rows) == (
        lost.version,
        lost.parent,
        [DAYS[1]],
        2,
    )


def test_a_probe_says_whether_an_appends_rows_are_still_there(lake):
    write_day(lake, DAYS[0], 1)
    (append,) = tracked(lake, "t", "INCREMENTAL", values([(DAYS[1], 1, 1), (DAYS[1], 2, 2)])).writes
    fates = []
    for statement in (
        "CREATE OR REPLACE TABLE t AS FROM t",
        "DELETE FROM t WHERE k = 1",
        "DELETE FROM t WHERE k = 2",
    ):
        tracked(lake, "o", "OPERATIONS", statement)
        fates.append(probed(lake, "t", appends=[append.version]).fates[append.version])
    assert fates == ["ALL", "SOME", "NONE"]


def test_a_rollback_is_a_new_version_that_changes_only_what_differs(lake):
    write_day(lake, DAYS[0], 1)
    good, rows = write_day(lake, DAYS[1], 2), lake.table("t")
    write_day(lake, DAYS[1], 3)
    write_day(lake, DAYS[2], 3)
    body = {"table": f"{lake.schema}.t", "to": good.version}
    (undone,) = reported(lake, "undo", body, kind="rollback").writes
    assert (lake.table("t"), undone.partitions, undone.emptied) == (
        rows,
        [f"{DAYS[1]}..{DAYS[2]}"],
        [DAYS[2]],
    )
    tracked(lake, "t", "TABLE", "SELECT 'other' AS columns")
    reported(lake, "undo", body, kind="rollback")
    assert lake.table("t") == rows
    with pytest.raises(RunnerError, match="no version 12345"):
        reported(lake, "undo", body | {"to": "12345"}, kind="rollback")


def test_an_action_commits_nothing_if_another_run_has_replaced_its_staging_table(lake):
    (ours,) = tracked(lake, "stage", "TABLE", "SELECT 1 AS day", by="one").writes
    expects = {"expects": {ours.name: {"version": ours.version, "action": "stage"}}}
    tracked(lake, "stage", "TABLE", "SELECT 1 AS day", by="same")
    tracked(lake, "published", "INCREMENTAL", "FROM stage", tracking=expects)
    tracked(lake, "stage", "TABLE", "SELECT 2 AS day", by="two")
    with pytest.raises(RunnerError, match=r"has replaced .*stage since this run wrote it"):
        tracked(lake, "published", "INCREMENTAL", "FROM stage", tracking=expects)
    assert lake.table("published") == [(1,)]


def test_the_newest_data_is_the_maximum_of_its_column(lake):
    assert write_day(lake, "1970-01-03", 1, tracking={"freshnessColumn": "DAY"}).newest == 2 * 86400
    assert write_day(lake, "1970-01-02", 1, tracking={"freshnessColumn": "n"}).newest is None


def test_maintenance_keeps_what_a_trigger_has_yet_to_cover(lake):
    cursor = write_day(lake, DAYS[0], 1)
    for day in DAYS[1:]:
        write_day(lake, day, 1)
    body, options = (
        {"tables": [cursor.name], "expireSnapshotsAfter": "0s"},
        {"kind": "maintenance", "expiry_seconds": 0},
    )
    reported(lake, "tidy", body, tracking={"keeps": {cursor.name: [cursor.version]}}, **options)
    assert [it.partitions for it in probed(lake, "t", cursor.version).moves] == [[it] for it in DAYS[1:]]
    reported(lake, "tidy", body, **options)
    (move,) = probed(lake, "t", cursor.version).moves
    assert (move.everything, ranges.unpack(move.partitions)) == (True, set(DAYS))
    assert probed(lake, "t", move.version).moves == []
