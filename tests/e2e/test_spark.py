import csv
import io
import json
import shutil
import subprocess
import sys

import pytest

from headrace.dev import stack, tools
from headrace.dev.images import Buildah, image_name
from tests.support.archives import AWKWARD, archive, wheel
from tests.support.manifests import REPOSITORY, config_map, notebook, task
from tests.support.waiting import dig, eventually

TWO = {"batch": {"executorsCount": 2, "maxExecutorsCount": 2}}
EXECUTORS = "spark-role=executor"


def succeeded(api):
    latest = api.latest_ended(seconds=400)
    log = api.headrace("logs", "job").stdout
    assert latest["state"] == "SUCCEEDED", f"{latest}\n{log[-5000:]}"
    return latest, log


def printed(log):
    return json.loads(next(line[7:] for line in log.splitlines() if line.startswith("RESULT ")))


def running_executors(api):
    return [pod for pod in api.list("pods", EXECUTORS) if dig(pod, "status.phase") == "Running"]


def test_the_demo_gives_the_known_delays_and_a_second_run_reuses_it(local_cluster):
    def demo():
        done = subprocess.run(
            [sys.executable, REPOSITORY / "examples/flights/demo.py"], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    first = demo()
    runs = local_cluster.names("workflowinvocations", "headrace.dev/task=delays")
    second = demo()
    for done in (first, second):
        for words in ("336,776 flights", "EWR 15.108", "JFK 12.112", "LGA 10.347"):
            assert words in done.stdout
    assert local_cluster.headrace("logs", "delays").stdout.count("Registered executor") == 2
    assert "Building" not in second.stderr
    assert local_cluster.names("workflowinvocations", "headrace.dev/task=delays") == runs


SEES_EVERYTHING = """
import json, os, sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
def look(_):
    import greeting
    return [open("note.txt").read(), open("packed/a.txt").read(), greeting.WORD, os.environ["WHO"]]
hadoop = spark._jsc.hadoopConfiguration()
print("RESULT", json.dumps({
    "argv": sys.argv[1:], "driver": look(0),
    "executor": spark.sparkContext.parallelize([0], 1).map(look).first(),
    "properties": [spark.conf.get("spark.a"), spark.conf.get("spark.b"), hadoop.get("c"), hadoop.get("d")],
}))
os.system("until [ -e /tmp/go ]; do sleep 0.2; done")
raise LookupError("no such airport")
"""
UI_ANSWERS = """
import os, socket
print(*(socket.socket().connect_ex((it, 4040)) == 0 for it in ("127.0.0.1", os.environ["HEADRACE_POD_IP"])))
"""


@pytest.mark.slow
def test_a_python_driver_and_its_executors_get_files_packages_and_properties(api, lake):
    software = {
        "pythonPackages": [lake.put(*wheel("greeting", "WORD = 'hi'"))],
        "properties": {"spark.a": AWKWARD.strip(), "spark:spark.b": "2", "core:c": "3", "hdfs:d": "4"},
    }
    spark = {
        "pythonScriptFile": lake.put("main.py", SEES_EVERYTHING),
        "fileUris": [lake.put("note.txt", "note")],
        "archiveUris": [lake.put("a.tgz", archive("a.tgz", {"a.txt": "packed"})) + "#packed"],
        "infrastructureSpec": TWO | {"containerImage": software, "vpcNetwork": {"networkTags": ["db"]}},
        "driver": {"env": [{"name": "WHO", "value": "driver"}]},
        "executor": {
            "env": [{"name": "WHO", "value": AWKWARD}],
            "resources": {"requests": {"cpu": "50m", "memory": "900Mi"}},
            "tolerations": [{"key": "spot", "operator": "Exists"}],
        },
    }
    api.create(task(spark=spark, args={"k": AWKWARD, "TASK_ARGS": "x, y"}))
    eventually(lambda: len(running_executors(api)) == 2, 200)
    executor = running_executors(api)[0]["spec"]
    assert dig(executor, "containers.0.resources.requests") == {"cpu": "50m", "memory": "900Mi"}
    assert executor["tolerations"][0]["key"] == "spot"
    assert len(api.list("pods", "net.headrace.dev/db=true")) == 3
    (driver,) = api.names("pods", "job-name")
    assert "_SPARK_AUTH_SECRET" not in json.dumps(executor)
    assert api.kubectl("exec", driver, "--", "python3", "-c", UI_ANSWERS).stdout == "True False\n"
    api.kubectl("exec", driver, "--", "touch", "/tmp/go")
    latest = api.latest_ended(seconds=300)
    assert latest["message"] == "LookupError: no such airport (exit code 1)"
    log = api.headrace("logs", "job").stdout
    (secret,) = (it["data"]["secret"] for it in api.list("secrets", "headrace.dev/invocation"))
    assert "authentication enabled" in log
    assert secret not in log
    assert printed(log) == {
        "argv": [f"--k={AWKWARD}", "x", "y"],
        "driver": ["note", "packed", "hi", "driver"],
        "executor": ["note", "packed", "hi", AWKWARD],
        "properties": [AWKWARD.strip(), "2", "3", "4"],
    }
    eventually(lambda: not api.list("pods", EXECUTORS), 90)
    assert any(
        dig(api.list("jobs"), "0.metadata.name") in key for key in lake.files("s3://lake/spark-events")
    )


@pytest.mark.slow
def test_large_sql_gets_its_arguments_as_text_and_writes_its_result(api, lake):
    padding = "-- $(HOME) ; ' \n" * 13_000
    script = padding + "SET other=2; SELECT ${k} AS bare, '<${k}>' AS quoted, ${other} AS other, "
    script += "'$(HOME);' AS own"
    output = f"--output_location,{lake.uri('out')},--output_format,json"
    api.create(
        task(spark={"sqlScript": script, "infrastructureSpec": TWO}, args={"k": AWKWARD, "TASK_ARGS": output})
    )
    succeeded(api)
    (part,) = (key for key in lake.files(lake.uri("out")) if key.endswith(".json"))
    assert len(script) > 200_000
    assert json.loads(lake.read(part)) == {
        "bare": AWKWARD,
        "quoted": f"<{AWKWARD}>",
        "other": 2,
        "own": "$(HOME);",
    }


@pytest.mark.slow
def test_a_notebook_uses_spark_and_is_kept_when_a_cell_fails(api, lake):
    cells = notebook(
        "import os\nfrom pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()",
        "print(spark.sparkContext.master, spark.range(int(os.environ['TASK_n'])).groupBy().sum().first()[0])",
        "raise ValueError('too late')",
    )
    api.create(config_map("book", {"a.ipynb": json.dumps(cells)}))
    api.create(
        task(notebook={"notebook": "configmap://book/a.ipynb", "infrastructureSpec": TWO}, args={"n": "101"})
    )
    latest = api.latest_ended(seconds=400)
    assert latest["message"] == "Cell 3 failed: ValueError: too late (exit code 1)"
    assert "k8s://https://kubernetes.default.svc 5050" in lake.read(latest["executedNotebookUri"]).decode()


@pytest.mark.slow
def test_a_sql_file_saved_on_windows_writes_csv(api, lake):
    script = lake.put(
        "a.sql", "\ufeffCREATE TEMP VIEW v AS SELECT id FROM range(3);\r\nSELECT sum(id) AS n FROM v;\r\n"
    )
    arguments = {"TASK_ARGS": f"--output_location={lake.uri('out')}"}
    api.create(task(spark={"sqlScriptFile": script, "infrastructureSpec": TWO}, args=arguments))
    succeeded(api)
    (part,) = (key for key in lake.files(lake.uri("out")) if key.endswith(".csv"))
    assert list(csv.DictReader(io.StringIO(lake.read(part).decode()))) == [{"n": "3"}]


COUNT_JAVA = """
public class Count {
  public static void main(String[] args) throws Exception {
    Class<?> sessions = Class.forName("org.apache.spark.sql.SparkSession");
    Object builder = sessions.getMethod("builder").invoke(null);
    Object spark = builder.getClass().getMethod("getOrCreate").invoke(builder);
    Object rows = sessions.getMethod("range", long.class).invoke(spark, 42L);
    Object count = rows.getClass().getMethod("count").invoke(rows);
    System.out.println("counted " + count + " " + String.join("|", args));
    sessions.getMethod("stop").invoke(spark);
  }
}
"""


@pytest.fixture(scope="module")
def jar(tmp_path_factory):
    tools.install_packages({"default-jdk-headless": "javac"})
    folder = tmp_path_factory.mktemp("java")
    (folder / "Count.java").write_text(COUNT_JAVA)
    subprocess.run([shutil.which("javac"), "--release", "11", "Count.java"], cwd=folder, check=True)
    manifest = "Manifest-Version: 1.0\nMain-Class: Count\n"
    return archive(
        "a.jar", {"META-INF/MANIFEST.MF": manifest, "Count.class": (folder / "Count.class").read_bytes()}
    )


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["mainJarFileUri", "mainClass"])
def test_a_jvm_driver_runs(api, lake, jar, driver):
    uri = lake.put("count.jar", jar)
    spark = {"mainJarFileUri": uri, "infrastructureSpec": TWO}
    if driver == "mainClass":
        spark = {"mainClass": "Count", "infrastructureSpec": TWO | {"containerImage": {"javaJars": [uri]}}}
    api.create(task(spark=spark, args={"k": "é", "TASK_ARGS": "last"}))
    assert "counted 42 --k=é|last" in succeeded(api)[1]


