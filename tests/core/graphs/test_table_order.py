"""An action waits for those that write the tables which it reads."""

import asyncio
import json
import random
from itertools import pairwise

import pytest
import sqlglot
from sqlglot.optimizer.scope import traverse_scope

from headrace.api.problems import Invalid
from headrace.compiler import background
from headrace.compiler.background import Compiler
from headrace.compiler.graphs import Source
from headrace.core.graphs import table_order
from headrace.core.graphs.selection import reachable
from headrace.sql.scanning.names import TableName, TableUse
from headrace.sql.scanning.statements import add_tables
from tests.support.manifests import invocation, table


def sql(name, query, *needs, type="TABLE", **fields):
    return table(name, *needs, sql={"type": type, "query": query, **fields})


def view(name, query, *needs):
    return sql(name, query, *needs, type="VIEW")


def operations(name, query, *needs):
    return sql(name, query, *needs, type="OPERATIONS")


def graph_of(*actions, status=None, **spec):
    return Source.of(invocation(*actions, **spec) | {"status": status or {}}).graph()


def edges(*actions, **spec):
    nodes = graph_of(*actions, **spec).nodes
    return {f"{it.action.target} < {nodes[other].action.target}" for it in nodes for other in it.tables}


def use_of(text, dialect=None):
    add_tables(use := TableUse(), [text], dialect)
    return use


def names(tables):
    return " ".join(sorted(map(str, tables)))


@pytest.mark.parametrize(
    ("dialect", "text", "read"),
    [
        (None, "FROM Shop.ORDERS", "shop.orders"),
        (None, 'SELECT 1 FROM "shop" . "orders" o, b AS c LEFT JOIN d USING (id), e', "b d e shop.orders"),
        (None, "SELECT a, b FROM t GROUP BY a, b ORDER BY a, b", "t"),
        (None, "FROM ((a JOIN b ON a.x = b.x), (SELECT 1, c FROM d))", "a b d"),
        (None, "FROM a JOIN b ON a.x IN (y, z) AND (p) = [q, r]", "a b"),
        (None, "SELECT (SELECT max(x) FROM a) WHERE EXISTS (FROM b) UNION ALL TABLE c", "a b c"),
        (None, "SELECT extract(year FROM a), trim(' ' FROM b), x IS DISTINCT FROM c FROM t", "t"),
        (None, "SELECT trim((SELECT DISTINCT x FROM a)), t.from, 'FROM b' /* FROM c */ -- FROM d", "a"),
        (None, "WITH a AS (FROM b), c (x) AS MATERIALIZED (FROM A) FROM c, s.a", "b s.a"),
        (None, "WITH a AS (FROM a) FROM a", "a"),
        (None, "FROM (WITH a AS (SELECT 1), b AS (SELECT 2) FROM a, b), a", "a"),
        (None, "WITH a AS (SELECT 1) FROM a; FROM a", "a"),
        (None, "WITH RECURSIVE a AS (FROM a), r AS (FROM a UNION ALL FROM r) FROM r", "a"),
        (None, "PIVOT a ON x; SUMMARIZE b; FROM (UNPIVOT c ON x, y)", "a b c"),
        (None, "FROM query_table('s.a') JOIN query('FROM s.b') ON true", "query s.a s.b"),
        (None, "CREATE TEMP TABLE a AS FROM b; FROM a", "b"),
        (None, "CREATE TEMP TABLE a AS FROM a; FROM a", "a"),
        (None, "FROM a JOIN b ON x = model JOIN c ON true", "a b c join"),
        (None, "USE shop; FROM a", "a shop.a"),
        (None, "SELECT * FROM `p-1.ds.a` WHERE x = 'it\\'s' # FROM b", "p-1.ds.a"),
        (
            "bigquery",
            "SELECT 1 FROM my-project-1.ds.a, `ds`.`b`, ds.2030_c",
            "ds.2030_c ds.b my-project-1.ds.a",
        ),
        ("bigquery", "FROM a |> JOIN b USING (x) |> SELECT c, d", "a b"),
        ("bigquery", "SELECT 1 FROM a, UNNEST(x) WITH OFFSET AS n, b", "a b unnest"),
        ("bigquery", "IF (SELECT 1 FROM a) THEN EXECUTE IMMEDIATE 'SELECT 1 FROM b'; END IF", "a b"),
        ("bigquery", "DECLARE t DEFAULT 'a'; EXECUTE IMMEDIATE 'SELECT 1 FROM ' || t", "a"),
        ("spark", "SELECT 1 FROM IDENTIFIER('s.a') LATERAL VIEW explode(m) t AS k, v", "s.a"),
        ("postgres", "SELECT 1 FROM ONLY a, LATERAL (SELECT 1 FROM b) c FOR UPDATE", "a b"),
        (None, "FROM a WHERE 'never closed", ""),
    ],
)
def test_reads_are_found(dialect, text, read):
    use = use_of(text, dialect)
    assert (names(use.reads), use.creates, use.changes) == (read, set(), set())


