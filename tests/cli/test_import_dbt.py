"""Manifests cut down to what the importer reads. tests/runner/dbt/test_dbt.py imports dbt's own."""

import csv
import io
import json
import random
import tracemalloc
from datetime import date, datetime

import duckdb
import pytest

from headrace.importers.dbt import order, seeds
from headrace.sql.dialects.translate import Translator
from headrace.sql.model import Table
from tests.support.importing import by_name, imported, unpacked_actions


def node(name, *needs, kind="model", raw="select 1", macros=(), **config):
    return {
        "resource_type": kind,
        "name": name,
        "schema": "s",
        "package_name": "shop",
        "relation_name": f"s.{name}",
        "original_file_path": f"seeds\\{name}.csv",
        "raw_code": raw,
        "compiled_code": "select 1",
        "config": {"materialized": "table"} | config,
        "depends_on": {"nodes": list(needs), "macros": list(macros)},
    }


@pytest.fixture
def manifest(tmp_path):
    def write(*nodes, seed=None, adapter="duckdb", macros=()):
        for folder in ("target", "seeds"):
            (tmp_path / folder).mkdir(exist_ok=True)
        if seed is not None:
            (tmp_path / "seeds/a.csv").write_bytes(seed)
        document = {
            "metadata": {"dbt_schema_version": "dbt/manifest/v12.json", "adapter_type": adapter},
            "nodes": {it["name"]: it for it in nodes},
            "sources": {
                "feed": {"schema": "raw", "identifier": "feed"},
                "source.a": {"schema": "s", "identifier": "a"},
            },
            "macros": {
                "outer": {
                    "package_name": "shop",
                    "macro_sql": "{{ inner() }}",
                    "depends_on": {"macros": ["inner"]},
                },
                "inner": {"package_name": "shop", "macro_sql": "{{ run_started_at }}"},
                **{it["name"]: it for it in macros},
            },
        }
        (tmp_path / "target/manifest.json").write_text(json.dumps(document))
        return tmp_path / "target/manifest.json"

    return write


def test_a_test_comes_before_what_is_downstream_of_all_that_it_reads(manifest):
    path = manifest(
        node("a", "feed"),
        node("inline", "a", materialized="ephemeral"),
        node("b", "inline"),
        node("c", "b"),
        node("of_a", "a", kind="test"),
        node("of_a_and_b", "a", "b", kind="test", severity="WARN"),
    )
    (run,), _ = imported("dbt", path)
    assert {name: action["dependsOn"] for name, action in by_name(run).items()} == {
        "a": ["raw.feed"],
        "b": ["s.a", "s.of_a"],
        "c": ["s.b", "s.of_a_and_b"],
        "of_a": ["s.a"],
        "of_a_and_b": ["s.a", "s.b"],
    }
    assert by_name(run)["of_a_and_b"]["sql"]["warnOnly"] is True
    assert run["spec"]["declarations"] == [{"schema": "raw", "name": "feed"}]


@pytest.mark.parametrize("seed", range(30))
def test_each_model_waits_for_exactly_the_tests_whose_parents_are_all_upstream(seed, monkeypatch):
    monkeypatch.setattr(order, "_TESTS_AT_ONCE", 3)
    pick, models = random.Random(seed), [f"m{number}" for number in range(15)]
    parents = {name: pick.sample(models[:at], min(at, pick.randint(0, 3))) for at, name in enumerate(models)}
    tests = {f"t{number}": pick.sample(models, pick.randint(1, 3)) for number in range(12)}
    ephemeral = set(pick.sample(models, 3))
    needs = order.dependencies(parents | tests, set(tests), ephemeral)

    def upstream(name, edges):
        return set(edges[name]).union(*(upstream(it, edges) for it in edges[name]))

    for name in set(models) - ephemeral:
        above = upstream(name, parents)
        gates = {test for test, read in tests.items() if above.issuperset(read)}
        assert upstream(name, needs) == (above - ephemeral) | gates


def test_ordering_a_chain_of_tested_models_takes_memory_in_proportion():
    def peak(count):
        parents = {f"m{n}": [f"m{n - 1}"] * bool(n) for n in range(count)}
        tests = {f"t{n}": [f"m{n}"] for n in range(count)} | {
            f"r{n}": [f"m{n}", "m0"] for n in range(1, count)
        }
        tracemalloc.start()
        order.dependencies(parents | tests, set(tests), set())
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(6400) < 12 * peak(640)