@pytest.mark.slow
def test_a_custom_image_runs_its_own_script_with_maven_packages(api, lake, jar, tmp_path):
    if stack.running().name != "embedded":
        pytest.skip("builds its image with buildah")
    pom = (
        "<project><groupId>org.example</groupId><artifactId>count</artifactId><version>1</version></project>"
    )
    script = (
        "from pyspark.sql import SparkSession\n"
        "loader = SparkSession.builder.getOrCreate()._jvm.Thread.currentThread().getContextClassLoader()\n"
        "print('found', loader.loadClass('Count').getName())\n"
    )
    (folder := tmp_path / "maven/org/example/count/1").mkdir(parents=True)
    (folder / "count-1.pom").write_text(pom)
    (folder / "count-1.jar").write_bytes(jar)
    (tmp_path / "main.py").write_text(script)
    (tmp_path / "ivy.xml").write_text(
        '<ivysettings><settings defaultResolver="own"/><resolvers>'
        '<ibiblio name="own" m2compatible="true" root="file:/own/maven"/></resolvers></ivysettings>'
    )
    name = f"localhost/tests/custom:{api.namespace}"
    image = stack.running().load(Buildah().assemble(name, tmp_path, "/own", base=image_name("spark")))
    software = {"image": image, "packages": ["org.example:count:1"]}
    software["properties"] = {"spark.jars.ivySettings": "/own/ivy.xml"}
    api.create(
        task(
            spark={
                "pythonScriptFile": "local:///own/main.py",
                "infrastructureSpec": TWO | {"containerImage": software},
            }
        )
    )
    assert "found Count" in succeeded(api)[1]