@pytest.mark.parametrize(
    ("text", "created", "changed", "read"),
    [
        ("CREATE OR REPLACE TABLE s.a AS FROM b; create view if not exists c AS FROM d", "c s.a", "", "b d"),
        ("CREATE TABLE a (LIKE b); CREATE TABLE c LIKE d; CREATE TABLE e CLONE f", "a c e", "", "b d f"),
        ("CREATE SCHEMA a; CREATE INDEX i ON b (x); DROP TABLE c; DROP VIEW IF EXISTS d", "", "", ""),
        ("INSERT OR REPLACE INTO a (x) FROM b; INSERT c VALUES (1)", "", "a c", "b"),
        ("INSERT OVERWRITE TABLE a SELECT 1; FROM b INSERT INTO c SELECT 1", "", "a c", "b"),
        ("WITH x AS (FROM b) INSERT INTO a FROM x ON CONFLICT DO UPDATE SET y = 1", "", "a", "b"),
        ("UPDATE a SET x = 1, y = 2 FROM b; DELETE FROM c USING d; TRUNCATE TABLE e", "", "a c e", "a b d"),
        (
            "MERGE INTO a USING b ON true WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT",
            "",
            "a",
            "a b",
        ),
        ("ALTER TABLE s.a RENAME TO b; ALTER TABLE c ADD x INT", "s.b", "c s.a", "s.a"),
        ("COPY a TO 'f'; COPY b (x) FROM 'g'; COPY (FROM c) TO 'h'", "", "b", "a c g"),
        ("BEGIN IF x THEN DELETE a WHERE true; ELSE UPDATE b SET x = 1; END IF; END", "", "a b", "b"),
    ],
)
def test_writes_are_found(text, created, changed, read):
    use = use_of(text)
    assert (names(use.creates), names(use.changes), names(use.reads)) == (created, changed, read)


def random_query(chance, depth):
    def source():
        inner = depth and chance.random() < 0.4
        name = chance.choice(["a", "b", "c", "s.a", "s.b"])
        return f"{f'({random_query(chance, depth - 1)})' if inner else name} AS t{chance.randrange(10**9)}"

    ctes = [f"{it} AS ({random_query(chance, depth - 1)})" for it in "abc" if depth and chance.random() < 0.3]
    joins = (
        chance.choice([f", {source()}", f" JOIN {source()} ON f(a, b)"]) for _ in range(chance.randrange(3))
    )
    where = f" WHERE a IN ({random_query(chance, depth - 1)})" if depth and chance.random() < 0.3 else ""
    head = f"WITH {', '.join(ctes)} " if ctes else ""
    return f"{head}SELECT a, b FROM {source()}{''.join(joins)}{where} ORDER BY b, c"


def test_reads_agree_with_a_parsers_scopes():
    chance = random.Random(5)
    for _ in range(150):
        scopes = traverse_scope(sqlglot.parse_one(text := random_query(chance, 2), "duckdb"))
        theirs = {
            TableName.of(f"{it.db}.{it.name}")
            for scope in scopes
            for it in scope.tables
            if it.db or it.name not in scope.cte_sources
        }
        assert use_of(text).reads == theirs, text