def sql_of(path, name="a"):
    return by_name(imported("dbt", path)[0][0])[name]["sql"]


def incremental(raw="select 1", compiled="select 1", **config):
    return node("a", raw=raw, materialized="incremental", **config) | {
        "compiled_code": compiled,
        "alias": "a",
    }


@pytest.mark.parametrize(
    "guard",
    [
        "{% if is_incremental() %}LATER{% else %}FIRST{% endif %}",
        "{% if not is_incremental() %}FIRST{% else %}LATER{% endif %}",
        "{% if load_relation(this) is not none %}LATER{% else %}FIRST{% endif %}",
        "{% if load_relation(this) is none -%}  FIRST  {%- else %}LATER{% endif %}",
        "{% if adapter.get_relation(this.database, this.schema, identifier=this.name) %}"
        "LATER{% else %}FIRST{% endif %}",
    ],
)
@pytest.mark.parametrize("compiled", ["where true", "where n > (select max(n) from s.a)"])
def test_a_guard_gives_both_queries_whichever_was_compiled(manifest, guard, compiled):
    guard = guard.replace("FIRST", "where true").replace("LATER", "where n > (select max(n) from {{ this }})")
    raw = f"{{{{ config(unique_key='n') }}}}\nselect {{{{ cents('n') }}}} from t {guard}"
    sql = sql_of(manifest(incremental(raw, f"\nselect n / 100 from t {compiled}")))
    assert sql["query"] == "select n / 100 from t where true"
    assert sql["incremental"] == {"query": "select n / 100 from t where n > (select max(n) from s.a)"}


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ("select 1 {% if is_incremental() %}{{ var('filter') }}{% endif %}", "through is_incremental"),
        ("select 1 {% if is_incremental() and var('x') %}limit 0{% endif %}", "through is_incremental"),
        (
            "{% set old = load_relation(this) %}select 1{% if old %} limit 0{% endif %}",
            "through load_relation",
        ),
        ("select 1 {% if load_relation(ref('b')) %}limit 0{% endif %}", "through load_relation"),
        ("{{ x() }} {% if is_incremental() %}-{% endif %}{{ x() }}", "cannot find its incremental block"),
        ("select {{ run_query('select 1')[0][0] }}", "reads the warehouse, through run_query"),
        ("select {{ adapter.get_columns_in_relation(this) | length }}", "reads the warehouse"),
        ("{% set clock = modules.datetime.datetime %}select {{ clock . now () }}", "through clock.now"),
        ("select {{ [1, 2] | random }}", "through random"),
        ("{% set ask = run_query %}select {{ ask('select 1')[0][0] }}", "through run_query"),
        ("select 1 {% if flags.WHICH == 'compile' %}limit 0{% endif %}", "through WHICH"),
        ("select {{ var('today') }}", "through run_started_at"),
    ],
)
def test_jinja_that_one_compilation_cannot_stand_for_is_refused(manifest, tmp_path, raw, message):
    (tmp_path / "dbt_project.yml").write_text("vars: {shop: {today: '{{ run_started_at }}'}}")
    assert message in imported("dbt", manifest(incremental(raw, "select 1 + 1")), expect=2)[1]


@pytest.mark.parametrize(
    ("adapter", "config", "expected"),
    [
        ("duckdb", {}, {"strategy": "DELETE_INSERT", "mergeFilter": 'incoming."Order Id" IS NOT NULL'}),
        ("postgres", {"incremental_strategy": "merge"}, {"mergeFilter": 'incoming."Order Id" IS NOT NULL'}),
        ("snowflake", {}, {"mergeFilter": 'incoming."Order Id" IS NOT NULL'}),
        ("databricks", {"unique_key": ["`Order Id`"]}, {}),
    ],
)
def test_a_key_matches_as_in_the_adapters_strategy(manifest, adapter, config, expected):
    sql = sql_of(manifest(incremental(**{"unique_key": '"Order Id"'} | config), adapter=adapter))
    assert sql == {
        **{"dialect": adapter, "type": "INCREMENTAL", "query": "select 1", "onSchemaChange": "IGNORE"},
        **{"uniqueKey": ["Order Id"], **expected},
    }


