import base64
import gzip
import hashlib
import json
import random

import pytest

from headrace.core.documents import graph_file
from headrace.core.documents.parsing import Limits
from headrace.pod.storage import download
from headrace.projects.packaging import PART_BYTES
from tests.support.importing import by_name, imported


def target(name):
    return {"database": "p", "schema": "s", "name": name}


def item(name, *needs, **fields):
    return {"target": target(name), "dependencyTargets": list(map(target, needs)), **fields}


PROJECT = {
    "projectConfig": {"warehouse": "bigquery"},
    "declarations": [item("feed")],
    "tables": [
        item(
            "orders",
            "feed",
            type="incremental",
            canonicalTarget=target("orders") | {"schema": "prod"},
            tags=["daily"],
            query="\nSELECT 'é' AS id\n",
            incrementalQuery="SELECT 2 AS id",
            preOps=["DECLARE a INT64"],
            postOps=["SELECT 1"],
            incrementalPostOps=["SELECT 1"],
            uniqueKey=["id"],
            protected=True,
            onSchemaChange="EXTEND",
            bigquery={
                "partitionBy": "day",
                "updatePartitionFilter": "day > '2030-01-01'",
                "labels": {"a": "b"},
            },
        ),
        item("shards", enumType="VIEW", query="SELECT * FROM `p.s.e_*`", disabled=True, materialized=True),
    ],
    "operations": [item("tidy", "orders", queries=["DELETE FROM s.a WHERE TRUE", " ", "DROP TABLE s.a"])],
    "assertions": [item("positive", "orders", query="SELECT 1", actionDescriptor={"description": "x"})],
    "notebooks": [item("report", "tidy", notebookContents='{"cells": []}')],
    "dataPreparations": [
        item("clean", query="FROM s.feed", load={"maximum": {"columnName": "at"}}, errorTable=target("bad")),
    ],
    "tests": [{"name": "orders_test"}],
}


@pytest.fixture
def compiled(tmp_path):
    def write(project, encoding="utf-8", head=""):
        text = head + json.dumps(project, indent=4, ensure_ascii=False)
        (path := tmp_path / "My Project.json").write_text(text, encoding, newline="\r\n" if head else "\n")
        return path

    return write


def test_every_kind_of_action_is_carried_over(compiled):
    (manifest,), _ = imported("dataform", compiled(PROJECT))
    actions = by_name(manifest)
    assert (manifest["kind"], manifest["metadata"]) == ("WorkflowInvocation", {"name": "my-project"})
    assert manifest["spec"]["declarations"] == [target("feed")]
    assert actions["orders"] == {
        "target": target("orders"),
        "canonicalTarget": target("orders") | {"schema": "prod"},
        "dependsOn": ["p.s.feed"],
        "tags": ["daily"],
        "sql": {
            "type": "INCREMENTAL",
            "dialect": "bigquery",
            "query": "SELECT 'é' AS id",
            "preOperations": ["DECLARE a INT64"],
            "postOperations": ["SELECT 1"],
            "incremental": {"query": "SELECT 2 AS id", "preOperations": []},
            "uniqueKey": ["id"],
            "mergeFilter": "incoming.id IS NOT NULL AND (existing.day > '2030-01-01')",
            "protected": True,
            "onSchemaChange": "EXTEND",
            "partitionBy": "day",
        },
    }
    assert actions["shards"]["disabled"] is True
    assert actions["tidy"]["sql"]["preOperations"] == ["DELETE FROM s.a WHERE TRUE"]
    assert actions["positive"]["sql"]["type"] == "ASSERTION"
    assert actions["report"]["notebook"] == {"contents": '{"cells": []}'}
    assert actions["clean"]["dataPreparation"]["contentsSql"] == {
        "query": "FROM s.feed",
        "loadConfig": {"maximum": {"column": "at"}},
        "errorTable": {"target": target("bad")},
    }


def test_each_loss_has_a_warning(compiled):
    _, warnings = imported("dataform", compiled(PROJECT))
    for expected in [
        "p.s.orders: dropped bigquery.labels",
        "p.s.shards: a materialized view became a plain view",
        "p.s.shards: will fail on DuckLake: cannot translate the wildcard table e_*",
        "p.s.positive: dropped descriptions",
        "orders_test: dropped the unit test",
    ]:
        assert expected in warnings


