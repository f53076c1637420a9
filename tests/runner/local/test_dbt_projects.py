"""Whole dbt projects, imported as folders and run on this machine, against `dbt build` over two runs.

`DBT_PROJECTS` may name a folder of more projects, each with its seeds and its packages.
"""

import csv
import os
import shutil
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
import yaml

from tests.support.dbt import dbt_environment, dbt_in  # noqa: F401
from tests.support.projects import write

OTHERS = sorted(Path(os.environ["DBT_PROJECTS"]).iterdir()) if "DBT_PROJECTS" in os.environ else []
TABLES = (
    "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = current_database()"
)
TODAY = datetime.now(UTC).date()


def snapshot(name, **config):
    options = ", ".join(
        f"{key}={it!r}" for key, it in ({"unique_key": "id", "schema": "kept"} | config).items()
    )
    return (
        f"{{% snapshot {name} %}}{{{{ config({options}) }}}} select * from {{{{ ref('events') }}}}"
        f" {{% endsnapshot %}}"
    )


def events(*rows):
    return "id,seen,kind,n\n" + "".join(
        f"{id_},{TODAY - timedelta(age)} 00:00:00,{kind},{n}\n" for id_, age, kind, n in rows
    )


EVERYTHING = {
    "dbt_project.yml": {
        "name": "shop",
        "profile": "shop",
        "on-run-start": [
            "create table if not exists main.runs (phase text)",
            "insert into main.runs values ('start')",
        ],
        "on-run-end": ["insert into main.runs select 'end ' || count(*) from main.grown"],
        "seeds": {"shop": {"events": {"+event_time": "seen"}}},
    },
    "seeds/events.csv": events((1, 4, "a", 1), (2, 4, "a", 2), (3, 1, "b", 3), (4, 0, "b", 4), (5, 3, "", 5)),
    "snapshots/all.sql": "\n".join(
        [
            snapshot("by_time", strategy="timestamp", updated_at="seen", hard_deletes="invalidate"),
            snapshot("by_kind", strategy="check", check_cols=["kind"], unique_key=["id", "n > 0"]),
            snapshot(
                "by_all", strategy="check", check_cols="all", dbt_valid_to_current="timestamp '9999-12-31'"
            ),
        ]
    ),
    "models/inline.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('events') }}",
    "models/grown.sql": "{{ config(materialized='incremental') }} select id, n from {{ ref('inline') }}"
    "{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    "models/batched.sql": "{{ config(materialized='incremental', incremental_strategy='microbatch',"
    f" event_time='last', batch_size='day', begin='{TODAY - timedelta(3)}') }}}}"
    " with own as (select * from {{ ref('events') }}) select max(seen) as last,"
    " sum(n)::int as n from own having count(*) > 0",
    "models/doubled.sql": "select id, n * 2 as n, kind /* a comment */ from {{ ref('events') }}",
    "models/schema.yml": {
        "sources": [
            {
                "name": "raw",
                "schema": "main",
                "tables": [
                    {
                        "name": "events",
                        "config": {
                            "loaded_at_field": "seen",
                            "freshness": {"error_after": {"count": 2, "period": "day"}},
                        },
                    }
                ],
            }
        ],
        "unit_tests": [
            {
                "name": "doubles",
                "model": "doubled",
                "given": [{"input": "ref('events')", "format": "csv", "rows": "id,n\n1,21\n"}],
                "expect": {"rows": [{"n": 42, "kind": None}]},
            }
        ],
    },
}


class Pair:
    def __init__(self, project, dbt, laptop):
        self.project, self.dbt, self.laptop = project, dbt, laptop
        self.begun = datetime.now(UTC).replace(tzinfo=None)

    def run_both(self, expect=0):
        """Return how many tables and rows were compared."""
        theirs = self.dbt("build")
        self.dbt("compile")
        shutil.rmtree(self.laptop.folder / "p", ignore_errors=True)
        self.laptop.headrace("import", "dbt", self.project / "target/manifest.json", "--project", "p")
        has_failed = any(status in ("error", "fail") for status, _ in theirs.values())
        self.states = self.laptop.run("p", expect=expect or int(has_failed))
        with duckdb.connect(self.project / "depot.duckdb") as dbts, self.laptop.lake() as ours:
            dbts.execute("SET file_search_path = ?", [str(self.project)])  # for its views of files
            tables, rows = sorted(dbts.sql(TABLES).fetchall()), 0
            assert sorted(ours.sql(TABLES).fetchall()) == tables
            for query in (f'FROM "{schema}"."{name}"' for schema, name in tables):
                wanted = self._content(dbts, query)
                assert self._content(ours, query) == wanted, query
                rows += len(wanted[1])
        return len(tables), rows

    def _content(self, db, query):
        """The time of a run is not compared, nor a digest of it, nor the last digits of a float's sum."""
        table = db.sql(query)

        def comparable(row):
            is_now = [
                isinstance(it, datetime)
                and self.begun < it.replace(tzinfo=None) < self.begun + timedelta(hours=1)
                for it in row
            ]
            cells = dict(
                zip(
                    table.columns,
                    (
                        "now" if now else f"{it:.10g}" if isinstance(it, float) else it
                        for it, now in zip(row, is_now, strict=True)
                    ),
                    strict=True,
                )
            )
            return cells | ({"dbt_scd_id": "now"} if cells.get("dbt_updated_at") == "now" else {})

        types = [str(it).replace("HUGEINT", "BIGINT") for it in table.types]
        return list(zip(table.columns, types, strict=True)), sorted(
            map(comparable, table.fetchall()), key=repr
        )


@pytest.fixture
def pair(tmp_path, dbt_environment, laptop, request):  # noqa: F811
    project = tmp_path / "dbt"
    shutil.copytree(request.param, project) if isinstance(request.param, Path) else write(
        project, request.param
    )
    name = yaml.safe_load((project / "dbt_project.yml").read_text())["profile"]
    write(
        project,
        {
            "profiles.yml": {
                name: {"target": "it", "outputs": {"it": {"type": "duckdb", "path": "depot.duckdb"}}}
            }
        },
    )
    with dbt_in(project, dbt_environment) as dbt:
        yield Pair(project, dbt, laptop)


@pytest.mark.slow
@pytest.mark.parametrize("pair", [EVERYTHING], indirect=True, ids=["everything"])
def test_snapshots_batches_hooks_freshness_and_unit_tests(pair):
    assert pair.run_both()[0] == 8
    assert "1 passed, 0 failed" in pair.laptop.headrace("test", "p").stdout
    write(
        pair.project,
        {
            "seeds/events.csv": events(
                (1, 4, "a", 9), (2, 0, "c", 2), (3, 1, "b", 7), (5, 3, "d", 5), (6, 3, "a", 6)
            )
        },
    )
    pair.run_both()
    assert pair.laptop.rows("SELECT count(*) FROM main_kept.by_all") == [(10,)]
    write(pair.project, {"seeds/events.csv": events((1, 4, "a", 9))})
    pair.run_both(expect=1)
    assert [name for name, it in pair.states.items() if it == "FAILED"] == ["raw_events__error_after"]


def _change(seed):
    """In every third row, give the columns that are no keys the next row's values, and move its dates on."""
    head, *rows = csv.reader(seed.read_text("utf-8-sig").splitlines())
    rows = list(filter(None, rows))
    for row, following in zip(rows[::3], rows[1::3], strict=False):
        for at, name in enumerate(head):
            if "updated" in name.lower() and row[at]:
                row[at] = f"{date.fromisoformat(row[at][:10]) + timedelta(1)}{row[at][10:]}"
            elif any(it in name.lower() for it in ("name", "amount", "price", "seats", "status", "cost")):
                row[at] = following[at]
    with seed.open("w", newline="") as file:
        csv.writer(file).writerows([head, *rows])


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("pair", OTHERS, indirect=True, ids=lambda it: it.name)
def test_another_project(pair, record_property):
    pair.dbt("seed")  # a source may name one, and dbt would not wait for it
    pair.run_both()
    for seed in (pair.project / "seeds").rglob("*.csv"):
        _change(seed)
    pair.dbt("seed")
    record_property("tables and rows", found := pair.run_both())
    assert found[1] > 0