RATES = sql("shop.rates", "SELECT 1")
PREPARED = {"contentsSql": {"query": "FROM shop.rates", "errorTable": {"target": {"name": "bad"}}}}


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ([sql("r", "FROM SHOP.Rates"), RATES], {"r < shop.rates"}),
        ([sql("r", "FROM rates"), RATES], {"r < shop.rates"}),
        ([sql("r", "FROM lake.shop.rates"), RATES], {"r < shop.rates"}),
        ([sql("r", "FROM main.rates"), sql("rates", "SELECT 1"), RATES], {"r < rates"}),
        ([sql("r", "FROM other.rates"), RATES], set()),
        ([sql("r", "WITH rates AS (SELECT 1) FROM rates"), RATES], set()),
        ([sql("r", "FROM a.s.t"), sql("a.s.t", "SELECT 1"), sql("b.s.t", "SELECT 1")], {"r < a.s.t"}),
        ([sql("r", "SELECT 1", postOperations=["FROM shop.rates"]), RATES], {"r < shop.rates"}),
        (
            [sql("r", "FROM r", type="INCREMENTAL", incremental={"query": "FROM rates"}), RATES],
            {"r < shop.rates"},
        ),
        ([sql("r", "FROM shop.rates"), RATES | {"disabled": True}], set()),
        ([sql("r", "FROM s.t"), table("s.t")], {"r < s.t"}),
        ([sql("r", "FROM t"), sql("t", "SELECT 1", type="ASSERTION")], set()),
        ([table("r", spark={"sqlScript": "SELECT 1 FROM shop.rates"}), RATES], {"r < shop.rates"}),
        (
            [sql("r", "FROM s.p"), sql("e", "FROM s.bad"), table("s.p", dataPreparation=PREPARED), RATES],
            {"r < s.p", "e < s.p", "s.p < shop.rates"},
        ),
        (
            [sql("r", "FROM shop.rates"), operations("add", "INSERT INTO shop.rates VALUES (1)"), RATES],
            {"r < add", "r < shop.rates", "add < shop.rates"},
        ),
        ([operations(it, "UPDATE t SET n = n + 1") for it in "abc"], {"b < a", "c < b"}),
        ([operations(it, "INSERT INTO t VALUES (1)") for it in "abc"], set()),
        # A doubtful name gives way to a certain one.
        ([sql("stage.x", "FROM orders"), sql("mart.orders", "FROM stage.x")], {"mart.orders < stage.x"}),
    ],
)
def test_a_reader_waits_for_the_writers(actions, expected):
    assert edges(*actions) == expected


def test_depends_on_wins_at_any_distance():
    backup = sql("backup", "FROM shop.rates")
    assert edges(backup, table("middle", "backup"), sql("shop.rates", "SELECT 1", "middle")) == set()


def test_a_writer_on_the_same_connection_hides_those_on_others():
    here, there = operations("here", "CREATE TABLE t (x INT)"), sql("t", "SELECT 1", connection="other")
    assert edges(sql("r", "FROM t"), here, there) == {"r < here"}
    assert edges(sql("r", "FROM t"), there) == {"r < t"}


def test_a_read_goes_through_a_view_that_was_made_before_its_table_was_written():
    prepare = operations("prepare", "CREATE VIEW s.v AS FROM s.t; CREATE VIEW s.w AS FROM s.v")
    assert edges(prepare, sql("s.t", "SELECT 1", "prepare"), sql("r", "FROM s.w", "prepare")) == {"r < s.t"}


def test_a_read_goes_through_what_is_not_selected():
    config = {"includedTargets": [{"name": "r"}, {"name": "rates"}]}
    assert edges(sql("r", "FROM v"), view("v", "FROM shop.rates"), RATES, invocationConfig=config) == {
        "r < shop.rates"
    }
    actions = sql("r", "FROM shop.rates", "middle"), table("middle", "rates"), RATES
    assert edges(*actions, invocationConfig=config) == {"r < shop.rates"}


@pytest.mark.parametrize(("name", "way"), [("r", "Dependencies"), ("rates", "Dependents")])
def test_selecting_follows_the_tables(name, way):
    config = {"includedTargets": [{"name": name}], f"transitive{way}Included": True}
    graph = graph_of(sql("r", "FROM shop.rates"), RATES, sql("x", "SELECT 1"), invocationConfig=config)
    assert [it.action.target.name for it in graph.in_order()] == ["rates", "r"]


