"""`build`, and the other commands that only read a project."""

import base64
import io
import json
import random
import shutil
import subprocess
import zipfile

import pytest
import yaml

from headrace.projects import packaging
from tests.support.manifests import action, invocation, protocol, step, table, task
from tests.support.projects import MODELS, mixed, write
from tests.support.waiting import dig


def built(headrace, folder, *options):
    return list(yaml.safe_load_all(headrace("build", folder, *options).stdout))


def archived(config_map):
    (data,) = config_map["binaryData"].values()
    return zipfile.ZipFile(io.BytesIO(base64.b64decode(data))).namelist()


def test_the_same_files_give_the_same_bytes_wherever_they_are_and_the_result_is_valid(headrace, tmp_path):
    files, _ = mixed()
    text = headrace("build", write(tmp_path / "one", files)).stdout
    saved = {name: "\ufeff" + it.replace("\n", "\r\n") for name, it in files.items() if name.endswith(".sql")}
    assert headrace("build", write(tmp_path / "other", dict(reversed(files.items())) | saved)).stdout == text
    assert "LakeTask/shop: valid" in headrace("validate", "-", stdin=text).stdout
    before = built(headrace, tmp_path / "one")[0]["metadata"]["name"]
    write(tmp_path / "one", {"jobs/helpers/numbers.py": "times = max\n"})
    assert built(headrace, tmp_path / "one")[0]["metadata"]["name"] != before


def test_what_git_ignores_is_left_out_also_by_the_rules_of_the_repository_above(headrace, tmp_path):
    kept = ["keep.log", "main.py", "sub/deep.py"]
    left_out = [
        ".env",
        "a.log",
        "__pycache__/m.pyc",
        ".git/config",
        ".headrace/x",
        "sub/own.txt",
        "cache/a.py",
    ]
    rules = {
        ".git/HEAD": "",
        ".gitignore": ".env\n",
        "p/.gitignore": "\ufeff*.log\r\n!keep.log\r\ncache/\r\n.gitignore\n",
    }
    files = {f"p/code/{it}": "x" for it in (*kept, *left_out)} | {"p/code/sub/.gitignore": "/own.txt"}
    others = {
        "p/cache/old.yaml": task("ignored"),
        "p/data.json": "[1, 2]",
        "p/kustomization.yaml": "resources: []",
    }
    write(tmp_path, rules | files | others | {"p/task.yaml": task(script={"uri": "./code"})})
    config_map, manifest = built(headrace, tmp_path / "p")
    assert (archived(config_map), manifest["metadata"]["name"]) == (kept, "job")


@pytest.mark.parametrize("rules", ["repository/.git/info/exclude", "settings/git/ignore"])
def test_a_file_that_only_this_machines_git_ignores_is_not_packed(headrace, tmp_path, monkeypatch, rules):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    files = {"code/main.py": "", "code/.env": "KEY=1", "task.yaml": task(script={"uri": "./code"})}
    folder = write(tmp_path / "repository/p", files)
    subprocess.run(["git", "init", "-q", folder.parent], check=True)
    write(tmp_path, {rules: ".env\n"})
    result = headrace("build", folder, expect=2)
    assert (result.stdout, "Git ignores code/.env only on this machine" in result.stderr) == ("", True)
    write(folder, {".gitignore": ".env"})
    assert archived(built(headrace, folder)[0]) == ["main.py"]
    write(tmp_path, {rules: "p/\n"})  # rules that ignore the whole project do not count
    assert archived(built(headrace, folder)[0]) == ["main.py"]


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ({"script": {"uri": "./../secret.py"}}, "leaves the project's folder"),
        ({"script": {"uri": "./link.py"}}, "link.py is a link that leaves the project"),
        ({"script": {"uri": "./code"}}, "code/inner.py is a link that leaves the project"),
        ({"script": {"uri": "./ignored.py"}}, "Git ignores it"),
        ({"script": {"uri": "./alias.py"}}, "is a link to ignored.py, which Git ignores"),
        ({"script": {"uri": "./absent.py"}}, "there is no ./absent.py"),
        ({"sql": {"type": "TABLE", "query": "FROM read_csv('../secret.py')"}}, "leaves the project's folder"),
        ({"sql": {"type": "TABLE", "query": "FROM './none/*.csv'"}}, "no file of the project matches"),
        ({"sql": {"type": "VIEW", "query": "FROM read_text('./code/main.py')"}}, "make it a TABLE"),
        ({"sql": {"queryUri": "s3://lake/q.sql"}}, "must name a file of the project"),
        ({"workflow": {"sqlFolder": "./code"}}, "holds no SCHEMA/NAME.sql"),
    ],
)
def test_a_path_that_is_no_part_of_the_project_is_refused_at_its_line(headrace, tmp_path, program, message):
    files = {"task.yaml": task(**program), "code/main.py": "", "ignored.py": "", ".gitignore": "ignored.py"}
    folder = write(write(tmp_path, {"secret.py": "password"}) / "p", files)
    for name, target in (
        ("link.py", "../secret.py"),
        ("code/inner.py", "../../secret.py"),
        ("alias.py", "ignored.py"),
    ):
        (folder / name).symlink_to(target)
    result = headrace("build", folder, expect=2)
    assert (result.stdout, message in result.stderr) == ("", True), result.stderr
    assert result.stderr.startswith((f"{folder}/task.yaml:7: ", f"{folder}/task.yaml:8: "))