WAITS_FOR_A_FILE = """
import os
from pyspark.sql import SparkSession
def work(number):
    os.system("touch /tmp/busy; until [ -e /tmp/go ]; do sleep 0.2; done")
    return number
print("RESULT", SparkSession.builder.getOrCreate().sparkContext.parallelize(range(6), 6).map(work).sum())
"""


@pytest.mark.slow
def test_executors_are_added_under_load_and_a_killed_one_fails_nothing(api, lake):
    batch = {"batch": {"executorsCount": 2, "maxExecutorsCount": 3}}
    api.create(
        task(spark={"pythonScriptFile": lake.put("main.py", WAITS_FOR_A_FILE), "infrastructureSpec": batch})
    )

    def three(without=None):
        names = [pod["metadata"]["name"] for pod in running_executors(api)]
        return names if len(names) == 3 and without not in names else None

    victim = eventually(three, 300)[0]
    api.kubectl("exec", victim, "--", "sh", "-c", "until [ -e /tmp/busy ]; do sleep 0.2; done")
    api.delete("pods", victim, gracePeriodSeconds=0)
    for name in eventually(lambda: three(victim), 200):
        api.kubectl("exec", name, "--", "touch", "/tmp/go")
    latest, log = succeeded(api)
    assert (printed(log), latest["retryCount"], len(api.list("jobs"))) == (15, 0, 1)


@pytest.mark.slow
@pytest.mark.parametrize("kept", [{}, {"keepWarm": "1m"}], ids=["own", "warm"])
def test_status_and_why_name_the_quota_that_refuses_the_executors(api, lake, kept):
    api.create({"kind": "ResourceQuota", "metadata": {"name": "one"}, "spec": {"hard": {"pods": "1"}}})
    api.create(task(spark={"sqlScript": "SELECT count(*) FROM range(9)", "infrastructureSpec": TWO}, **kept))
    api.until("laketasks", "job", "status.message", lambda it: "executors are refused" in (it or ""), 200)
    why = api.headrace("why", "job", expect=None).stdout
    assert "refused: exceeded quota: one" in " ".join(why.split())
    api.patch("resourcequotas", "one", {"spec": {"hard": {"pods": "9"}}})
    succeeded(api)