def test_a_key_means_nothing_where_dbt_appends_or_rebuilds(manifest):
    assert "uniqueKey" not in sql_of(manifest(incremental(unique_key="id"), adapter="spark"))
    assert sql_of(manifest(incremental(unique_key="id", full_refresh=True)))["type"] == "TABLE"


def contracted(*constraints, **column):
    column |= {"data_type": "varchar(3)", "constraints": list(constraints)}
    return node("a", contract={"enforced": True}) | {"columns": {"id": column}}


def test_a_contract_keeps_what_the_warehouse_enforces(manifest):
    model = contracted({"type": "primary_key"}, {"type": "check", "expression": "id <> ''"})
    columns = [{"name": "id", "type": "varchar(3)"}]
    assert sql_of(manifest(model, adapter="postgres"))["checks"] == {
        **{"columns": columns, "notNull": ["id"], "unique": [["id"]]},
        "conditions": ["length(id) <= 3", "id <> ''"],
    }
    (run,), warnings = imported("dbt", manifest(model, adapter="snowflake"))
    assert by_name(run)["a"]["sql"]["checks"] == {"columns": columns, "conditions": ["length(id) <= 3"]}
    assert "primary_key constraint, which snowflake does not enforce" in warnings
    indexed = node("a", indexes=[{"columns": ["id"], "unique": True}, {"columns": ["day"]}])
    assert sql_of(manifest(indexed))["checks"] == {"unique": [["id"]]}


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        (node("a", grants={"select": ["analysts"]}), "would lose the protection of grants"),
        (contracted(policy_tags=["pii"]), "would lose the protection of policy_tags of id"),
        (contracted({"type": "foreign_key", "to": "b"}), "its contract has a foreign_key"),
        (contracted({"type": "custom", "expression": "masking policy m"}), "its contract has a constraint"),
        (node("a", partition_expiration_days=7), "nothing here expires by partition_expiration_days"),
        (node("a", on_table_exists="skip"), "uses on_table_exists"),
        (incremental(merge_update_condition="false"), "uses merge_update_condition"),
        (incremental(unique_key="a || b"), "the key a || b is not a column's name"),
        (incremental(incremental_strategy="microbatch"), "is a microbatch model without event_time"),
        (incremental(incremental_strategy="custom"), "uses the incremental strategy custom"),
        (
            node("a", **{"post-hook": [{"sql": "revoke all on {{ this }} from x"}]}),
            "would lose the effect of REVOKE",
        ),
        (
            node("a") | {"unrendered_config": {"alias": "a_{{ invocation_id }}"}},
            "its name or settings depend",
        ),
        (node("a", kind="operation"), "is a hook that is not compiled"),
        (
            node("a") | {"compiled_code": "from (select * from t where false limit 0)"},
            "was compiled with --empty",
        ),
    ],
)
def test_what_would_change_or_expose_the_data_is_refused(manifest, refused, message):
    objects, errors = imported("dbt", manifest(refused), expect=2)
    assert f"a: {message}" in errors
    assert not objects


def test_a_tag_selects_the_tests_of_its_models_as_in_dbt(manifest, headrace):
    daily = {"tags": ["daily"]}
    tests = [node(f"of_{it}", it, kind="test") for it in "ac"]
    path = manifest(node("a") | daily, node("b", "a") | daily, node("c"), *tests)
    run = headrace("import", "dbt", path, "--tag", "daily").stdout
    assert headrace("plan", "-", stdin=run).stdout.split() == ["s.a", "s.of_a", "s.b"]


PROPERTIES = """
sources:
- name: raw
  description: "{{ run_started_at }}"
  tables: [{name: still}, {name: daily, identifier: "events_{{ modules.datetime.date.today() }}"}]
models:
- name: a
  columns:
  - name: id
    data_tests: [not_null, {unique: {config: {where: "day > '{{ run_started_at }}'"}}}]
- {name: b, config: {enabled: "{{ run_started_at.day == 1 }}"}}
"""