@pytest.mark.parametrize("command", [("build",), ("run", "--local")])
@pytest.mark.parametrize(
    ("pattern", "rule"), [("./data/*/*.csv", "b.csv"), ("data/*/*.csv", "new/"), ("./**/*.csv", "new/")]
)
def test_a_pattern_is_refused_if_git_ignores_some_of_its_files(
    headrace, tmp_path, monkeypatch, command, pattern, rule
):
    files = {"data/old/a.csv": "n\n1\n", "data/new/b.csv": "n\n2\n", ".gitignore": rule}
    write(tmp_path, files | {"task.yaml": MODELS, "models/s/t.sql": f"FROM read_csv('{pattern}')"})
    monkeypatch.chdir(tmp_path)
    said = headrace(*command, expect=2).stderr
    assert f"models/s/t.sql:1: {pattern} also matches data/new/b.csv, which Git ignores" in said


def test_a_pattern_passes_over_what_tools_keep_and_a_path_to_that_is_refused(headrace, tmp_path):
    names = ("data/a.csv", "data/.DS_Store", "data/.headrace/b.csv", "data/env/pyvenv.cfg", "data/env/c.csv")
    files = dict.fromkeys(names, "x") | {".gitignore": ".*\nenv", "task.yaml": MODELS}
    write(tmp_path, files | {"models/s/t.sql": "FROM read_csv('./data/**/*')"})
    assert archived(built(headrace, tmp_path)[0]) == ["data/a.csv"]
    write(tmp_path, {".gitignore": "", "models/s/t.sql": "FROM read_csv('./data/env/c.csv')"})
    assert "a tool's own files, which no project has" in headrace("build", tmp_path, expect=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "/*\ntype: VIEW\nunique_key: [a]\n*/ SELECT 1",
            ":3: unique_key is no field of a model; did you mean uniqueKey?",
        ),
        ("/* materialized: view */ SELECT 1", ":1: materialized is no field of a model; did you mean type?"),
        ("/*\ntags: [a]\ntype: TABEL\n*/ SELECT 1", ":3: type: "),
        ("/*\ntags: [a\n*/ SELECT 1", "its leading comment is not valid YAML"),
        ("/*\ndependsOn: [nothing]\n*/ SELECT 1", ':2: dependsOn[0]: there is no action "nothing"'),
        ("/* dialect: bigquery */\nSELECT no_such(1)", ":2: "),
        ("-- later\n", ":1: holds no query"),
        ("SELECT 1\nFROM read_csv('./absent.csv')", ":2: there is no ./absent.csv"),
        ("SELECT 'é'".encode("latin-1"), "is not UTF-8"),
    ],
)
@pytest.mark.parametrize("command", ["build", "validate"])
def test_a_fault_in_a_model_names_its_file_and_line(headrace, tmp_path, command, text, message):
    said = headrace(command, write(tmp_path, {"task.yaml": MODELS, "models/s/t.sql": text}), expect=2).stderr
    assert "models/s/t.sql" in said
    assert message in said


