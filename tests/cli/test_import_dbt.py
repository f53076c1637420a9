"""Manifests cut down to what the importer reads. tests/runner/test_dbt.py imports dbt's own."""

import json
from datetime import date

import duckdb
import pytest

from headrace.sql.model import Table
from headrace.sql.translate import Translator
from tests.support.importing import by_name, imported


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
    def write(*nodes, seed=None, adapter="duckdb"):
        for folder in ("target", "seeds"):
            (tmp_path / folder).mkdir(exist_ok=True)
        if seed is not None:
            (tmp_path / "seeds/a.csv").write_bytes(seed)
        document = {
            "metadata": {"dbt_schema_version": "dbt/manifest/v12.json", "adapter_type": adapter},
            "nodes": {it["name"]: it for it in nodes},
            "sources": {"feed": {"schema": "raw", "identifier": "feed"}},
            "macros": {
                "outer": {
                    "package_name": "shop",
                    "macro_sql": "{{ inner() }}",
                    "depends_on": {"macros": ["inner"]},
                },
                "inner": {"package_name": "shop", "macro_sql": "{{ run_started_at }}"},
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


def test_each_model_that_depends_on_the_run_is_refused_by_name(manifest):
    path = manifest(
        node("grows", raw="select 1 {% if is_incremental() %} where false {% endif %}"),
        node("stamped", raw="select {{ outer() }}", macros=["outer"]),
        node("history", kind="snapshot"),
        node("learned") | {"language": "python"},
        node("parsed") | {"compiled_code": None},
        node("hooked", **{"post-hook": [{"sql": "{{ grant() }}"}]}),
        node("innocent", raw="select 1 as run_started_at {# {{ is_incremental() }} #}"),
    )
    objects, errors = imported("dbt", path, expect=2)
    for expected in [
        "grows: its SQL depends on the run, through is_incremental; run the project with a `dbt` action",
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


@pytest.mark.parametrize(
    ("seed", "message"),
    [
        (None, "--project-dir"),
        (b"", "must start with"),
        (b"a\n\xe9", "not UTF-8"),
        (b"a,b\n1", "row 1 has 1 values"),
    ],
)
def test_a_seed_that_cannot_be_read_is_named(manifest, seed, message):
    assert message in imported("dbt", manifest(node("a", kind="seed"), seed=seed), expect=2)[1]