def test_settings_that_depend_on_the_run_are_found_in_the_projects_files(manifest, tmp_path):
    written = {"original_file_path": "schema.yml", "package_name": "shop"}
    test = written | {"file_key_name": "models.a", "column_name": "id"}
    path = manifest(
        *(node(name) | {"patch_path": "shop://schema.yml"} for name in "ab"),
        *(
            node(it, "a", kind="test") | test | {"test_metadata": {"name": it}}
            for it in ("not_null", "unique")
        ),
        *(node(f"of_{it}", it) for it in ("still", "daily")),
    )
    source = written | {"source_name": "raw", "schema": "raw"}
    sources = {it: source | {"name": it, "identifier": it} for it in ("still", "daily")}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"sources": sources}))
    assert "schema.yml: is missing, so its Jinja was not checked" in imported("dbt", path)[1]
    (tmp_path / "schema.yml").write_text(PROPERTIES)
    (run,), messages = imported("dbt", path, "--skip-unsupported")
    assert list(by_name(run)) == ["a", "not_null", "of_still"]
    assert "daily: its name or settings depend on the run, through date.today" in messages


def test_a_macro_that_names_tables_after_the_run_is_refused(manifest):
    own = {"name": "generate_schema_name", "package_name": "shop", "macro_sql": "{{ run_started_at.year }}"}
    assert "through run_started_at" in imported("dbt", manifest(node("a"), macros=[own]), expect=2)[1]


def test_a_project_that_replaces_a_materialization_is_refused(manifest):
    own = {"name": "materialization_table_default", "package_name": "shop", "macro_sql": ""}
    _, errors = imported("dbt", manifest(node("a"), macros=[own]), "--skip-unsupported", expect=2)
    assert "materialization_table_default: changes how dbt writes tables" in errors


def test_hooks_run_in_dbts_order_and_may_ask_if_the_table_exists(manifest):
    before = [
        {"sql": "{% if is_incremental() %}delete from {{ this }}{% endif %}", "transaction": True},
        {"sql": "select 0", "transaction": False},
    ]
    after = [
        {"sql": "select 2", "transaction": False},
        {"sql": "select '{{ this.schema }}'", "transaction": True},
    ]
    sql = sql_of(manifest(incremental(**{"pre-hook": before, "post-hook": after})))
    assert (sql["preOperations"], sql["postOperations"]) == (["select 0"], ["select 's'", "select 2"])
    assert sql["incremental"] == {"preOperations": ["select 0", "delete from s.a"]}


def test_skipping_leaves_out_all_that_reads_a_refused_node_or_waits_for_its_test(manifest):
    path = manifest(
        node("a", kind="snapshot"),
        node("by_source", "source.a"),
        node("inline", raw="{{ invocation_id }}", materialized="ephemeral"),
        node("by_ephemeral", "inline"),
        node("kept"),
        node("of_kept", "kept", kind="test", raw="{{ run_started_at }}"),
        node("untested", "kept"),
        node("of_untested", "untested", kind="test", store_failures=True),
    )
    (run,), messages = imported("dbt", path, "--skip-unsupported")
    assert list(by_name(run)) == ["kept"]
    for expected in (
        "by_source: depends on s.a",
        "by_ephemeral: depends on s.inline",
        "untested: depends on s.of_kept",
    ):
        assert f"left out: {path}: s.{expected}" in messages


def test_each_model_that_depends_on_the_run_is_refused_by_name(manifest):
    path = manifest(
        node("grows", raw="select {{ is_incremental() }}", materialized="incremental"),
        node("stamped", raw="select {{ outer() }}", macros=["outer"]),
        node("history", kind="snapshot"),
        node("learned") | {"language": "python"},
        node("parsed") | {"compiled_code": None},
        node("hooked", **{"post-hook": [{"sql": "{{ grant() }}"}]}),
        node("innocent", raw="select 1 as run_started_at {# {{ is_incremental() }} #}"),
    )
    objects, errors = imported("dbt", path, expect=2)
    for expected in [
        "grows: its SQL depends on the run, through is_incremental",
        "stamped: its SQL depends on the run, through run_started_at",
        "history: is a snapshot",
        "learned: is a Python model",
        "parsed: is not compiled",
        "hooked: its post-hook uses Jinja",
    ]:
        assert expected in errors
    assert "innocent" not in errors
    assert not objects


def test_a_threshold_decides_whether_a_test_gives_rows(manifest):
    path = manifest(node("lax", kind="test", error_if="> 1"), node("strict", kind="test", error_if="> 0"))
    actions = by_name(imported("dbt", path)[0][0])
    assert {name: duckdb.sql(it["sql"]["query"]).fetchall() for name, it in actions.items()} == {
        "lax": [],
        "strict": [(1,)],
    }


