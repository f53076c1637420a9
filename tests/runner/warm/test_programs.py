"""Programs and Spark SQL on a warm application, with a real Spark Connect server."""

import csv
import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from tests.support.archives import AWKWARD, archive
from tests.support.manifests import notebook
from tests.support.waiting import eventually
from tests.support.warm_spark import warm_spark

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with warm_spark(tmp_path_factory.mktemp("w")) as application:
        yield application


def test_programs_share_the_application_and_keep_their_own_arguments_log_and_output(warm):
    code = "result([sys.argv[1:], spark.range(101).agg(F.sum('id')).first()[0]])\n"
    code += "out = open(os.environ['HEADRACE_OUTPUT'], 'w'); out.write(json.dumps(sys.argv[1]))"
    first, second = (warm.python(code, args={"k": it}) for it in ("one", AWKWARD))
    assert (first.printed(), second.printed()) == ([["--k=one"], 5050], [[f"--k={AWKWARD}"], 5050])
    assert (first.report.output, second.report.output) == ("--k=one", f"--k={AWKWARD}")
    assert first.report.job_id == second.report.job_id
    assert "--k=one" not in second.log


def test_nothing_of_one_session_reaches_the_next(warm, tmp_path):
    leave = f"""
spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
spark.range(1).createTempView("t"); spark.range(1).createGlobalTempView("g")
spark.udf.register("f", lambda: 1)
spark.range(3).write.option("path", "{tmp_path}/t").saveAsTable("kept")
"""
    look = """
tables = [it.name for schema in ("default", "global_temp") for it in spark.catalog.listTables(schema)]
zone = spark.conf.get("spark.sql.session.timeZone")
result([zone == "Asia/Tokyo", tables, spark.catalog.functionExists("f")])
"""
    warm.python(leave).succeeded()
    assert [it.printed() for it in (warm.python(look), warm.python(look))] == [[False, [], False]] * 2
    assert list(tmp_path.glob("t/part-*"))


def test_what_a_running_action_has_cached_does_not_hide_newer_files_from_another(warm, tmp_path):
    (data := tmp_path / "rows.txt").write_text("old\n")
    read = f"spark.read.text('{data}')"
    holder = warm.python(
        f"rows = {read}.cache(); rows.count(); print('cached')\n"
        f"os.system('until [ -e {tmp_path}/go ]; do sleep 0.1; done'); result(rows.first()[0])"
    )
    eventually(lambda: "cached" in holder.log, 200, lambda: holder.log)
    data.write_text("new\n")
    assert warm.python(f"result({read}.first()[0])").printed() == "new"
    (tmp_path / "go").touch()
    assert holder.printed() == "old"
    assert [warm.python(f"result({read}.first()[0])").printed() for _ in range(2)] == ["new"] * 2


def test_functions_on_executors_get_their_own_actions_files(warm):
    code = """
@F.udf("array<string>")
def look():
    import helper
    from package import inner
    return [helper.WORD, inner.WORD, open("a note.txt").read()]
result(spark.range(1).select(look()).first()[0])
"""
    for word in ("one", "two"):
        files = {"helper.py": f"WORD = '{word}'", "note": word}
        files["a.zip"] = archive("a.zip", {"package/inner.py": f"WORD = '{word}'"})
        uris = ["configmap://code/helper.py", "configmap://code/note#a note.txt"]
        attempt = warm.python(code, files, fileUris=uris, archiveUris=["configmap://code/a.zip"])
        assert attempt.printed() == [word] * 3


@pytest.mark.parametrize(
    "code",
    [
        "spark.sparkContext.parallelize([1])",
        "spark.range(1).rdd",
        "spark._jvm",
        "from pyspark import SparkContext; SparkContext.getOrCreate()",
        "SparkSession.builder.master('local[1]').getOrCreate()",
        "SparkSession.builder.enableHiveSupport().getOrCreate()",
        "SparkSession.builder.config('spark.hadoop.fs.s3a.endpoint', 'x').getOrCreate()",
        "SparkSession.builder.config('spark.jars.packages', 'a:b:1').getOrCreate()",
    ],
)
def test_a_program_that_needs_what_connect_lacks_fails_with_the_remedy(warm, code):
    attempt = warm.python(code).wait()
    assert attempt.code == 1
    assert "set spark.warm: false" in attempt.report.error


def test_an_ordinary_failure_has_its_own_cause_alone(warm):
    assert warm.python("raise LookupError('no airport')").wait().report.error == "LookupError: no airport"
    assert warm.python("sys.exit(3)").wait().code == 3


def test_a_program_may_name_configure_stop_and_reopen_its_session(warm):
    code = """
builder = SparkSession.builder.appName("x").config("spark.executor.memory", "9g")
builder.config("spark.sql.ansi.enabled", False).config("spark.sql.shuffle.partitions", 3).getOrCreate().stop()
result(SparkSession.builder.getOrCreate().sql("SELECT 1 / 0").first()[0])
"""
    assert warm.python(code).printed() is None