def table(name, *needs, **fields):
    return item(name, *needs, **{"type": "table", "query": "SELECT 1 AS id"} | fields)


def test_an_incremental_table_keeps_dataforms_defaults(compiled):
    path = compiled({"tables": [table("a", type="incremental", uniqueKey=["`Order Id`"])]})
    sql = by_name(imported("dataform", path)[0][0])["a"]["sql"]
    assert (sql["onSchemaChange"], sql["uniqueKey"]) == ("IGNORE", ["Order Id"])
    assert sql["mergeFilter"] == "incoming.`Order Id` IS NOT NULL"


TAGGED = {"columns": [{"path": ["card", "number"], "bigqueryPolicyTags": ["projects/p/policyTags/2"]}]}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"actionDescriptor": TAGGED}, "would lose the policy tags that protect card.number"),
        (
            {"bigquery": {"partitionExpirationDays": 7}},
            "nothing here expires by bigquery.partitionExpirationDays",
        ),
        ({"bigquery": {"additionalOptions": {"expiration_timestamp": "x"}}}, "nothing here expires"),
        (
            {"bigquery": {"additionalOptions": {"kms_key_name": "k"}}},
            "bigquery.additionalOptions.kms_key_name",
        ),
        ({"bigquery": {"storageUri": "gs://b/t"}}, "bigquery.storageUri cannot be carried over"),
        ({"bigquery": {"preserveGovernanceControls": True}}, "bigquery.preserveGovernanceControls"),
        ({"type": "incremental", "uniqueKey": ["a || b"]}, "the key a || b is not a column's name"),
        ({"retainRows": 5}, "uses retainRows"),
    ],
)
@pytest.mark.parametrize("options", [(), ("--connection", "bq")])
def test_what_would_change_or_expose_the_data_is_refused(compiled, fields, message, options):
    objects, errors = imported("dataform", compiled({"tables": [table("a", **fields)]}), *options, expect=2)
    assert f"p.s.a: {message}" in errors
    assert not objects


def test_two_projects_tables_of_one_name_need_a_connection_that_keeps_them_apart(compiled):
    path = compiled({"tables": [table("a"), table("a", target=target("A") | {"database": "us"})]})
    assert "p.s.a: would be one table with us.s.A" in imported("dataform", path, expect=2)[1]
    assert len(imported("dataform", path, "--connection", "bq")[0][0]["spec"]["actions"]) == 2


def test_skipping_imports_the_rest_and_lists_what_it_left_out(compiled):
    tables = [
        table("cards", actionDescriptor=TAGGED),
        table("totals", "cards", "plain"),
        table("report", "totals"),
        table("shards", query="SELECT * FROM `p.s.e_*`"),
        table("plain"),
    ]
    assert "Add --skip-unsupported" in imported("dataform", compiled({"tables": tables}), expect=2)[1]
    (run,), messages = imported("dataform", compiled({"tables": tables}), "--skip-unsupported")
    assert list(by_name(run)) == ["plain"]
    assert [line.split(": ")[2:4] for line in messages.splitlines() if "depends" in line] == [
        ["p.s.totals", "depends on p.s.cards"],
        ["p.s.report", "depends on p.s.totals"],
    ]
    assert [line.split(": ")[0] for line in messages.splitlines()] == ["left out"] * 4
    only = compiled({"tables": tables[:1]})
    assert "no actions that can be imported" in imported("dataform", only, "--skip-unsupported", expect=2)[1]


def test_a_graph_that_the_operator_would_refuse_is_not_printed(compiled, monkeypatch):
    path = compiled({"tables": [table(f"t{number}") for number in range(1001)]})
    assert "absent" in imported("dataform", path, "--connection", "bq", "--tag", "absent", expect=2)[1]
    monkeypatch.setattr(graph_file, "LIMITS", Limits(text=10_000))
    assert "is larger than" in imported("dataform", path, "--connection", "bq", expect=2)[1]


def test_the_largest_graph_fits_in_as_many_config_maps_as_the_operator_reads():
    assert PART_BYTES * graph_file.MAX_PARTS > graph_file.MAX_BYTES