@pytest.mark.parametrize(
    ("seed", "rows"),
    [
        (
            '\ufeffid,"a ""b""",zip,day,x\r\n1,"it\'s, é",01,2030-01-02,\r\n\r\n2,,02,,0.5\r\n',
            [(1, "it's, é", "01", date(2030, 1, 2), None), (2, None, "02", None, 0.5)],
        ),
        ("id,zip\n", []),
    ],
)
@pytest.mark.parametrize("adapter", ["duckdb", "bigquery", "postgres", "snowflake", "spark"])
def test_a_seed_becomes_a_query_with_its_types(manifest, seed, rows, adapter):
    path = manifest(node("a", kind="seed", column_types={"zip": "text"}), seed=seed.encode(), adapter=adapter)
    query = by_name(imported("dbt", path)[0][0])["a"]["sql"]["query"]
    assert duckdb.sql(Translator(adapter, "duckdb", Table("a")).statement(query).sql).fetchall() == rows


def loaded(path):
    """The seed's table, after its actions have run in order on DuckDB."""
    database = duckdb.connect()
    database.execute("CREATE SCHEMA s")
    for action in unpacked_actions(imported("dbt", path)[0]):
        sql, name = action["sql"], action["target"]["name"]
        translate = Translator(sql["dialect"], "duckdb", Table(name)).statement
        database.execute(f"CREATE TABLE s.{name} AS {translate(sql['query']).sql}")
        for statement in ";".join(sql.get("postOperations", [])).split(";"):
            database.execute(statement and translate(statement).sql)
    assert database.sql("SELECT table_name FROM duckdb_tables()").fetchall() == [("a",)]
    return database.sql("FROM s.a")


def test_a_seed_keeps_long_ids_and_reads_times_as_dbt_does(manifest):
    seed = b"card,wide,seen,day\n4000000000000000001,99999999999999999999,2030-01-02 9:30:00,2030-1-2\n"
    table = loaded(manifest(node("a", kind="seed"), seed=seed))
    assert list(map(str, table.types)) == ["BIGINT", "DECIMAL(38,0)", "TIMESTAMP", "DATE"]
    assert table.fetchall() == [
        (4000000000000000001, 10**20 - 1, datetime.fromisoformat("2030-01-02 09:30"), date(2030, 1, 2))
    ]


def test_single_quotes_that_duckdb_would_take_off_are_refused_until_they_are_quoted(manifest):
    path = manifest(node("a", kind="seed"), seed=b"id,note\n1,it's\n2,'b'\n")
    assert "line 3 has a value in single quotes" in imported("dbt", path, expect=2)[1]
    assert loaded(manifest(node("a", kind="seed"), seed=b"note\n\"'b'\"\n")).fetchall() == [("'b'",)]


def test_a_seed_may_hold_what_looks_like_a_placeholder(manifest):
    path = manifest(node("a", kind="seed"), seed=b"text\n${name}\nOn ${job_date}\n")
    assert loaded(path).fetchall() == [("${name}",), ("On ${job_date}",)]


@pytest.mark.parametrize("adapter", ["duckdb", "bigquery", "postgres", "spark"])
def test_a_large_seed_is_loaded_in_parts_that_are_then_dropped(manifest, monkeypatch, lake_servers, adapter):
    monkeypatch.setattr(seeds, "_PART_BYTES", 2000)
    notes = ['a "b"', "it's", "|~^#@", "line\nbreak\\n", "é😀\x1f", "${day}", None, "; -- x"]
    rows = [(number, notes[number % len(notes)]) for number in range(200)]
    csv.writer(text := io.StringIO()).writerows([("id", "note"), *rows])
    path = manifest(node("a", kind="seed"), seed=text.getvalue().encode(), adapter=adapter)
    lake, actions = lake_servers(), unpacked_actions(imported("dbt", path)[0])
    assert len(actions) > 3
    assert set(lake.run_graph(actions).values()) == {"SUCCEEDED"}
    assert lake.rows("FROM s.a") == sorted(rows, key=repr)
    assert lake.rows("SELECT table_name FROM duckdb_tables() WHERE schema_name = 's'") == [("a",)]


