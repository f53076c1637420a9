"""Script steps, as processes with a folder in place of a pod, and against a real S3."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import textwrap
import venv
import zipfile
from pathlib import Path

import pytest
from obstore.store import S3Store

import headrace
from headrace.pod import marks
from headrace.pod.plan import Plan, Role, Source

RUNNER = """
import json
from headrace.runners import handover, prepare, process, script
from headrace.pod.plan import Plan, RunnerError
from headrace.runners.report import Report
plan, report, code = Plan.load(), Report(), 0
try:
    prepare.prepare(plan, executor=False)
    script.run(plan, report)
    handover.collect_output(report)
except RunnerError as error:
    report.error, code = str(error), getattr(error, "code", 1)
report.write()
raise SystemExit(code)
"""
CONTEXT = {"namespace": "lab", "invocation": "run", "invocationUid": "uid", "step": "parse"}


@pytest.fixture
def step(tmp_path):
    def run(files, *, single=None, function=None, given=None, context=None, env=None, python=sys.executable):
        (tmp_path / "input").mkdir()
        for name, text in files.items():
            (path := tmp_path / "scratch/work" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text))
        source = Source(f"configmap://scripts/{single or 'a.zip'}", Role.MAIN if single else Role.ARCHIVE)
        plan = Plan("script", [source], main_class=function, context=CONTEXT | (context or {}))
        (tmp_path / "input/plan.json").write_text(plan.dumps())
        variables = {"HEADRACE_ROOT": str(tmp_path), "HEADRACE_TERMINATION_LOG": str(tmp_path / "end")}
        if given is not None:
            (tmp_path / "input/input.json").write_text(json.dumps(given))
            variables["HEADRACE_INPUT"] = str(tmp_path / "input/input.json")
        (tmp_path / "scratch/runner").mkdir(exist_ok=True)
        (tmp_path / "scratch/runner/__main__.py").write_text(RUNNER)
        done = subprocess.run(
            [python, tmp_path / "scratch/runner"],
            env=os.environ | variables | {"HEADRACE_INVOCATION": "run"} | (env or {}),
            capture_output=True,
            text=True,
        )
        assert (tmp_path / "end").exists(), done.stderr
        (report,) = json.loads((tmp_path / "end").read_text()).values()
        return done, report

    return run


@pytest.fixture(scope="module")
def bucket(empty_s3):
    with empty_s3.in_variables():
        yield S3Store("lake", client_options={"allow_http": True})


@pytest.mark.parametrize("name", ["main.py", "parse-plate.v2.py", "csv.py", "json.py"])
def test_the_one_file_is_called_whatever_its_name(step, name):
    code = "import csv, json\ndef main(input, context): return [input, next(csv.reader([json.dumps(1)]))]"
    assert step({name: code}, single=name)[1] == {"output": [{}, ["1"]]}


def test_a_script_for_ts_sdk_runs_unchanged(step):
    code = """
        import ts_sdk.task as ts
        from ts_sdk.task.__task_script_runner import Context
        from ts_sdk.task.data_model import Label
        from ts_sdk.task.log_codes.log_code_collection import LogCodeCollection

        def parse(input: dict, context: Context):
            context.get_logger().info("begun", LogCodeCollection.processing_begin)
            secret = context.resolve_secret(input["key"])
            return [isinstance(context, ts.Context), len(secret), context.org_slug, Label("a", "b")]
    """
    given, env = {"key": {"secret": True, "name": "api-key"}}, {"HEADRACE_SECRET_api-key": "12345"}
    done, report = step({"a.py": code}, single="a.py", function="a.parse", given=given, env=env)
    assert report == {"output": [True, 5, "lab", {"name": "a", "value": "b"}]}
    assert json.loads(done.stdout)["code"] == 1401


@pytest.mark.parametrize(
    ("body", "code", "error"),
    [
        ("raise KeyError('well')", 1, "KeyError: 'well'"),
        ("raise ValueError('two\\nlines')", 1, "ValueError: two"),
        ("return {1}", 1, "TypeError: the return value of main.main is not JSON: Object of type set"),
        ("context.write_file('', 'a', 'TMP')", 1, "RuntimeError: there is nowhere to write"),
        ("import os; os.kill(os.getpid(), 9)", 137, ""),
    ],
)
def test_a_failure_keeps_its_cause_and_code(step, body, code, error):
    done, report = step({"main.py": f"def main(input, context): {body}"}, single="main.py")
    assert done.returncode == code
    assert report.get("error", "").startswith(error)
    assert "\n" not in report.get("error", "")
    assert ("Traceback" in done.stdout) == bool(error)


@pytest.mark.parametrize(
    ("reason", "cause"),
    [("the plate is empty", "the plate is empty"), ("\nno wells in\nA1,3.5", "no wells in")],
)
def test_the_reason_given_to_exit_is_the_cause(step, reason, cause):
    code = f"import sys\ndef main(input, context): print('error: none'); sys.exit({reason!r})"
    done, report = step({"main.py": code}, single="main.py")
    assert (done.returncode, report["error"], done.stdout.count(reason)) == (1, cause, 1)


@pytest.mark.parametrize(
    ("given", "body", "fails"),
    [
        ({"uri": "s3://lake/own/a.csv"}, "input.clear(); replace()", True),
        ({}, "context.input_file; replace()", True),
        ({"uri": "s3://lake/own/a.csv"}, "pass", False),
        ({"uri": "s3://lake/own/a.csv"}, "store.delete('own/a.csv')", False),
        ({}, "context.read_file(context.input_file); replace()", False),
        ({"earlier": "out/lab/IDS/own/a.csv/b.json"}, "replace()", False),
    ],
)
def test_a_script_with_a_client_of_its_own_fails_if_its_file_is_replaced(step, bucket, given, body, fails):
    file = {"bucket": "lake", "fileKey": "own/a.csv", "eTag": bucket.put("own/a.csv", b"old")["e_tag"][1:-1]}
    code = f"""
        from obstore.store import S3Store

        store = S3Store("lake", client_options={{"allow_http": True}})

        def replace():
            store.put("own/a.csv", b"new")

        def main(input, context):
            {body}
    """
    done, report = step({"a.py": code}, single="a.py", given=given, context={"inputFile": file})
    assert (done.returncode, "own/a.csv was replaced" in report.get("error", "")) == (fails, fails)


@pytest.mark.parametrize("top", ["", "plates-1.0/", "main/"])
def test_an_archive_may_have_a_top_folder(step, top):
    code = "import util\ndef main(input, context): return util.N + int(open('n.txt').read())"
    files = {f"{top}main.py": code, f"{top}util.py": "N = 1", f"{top}n.txt": "2", "__MACOSX/main.py": ""}
    assert step(files)[1] == {"output": 3}


@pytest.mark.parametrize(
    ("files", "error"),
    [({"other.py": ""}, "the archive has no main.py"), ({"main.py": ""}, "main has no function main")],
)
def test_a_missing_function_is_named(step, files, error):
    assert error in step(files)[1]["error"]


def test_config_json_gives_a_slug_its_function_and_its_ids(step):
    ids = {"namespace": "common", "slug": "plate", "version": "v1.0.0"}
    config = {"functions": [{"slug": "raw-to-ids", "function": "lib.parse.run", "allowedIds": ids}]}
    files = {
        "config.json": json.dumps(config),
        "lib/parse.py": "def run(input, context): context.validate_ids({})",
        "schemas/common/plate/v1.0.0/schema.json": '{"required": ["wells"]}',
    }
    assert "'wells' is a required property" in step(files, function="main.raw_to_ids")[1]["error"]


@pytest.mark.slow
def test_an_archives_requirements_are_installed(step, tmp_path):
    with zipfile.ZipFile(tmp_path / "wells-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("wells.py", "COUNT = 96")
        wheel.writestr("wells-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: wells\nVersion: 1\n")
        wheel.writestr("wells-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("wells-1.dist-info/RECORD", "")
    files = {
        "top/requirements.txt": f"--no-index\n--find-links {tmp_path}\nwells==1  # pinned\n",
        "top/main.py": "import wells\ndef main(input, context): return wells.COUNT",
    }
    assert step(files)[1] == {"output": 96}


@pytest.mark.slow
def test_an_image_without_headrace_uses_what_was_brought(step, tmp_path, bucket):
    venv.create(tmp_path / "image", symlinks=True)
    brought = shutil.ignore_patterns("api", "cli", "core", "dev", "kube", "operator", "server", "store")
    shutil.copytree(Path(headrace.__file__).parent, tmp_path / "scratch/runner/headrace", ignore=brought)
    (libraries := tmp_path / "scratch/libraries").mkdir()
    site = Path(sys.modules["obstore"].__file__).parent.parent
    for name in ("obstore", "typing_extensions.py"):
        (libraries / name).symlink_to(site / name)
    code = "def main(input, context): return context.write_file('x', 'a.txt', 'TMP')['fileKey']"
    env, python = {"HEADRACE_OUTPUT_URI": "s3://lake/out/"}, tmp_path / "image/bin/python"
    _, report = step({"a.py": code}, single="a.py", env=env, python=python)
    assert report == {"output": "out/invocations/TMP/run/a.txt"}
    assert bucket.get(report["output"]).bytes() == b"x"


def test_files_labels_and_lineage_go_through_s3(step, bucket):
    path = "day 1/a+b 100% %20 größe.csv"
    bucket.put(f"in/{path}", b"1,2")
    attributes = {"tags": "old, packed", "site": "south", "Content-Encoding": "gzip"}
    bucket.put("in/packed", gzip.compress(b"3,4"), attributes=attributes)
    bucket.put("out/schemas/common/plate/v1/schema.json", b'{"required": ["wells"]}')
    file = {
        **{
            "type": "s3file",
            "bucket": "lake",
            "fileKey": f"in/{path}",
            "version": "opaque",
            "filePath": path,
        },
        **{"customTags": ["qc"], "customMetadata": {"site": "nörd"}, "lineage": ["first"]},
        "meta": {"sourceId": "lab", "sourceType": "s3", "sourceName": "Lab"},
    }
    code = """
        def main(input, context):
            body = context.read_file(input["file"])["body"].decode()
            packed = context.read_file({"bucket": "lake", "fileKey": "in/packed"}, "file_obj")
            text = packed["file_obj"].read().decode()
            out = context.write_ids(
                {"wells": body}, "é +%.json", "common/plate:v1", labels=[{"name": "lot", "value": "7"}]
            )
            return {
                "out": out,
                "path": context.get_file_path(out),
                "labels": context.add_labels(out, [{"name": "by", "value": "robot"}]),
                "packed": [text, packed["custom_tags"], packed["custom_metadata"]],
            }
    """
    context, env = {"pipeline": "second", "inputFile": file}, {"HEADRACE_OUTPUT_URI": "s3://lake/out"}
    done, report = step({"a.py": code}, single="a.py", given={"file": file}, context=context, env=env)
    assert done.returncode == 0, done.stdout
    output, made = report["output"], f"{path}/common-plate-é +%.json"
    assert (output["out"]["fileKey"], output["path"]) == (f"out/lab/IDS/{made}", made)
    assert output["labels"] == [{"name": "by", "value": "robot"}, {"name": "lot", "value": "7"}]
    assert output["packed"] == ["3,4", ["old", "packed"], {"site": "south"}]
    assert [it["path"] for it in bucket.list("out/lab/IDS").collect()] == [f"out/lab/IDS/{made}"]
    stored = bucket.get(f"out/lab/IDS/{made}")
    assert marks.Origin.decode(stored.attributes[marks.ATTRIBUTE]) == marks.Origin(
        "run", ["first", "second"], "IDS", made, "lab", "s3", "Lab", ["qc"], {"site": "nörd"}
    )
    assert json.loads(bytes(stored.bytes())) == {"wells": "1,2"}
    assert len(bucket.list(f"out/.labels/{output['out']['fileId']}").collect()) == 2


@pytest.mark.parametrize("size", [0, 10, pytest.param(20_000_000, marks=pytest.mark.slow)])
def test_an_open_file_is_uploaded_with_its_marks(step, bucket, size):
    code = """
        import io

        def main(input, context):
            file = context.write_file(io.BytesIO(bytes(input["size"])), "big", "TMP", custom_tags=["big"])
            read = context.read_file(file)
            return [len(read["body"]), read["custom_tags"]]
    """
    env = {"HEADRACE_OUTPUT_URI": "s3://lake/out"}
    _, report = step({"a.py": code}, single="a.py", given={"size": size}, env=env)
    assert report == {"output": [size, ["big"]]}


def test_a_version_id_reads_that_version(step, bucket):
    versioned = S3Store("versioned", client_options={"allow_http": True})
    versioned.put("first", b"")  # makes the bucket
    subprocess.run(
        [
            *("curl", "-fsS", "--noproxy", "*", "-X", "PUT", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user"),
            f"{os.environ['AWS_ACCESS_KEY_ID']}:{os.environ['AWS_SECRET_ACCESS_KEY']}",
            *("-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "-H", "Content-Type: application/xml"),
            *("--data", "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"),
            f"{os.environ['AWS_ENDPOINT_URL']}/versioned?versioning=",
        ],
        check=True,
    )
    old = versioned.put("a", b"old")["version"]
    versioned.put("a", b"new")
    short = {"type": "s3file", "bucket": "versioned", "fileKey": "a", "version": "opaque"}
    given = {"files": [short | {"versionId": old}, short, short | {"version": "other"}]}
    code = (
        "def main(input, context): return [context.read_file(it)['body'].decode() for it in input['files']]"
    )
    _, report = step({"a.py": code}, single="a.py", given=given, context={"inputFile": given["files"][0]})
    assert report == {"output": ["old", "old", "new"]}