def test_a_comment_in_prose_is_no_header_and_an_edit_of_a_header_moves_only_the_origin(headrace, tmp_path):
    files = {
        "models/s/a.SQL": "/* One row, as https://example.com says. */ SELECT 1",
        "models/s/deep/b.sql": "-- b\n/* type: VIEW */\nSELECT 2",
    }
    (manifest,) = built(headrace, write(tmp_path, files | {"task.yaml": MODELS}))
    found = [
        (it["target"], it["sql"]["type"], it["sql"]["origin"])
        for it in dig(manifest, "spec.workflow.actions")
    ]
    assert found == [
        ({"schema": "s", "name": "a"}, "TABLE", "models/s/a.SQL:1"),
        ({"schema": "s", "name": "b"}, "VIEW", "models/s/deep/b.sql:3"),
    ]
    assert dig(manifest, "spec.workflow.skipUnchanged") is True


def test_a_large_graph_goes_to_config_maps_and_is_still_checked(headrace, tmp_path):
    models = {f"models/s/m{it}.sql": f"SELECT '{'x' * 20_000}' AS n" for it in range(12)}
    *parts, manifest = built(headrace, write(tmp_path, models | {"task.yaml": MODELS}))
    assert (len(parts), "actions" in manifest["spec"]["workflow"]) == (2, False)
    assert len(headrace("plan", "-", stdin=yaml.safe_dump_all([*parts, manifest])).stdout.split()) == 12
    write(tmp_path, {"models/s/m3.sql": f"/*\n\ntimeout: soon */ SELECT '{'x' * 20_000}'"})
    assert "models/s/m3.sql:3: timeout" in headrace("build", tmp_path, expect=2).stderr


def test_code_that_is_too_large_is_published_under_its_digest(headrace, tmp_path, monkeypatch):
    uploaded, large = {}, random.Random(0).randbytes(packaging.MAX_FILE_BYTES)
    monkeypatch.setattr("headrace.pod.storage.upload", lambda data, uri: uploaded.update({uri: data}))
    program = {"uri": "./main.py", "fileUris": ["./model.bin"]}
    write(tmp_path, {"main.py": "", "model.bin": large, "p.yaml": protocol(steps=[step(script=program)])})
    assert "add --publish URI" in headrace("build", tmp_path, expect=2).stderr
    config_map, manifest = built(headrace, tmp_path, "--publish", "s3://lake/code/")
    script = dig(manifest, "spec.steps.0.script")
    assert uploaded == {script["fileUris"][0].removesuffix("#model.bin"): large}
    assert script["uri"].startswith(f"configmap://{config_map['metadata']['name']}/")


def test_an_object_that_is_there_twice_is_refused(headrace, tmp_path):
    write(tmp_path, {"a.yaml": invocation(table("a"))})
    shutil.copy(tmp_path / "a.yaml", tmp_path / "b.yaml")
    assert "WorkflowInvocation/run is also at" in headrace("build", tmp_path, expect=2).stderr


def test_init_writes_nothing_over_a_file_of_the_users(headrace, tmp_path):
    write(tmp_path, {"data/orders.csv": "mine"})
    assert "exists, so nothing was written" in headrace("init", "project", tmp_path, expect=2).stderr
    assert [it.name for it in tmp_path.rglob("*.*")] == ["orders.csv"]


def test_lineage_of_a_folder_ends_at_the_readers_that_write_no_table(headrace, tmp_path):
    model = table("s.t", sql={"type": "TABLE", "query": "SELECT 1 AS n"})
    check = action("check", sql={"type": "ASSERTION", "query": "FROM s.t WHERE n < 0"})
    manifests = [
        task(workflow={"actions": [model, check]}),
        task("mail", trigger={"tables": [{"name": "s.t"}]}),
    ]
    (tmp_path / "tasks.yaml").write_text(yaml.safe_dump_all(manifests))
    assert headrace("lineage", tmp_path, "s.t").stdout.splitlines()[-2:] == [
        "  s.t -> the action check  (task/job)",
        "  s.t -> a trigger  (task/mail)",
    ]


def test_lineage_of_a_folder_reaches_its_files_and_columns(headrace, tmp_path):
    headrace("init", "project", tmp_path)
    found = json.loads(headrace("lineage", tmp_path, "gold.daily_sales", "-ojson").stdout)
    assert {it["from"] for it in found["upstream"]} == {"silver.orders", "bronze.orders", "bronze.products"}
    assert {it["uri"] for it in found["files"]} == {"./data/orders.csv", "./data/products.csv"}
    assert (
        "revenue <- silver.orders.amount" in headrace("lineage", tmp_path, "gold.daily_sales.revenue").stdout
    )