@pytest.mark.slow
def test_a_seed_of_ten_megabytes_imports_validates_and_loads(manifest, headrace):
    noise = random.Random(0)
    rows = [(4 * 10**18 + number, f"x{noise.randbytes(15).hex()}") for number in range(200_000)]
    seed = "card,note\n" + "".join(f"{card},{note}\n" for card, note in rows)
    assert len(seed) > 10**7
    path = manifest(node("a", kind="seed"), seed=seed.encode())
    assert "manifest: valid" in headrace("validate", "-", stdin=headrace("import", "dbt", path).stdout).stdout
    assert loaded(path).order("card").fetchall() == rows


@pytest.mark.parametrize(
    ("seed", "message"),
    [
        (None, "--project-dir"),
        (b"", "must start with"),
        (b"a\n\xe9", "not UTF-8"),
        (b"a\nb\x00", "line 2 has a NUL character"),
        (b"a,b\n1", "row 1 has 1 values"),
        (b"a;b\n1;2", 'set the seed\'s delimiter to ";"'),
        (b'a\n"1,5"', 'the column a holds "1,5", which may be text or a number'),
        (b"a\n1e999999", "has over 38 digits"),
        (b"a\n2030-01-02T23:30:00+02:00", "would lose the offset"),
    ],
)
def test_a_seed_that_cannot_be_read_is_named(manifest, seed, message):
    path = manifest(node("a", kind="seed"), seed=seed, adapter="postgres")
    assert message in imported("dbt", path, expect=2)[1]


def test_a_manifest_from_before_dbt_1_3_is_refused_with_the_remedy(manifest, headrace):
    path = manifest(node("a"))
    path.write_text(path.read_text().replace("manifest/v12", "manifest/v6"))
    result = headrace("import", "dbt", str(path), "--name", "shop", expect=2)
    assert "with dbt 1.3 or later" in result.stderr


@pytest.mark.parametrize(
    ("adapter", "layout", "kept"),
    [
        ("bigquery", {"field": "day", "granularity": "month"}, [(1, 1), (2, 9)]),
        ("bigquery", {"field": "day"}, [(1, 1), (2, 2), (2, 9)]),
        ("databricks", ["day"], [(1, 1), (2, 2), (2, 9)]),
        ("snowflake", None, [(2, 9)]),
    ],
)
def test_insert_overwrite_replaces_what_its_warehouse_would(manifest, lake_servers, adapter, layout, kept):
    config = {"incremental_strategy": "insert_overwrite", "partition_by": layout}
    sql, lake = sql_of(manifest(incremental(**config), adapter=adapter)), lake_servers()
    for rows in ((("01-01", 1), ("02-02", 2)), (("02-09", 9),)):
        query = " UNION ALL ".join(f"SELECT CAST('2030-{day}' AS DATE) AS day, {n} AS n" for day, n in rows)
        lake.sql("a", sql["type"], **{key: it for key, it in sql.items() if key != "type"} | {"query": query})
    assert lake.rows("SELECT month(day), n FROM shop.a") == kept


@pytest.mark.parametrize("adapter", ["bigquery", "databricks", "postgres", "snowflake", "trino"])
def test_a_snapshot_and_batches_in_another_dialect_run_twice(manifest, lake_servers, adapter):
    source = {"compiled_code": "select id, seen from s.src"}
    batches = {"event_time": "seen", "begin": "2020-01-01T00:00:00", "batch_size": "year"}
    path = manifest(
        node(
            "kept",
            kind="snapshot",
            materialized="snapshot",
            strategy="timestamp",
            unique_key="id",
            updated_at="seen",
        )
        | source,
        incremental(incremental_strategy="microbatch", **batches) | source,
        adapter=adapter,
    )
    actions, lake = unpacked_actions(imported("dbt", path)[0]), lake_servers()
    lake.schema, type_ = "s", "TIMESTAMPTZ" if adapter in ("bigquery", "databricks") else "TIMESTAMP"
    for seen in ("TIMESTAMP '2021-01-01'", "now()"):
        lake.sql("src", "TABLE", f"SELECT 1::BIGINT AS id, CAST({seen} AS {type_}) AS seen")
        assert set(lake.run_graph(actions).values()) == {"SUCCEEDED"}, lake.run_graph(actions)
    assert lake.rows("SELECT count(*), count(dbt_valid_to), (SELECT count(*) FROM s.a) FROM s.kept") == [
        (2, 1, 2)
    ]