def blocked_write(folder, name):
    return f"""
@F.udf("int")
def work():
    import os, pathlib
    pathlib.Path("{folder}/{name}.pid").write_text(str(os.getpid()))
    os.system("until [ -e {folder}/go ]; do sleep 0.1; done")
    return 1
open("{folder}/{name}.runner", "w").write(str(os.getppid()))
spark.range(1, numPartitions=1).select(work()).write.json("{folder}/{name}")
"""


def number_in(file):
    return int(eventually(lambda: file.exists() and file.read_text(), 200))


@pytest.mark.parametrize("how", ["cancelled", "killed"])
def test_stopping_an_action_stops_its_jobs_and_no_others(warm, tmp_path, how):
    victim = warm.python(blocked_write(tmp_path, "victim"))
    task = number_in(tmp_path / "victim.pid")
    other = warm.python(blocked_write(tmp_path, "other"))
    number_in(tmp_path / "other.pid")
    if how == "cancelled":
        victim.is_cancelled = True
    else:
        os.kill(number_in(tmp_path / "victim.runner"), signal.SIGKILL)
    eventually(lambda: victim.is_gone and not os.path.exists(f"/proc/{task}"), 60)  # noqa: PTH110
    (tmp_path / "go").touch()
    other.succeeded()
    assert ((tmp_path / "other/_SUCCESS").exists(), list(tmp_path.glob("victim/part-*"))) == (True, [])


def test_a_sql_script_gets_its_arguments_as_text_and_writes_its_result(warm, tmp_path):
    script = "SET other=2; CREATE TEMP VIEW v AS SELECT ${k} AS k, ${other} AS n; SELECT * FROM v"
    args = {"k": AWKWARD, "TASK_ARGS": f"--output_location,file://{tmp_path}"}
    for _ in range(2):
        warm.start(spark={"sqlScript": script}, args=args).succeeded()
    (part,) = tmp_path.glob("part-*")
    assert list(csv.reader(part.open(newline=""))) == [["k", "n"], [AWKWARD, "2"]]
    failed = warm.start(spark={"sqlScript": "SELECT * FROM v"}).wait()
    assert "TABLE_OR_VIEW_NOT_FOUND" in failed.report.error


def test_a_file_that_a_script_adds_stays_in_its_session(warm, tmp_path):
    (file := tmp_path / "added.txt").touch()
    assert "added.txt" in warm.start(spark={"sqlScript": f"ADD FILE '{file}'; LIST FILES"}).succeeded().log
    look = "result(spark.range(1).select(F.udf(lambda: str(os.listdir('.')))()).first()[0])"
    assert "added.txt" not in warm.python(look).printed()


def test_a_notebook_gets_a_session_and_its_functions_see_its_arguments(warm):
    cells = notebook(
        "import json, os\nfrom pyspark.sql import SparkSession, functions as F",
        "spark = SparkSession.builder.getOrCreate()",
        "seen = spark.range(1).select(F.udf(lambda: os.environ['TASK_n'])()).first()[0]",
        "print('RESULT', json.dumps(seen))",
    )
    assert warm.start(notebook={"contents": json.dumps(cells)}, args={"n": "7"}).printed() == "7"
    cells["cells"] += notebook("spark.sparkContext")["cells"]
    failed = warm.start(notebook={"contents": json.dumps(cells)}, args={"n": "8"}).wait()
    assert "set notebook.warm: false" in failed.report.error


def test_the_server_is_on_loopback_alone_and_wants_its_token(warm):
    address = warm.python("result(os.environ['SPARK_REMOTE'])").printed().partition("/;")[0]
    port = int(address.rpartition(":")[2])
    with socket.socket() as other_address:
        assert other_address.connect_ex(("127.0.0.2", port)) != 0
    code = (
        f"from pyspark.sql import SparkSession as S; S.builder.remote('{address}').create().range(1).count()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "UNAUTHENTICATED" in done.stderr


def test_a_dead_driver_ends_the_pod_and_fails_no_attempt(tmp_path):
    with warm_spark(tmp_path / "w", workers=1) as warm:
        dies = "java_method('java.lang.System', 'exit', 1)"
        attempt = warm.python(f'spark.sql("SELECT {dies}").collect()')
        assert warm.process.wait(200) == 137
        assert attempt.code is None
        assert "Spark driver" in (tmp_path / "w/termination").read_text()


def test_an_application_that_cannot_start_fails_its_action_with_the_cause(tmp_path):
    with warm_spark(tmp_path / "w", properties={"spark.driver.maxResultSize": "much"}, workers=1) as warm:
        error = warm.python("result(1)").wait().report.error
        assert json.dumps(error).startswith('"Spark did not start')
        assert "maxResultSize" in error