def test_options_make_a_task_on_another_connection(compiled):
    options = [
        "--schedule",
        "0 2 * * *",
        "--name",
        "shop",
        "-n",
        "team",
        "--tag",
        "daily",
        "--connection",
        "bq",
    ]
    (task,), warnings = imported("dataform", compiled(PROJECT), *options)
    assert (task["kind"], task["metadata"]) == ("LakeTask", {"name": "shop", "namespace": "team"})
    assert task["spec"]["triggerSpec"] == {"type": "RECURRING", "schedule": "0 2 * * *"}
    assert task["spec"]["workflow"]["invocationConfig"] == {"includedTags": ["daily"]}
    assert task["spec"]["workflow"]["actions"][0]["sql"]["connection"] == "bq"
    assert "DuckLake" not in warnings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_shell_with_log_lines_reads_the_same(compiled, encoding):
    expected, _ = imported("dataform", compiled(PROJECT))
    assert imported("dataform", compiled(PROJECT, encoding, '{"level":"INFO"}\nCompiling\n'))[0] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{"tables": [', "not valid JSON"),
        ("[]", "holds no JSON object"),
        ('{"nodes": {}}', "not the output of `dataform compile --json`"),
        ('{"tables": []}', "holds no actions"),
        ('{"tables": [{}]}', "not as the compiler writes it"),
        (
            {"graphErrors": {"compilationErrors": [{"fileName": "a.sqlx", "message": "no"}]}},
            "a.sqlx: did not",
        ),
        ({"assertions": [item("a", "b", query="SELECT 1")]}, "p.s.a: depends on p.s.b"),
        ({"assertions": [item("a", "a", query="SELECT 1")]}, "circle"),
        ({"assertions": [item("a", query="SELECT 1")] * 2}, "target of two actions"),
        ({"assertions": [item("a", jitCode="x")]}, "jitCode"),
        ({"tables": [item("a", type="incremental", query="x", incrementalStrategy=2)]}, "INSERT_OVERWRITE"),
    ],
)
def test_bad_input_prints_no_manifest(text, message):
    objects, errors = imported(
        "dataform", "-", stdin=text if isinstance(text, str) else json.dumps(text), expect=2
    )
    assert message in errors
    assert not objects


@pytest.mark.parametrize("option", [("--schedule", "often"), ("--name", "A b"), ("--publish", "/folder")])
def test_a_bad_option_is_named(compiled, option):
    assert option[0] in imported("dataform", compiled(PROJECT), *option, expect=2)[1]


def unpacked(spec, data):
    assert spec["graphDigest"] == f"sha256:{hashlib.sha256(data).hexdigest()}"
    assert "actions" not in spec
    return json.loads(gzip.decompress(data))


@pytest.mark.parametrize(("count", "size", "parts"), [(1001, 1, 1), (4, 100_000, 3)])
def test_a_large_graph_comes_in_config_maps_that_kubectl_can_apply(compiled, count, size, parts):
    noise = random.Random(0)
    queries = [f"SELECT '{noise.randbytes(size).hex()}'" for _ in range(count)]
    path = compiled({"assertions": [item(f"a{number}", query=it) for number, it in enumerate(queries)]})
    (*maps, run), _ = imported("dataform", path, "--connection", "lake")
    name, _, key = run["spec"]["graphUri"].removeprefix("configmap://").partition("/")
    assert [it["metadata"]["name"] for it in maps] == [name, f"{name}-2", f"{name}-3"][:parts]
    assert maps[0]["metadata"].get("annotations", {}).get("headrace.dev/parts", "1") == str(parts)
    assert all(len(json.dumps(it)) < 256 * 1024 for it in maps)
    graph = unpacked(run["spec"], b"".join(base64.b64decode(it["binaryData"][key]) for it in maps))
    assert [action["sql"]["query"] for action in graph["actions"]] == queries


@pytest.mark.slow
def test_publish_uploads_the_graph_under_its_digest(compiled, tmp_path, empty_s3):
    (inline,), _ = imported("dataform", compiled(PROJECT))
    with empty_s3.in_variables():
        (run,), _ = imported("dataform", compiled(PROJECT), "--publish", "s3://lake/graphs/")
        download(run["spec"]["graphUri"], tmp_path / "stored")
    assert (
        run["spec"]["graphUri"] == f"s3://lake/graphs/{run['spec']['graphDigest'].replace(':', '-')}.json.gz"
    )
    assert unpacked(run["spec"], (tmp_path / "stored").read_bytes()) == inline["spec"]