def test_finally_is_ordered_within_itself():
    last = [sql("report", "FROM audit"), sql("audit", "FROM shop.rates")]
    assert edges(RATES, sql("x", "FROM audit"), **{"finally": last}) == {"report < audit"}


def test_actions_that_read_each_others_tables_are_refused_with_the_remedy():
    with pytest.raises(Invalid, match=r"a needs the table b from b, b needs the table a from a;.*dependsOn"):
        graph_of(sql("a", "FROM b"), sql("b", "FROM a"))
    assert edges(sql("a", "FROM b"), sql("b", "FROM a", "a")) == set()


def test_a_run_that_an_earlier_release_started_keeps_its_graph():
    actions, started = (sql("a", "FROM b"), sql("b", "SELECT '${x}'")), {"counts": {"running": 2}}
    assert edges(*actions, status=started) == set()
    assert edges(*actions, status=started | {"orderedByTables": True}) == {"a < b"}


def test_every_reader_ends_up_after_its_writers_unless_told_otherwise():
    for seed in range(40):
        chance, count = random.Random(seed), 12
        reads = [chance.sample(range(at), min(at, 2)) for at in range(count)]
        needs = [chance.sample(range(at), min(at, chance.randrange(2))) for at in range(count)]
        stale = [
            [it for it in range(at + 1, count) if at in reachable([it], needs)][:1] for at in range(count)
        ]
        actions = [
            sql(f"t{at}", " UNION ".join(["SELECT 1", *(f"FROM t{it}" for it in reads[at] + stale[at])]))
            | {"dependsOn": [f"t{it}" for it in needs[at]]}
            for at in range(count)
        ]
        found = [it.needs for it in graph_of(*actions).nodes]
        for at in range(count):
            assert {*reads[at], *needs[at]} <= reachable([at], found)
            assert set(found[at]) <= {*reads[at], *needs[at]}


@pytest.mark.parametrize("schema", ["", "shop."])
def test_a_chain_of_views_has_one_edge_for_each(schema):
    chain = [view(f"{schema}v{at}", f"FROM v{before}") for before, at in pairwise(range(500))]
    assert len(edges(sql("v0", "SELECT 1"), *chain)) == 499


def test_many_writers_and_readers_of_one_table_are_refused_until_an_action_stands_between(monkeypatch):
    monkeypatch.setattr(table_order, "MAX_EDGES", 99)
    writers = [operations(f"w{it}", "INSERT INTO t VALUES (1)") for it in range(10)]
    with pytest.raises(Invalid, match="add an action that depends on a table's writers"):
        graph_of(*writers, *(sql(f"r{it}", "FROM t") for it in range(10)))
    loaded = table("loaded", *(f"w{it}" for it in range(10)))
    assert edges(*writers, loaded, *(sql(f"r{it}", "FROM t", "loaded") for it in range(10))) == set()


def in_file(*actions):
    return Source.of(invocation(graphUri="s3://lake/graph.json")), json.dumps({"actions": actions}).encode()


def test_a_large_graph_gets_the_same_edges_and_holds_up_no_other_namespace():
    actions = [sql(f"t{at}", f"FROM t{at + 1}") for at in range(600)]

    async def both():
        compiler = Compiler()
        large = asyncio.create_task(compiler.graph("noisy", *in_file(*actions)))
        await asyncio.sleep(0)
        await compiler.graph("quiet", *in_file(RATES))
        assert not large.done()
        return await large

    assert [it.needs for it in asyncio.run(both()).nodes] == [it.needs for it in graph_of(*actions).nodes]


def test_the_death_of_the_child_is_not_the_graphs_fault(monkeypatch):
    start = asyncio.create_subprocess_exec

    async def killed(*argv, **options):
        (process := await start(*argv, **options)).kill()
        return process

    monkeypatch.setattr(asyncio, "create_subprocess_exec", killed)
    with pytest.raises(background.Interrupted):
        asyncio.run(Compiler().graph("ns", *in_file(sql("t", "SELECT 1" + " " * 100_000))))