@pytest.mark.parametrize(
    ("statement", "lost"),
    [
        ("GRANT `roles/bigquery.dataViewer` ON TABLE s.a TO 'user:a@example.com'", "GRANT"),
        ("IF TRUE THEN REVOKE `roles/viewer` ON TABLE s.a FROM 'user:a@example.com'; END IF", "REVOKE"),
        ("CREATE ROW ACCESS POLICY p ON s.a FILTER USING (id = 1)", "ROW ACCESS POLICY"),
        (
            "ALTER TABLE s.a SET OPTIONS(description='a', partition_expiration_days=3)",
            "partition_expiration_days",
        ),
        ("CREATE TABLE s.b OPTIONS(kms_key_name='k') AS SELECT 1 AS id", "kms_key_name"),
        ('EXECUTE IMMEDIATE "ALTER TABLE s.a SET OPTIONS(expiration_timestamp=t)"', "expiration_timestamp"),
    ],
)
def test_sql_that_protects_or_expires_a_table_needs_a_warehouse(statement, lost):
    project = json.dumps({"tables": [item("a", type="table", query="SELECT 1 AS id", postOps=[statement])]})
    assert f"p.s.a: would lose the effect of {lost}" in imported("dataform", "-", stdin=project, expect=2)[1]
    (run,), _ = imported("dataform", "-", "--connection", "warehouse", stdin=project)
    assert by_name(run)["a"]["sql"]["postOperations"] == [statement]


def test_sql_that_only_mentions_a_protection_is_imported():
    queries = [
        "DELETE FROM s.a WHERE kms_key_name = 'grant on' -- REVOKE ALL ON s.a",
        "ALTER TABLE s.a SET OPTIONS(description='CREATE POLICY', expiration_timestamp=NULL)",
    ]
    assert imported("dataform", "-", stdin=json.dumps({"operations": [item("b", queries=queries)]}))[0]


def test_an_unknown_kind_of_action_is_refused_and_named_dependencies_are_kept():
    tables = [
        item(name, type="table", query="SELECT 1 AS id", dependencies=needs) | {"name": f"s.{name}"}
        for name, needs in (("a", []), ("b", ["s.a"]))
    ]
    project = json.dumps({"tables": tables, "models": [item("c")], "targets": [target("a")]})
    (run,), messages = imported("dataform", "-", "--skip-unsupported", stdin=project)
    assert "p.s.c: is one of the models, which cannot be carried over" in messages
    assert {name: it.get("dependsOn") for name, it in by_name(run).items()} == {"a": None, "b": ["p.s.a"]}


def test_a_pasted_code_fence_is_named_with_its_line():
    pasted = f"```json\n{json.dumps(PROJECT, indent=1)}\n```\n"
    line = pasted.count("\n")
    assert f"line {line} is a Markdown code fence" in imported("dataform", "-", stdin=pasted, expect=2)[1]


def test_a_project_folder_builds_to_the_actions_that_the_import_prints(headrace, tmp_path):
    odd = item("a/b*/", type="incremental", query="SELECT 1 AS n", incrementalQuery="SELECT 2 /* two */ AS n")
    (tmp_path / "graph.json").write_text(json.dumps(PROJECT | {"tables": [*PROJECT["tables"], odd]}))
    options = (tmp_path / "graph.json", "--connection=big", "--schedule=@daily")
    ((printed,), _) = imported("dataform", *options)
    headrace("import", "dataform", *options, "--project", tmp_path / "shop")
    built = json.loads(headrace("build", tmp_path / "shop", "-ojson").stdout)

    def actions(task):
        found = {it["target"]["name"]: it for it in task["spec"]["workflow"]["actions"]}
        for sql in (it["sql"] for it in found.values() if "sql" in it):
            sql |= {"query": sql["query"].strip(), "origin": None}
        return found

    assert actions(built) == actions(printed)
    assert sorted(it.name for it in (tmp_path / "shop/models/s").iterdir())[:2] == ["a_b__.sql", "orders.sql"]
