"""What the runner makes of an image that is not ours."""

import os
import subprocess
import sys

import pytest

from headrace.core.programs.spark import with_remedy
from headrace.dev.layout import PACKAGE
from headrace.dev.tools import tool
from headrace.pod.plan import Plan, RunnerError
from headrace.pod.schemes import SCHEMES
from headrace.runners.report import Report
from headrace.runners.spark_build import Build, build_in
from headrace.runners.spark_faults import explained

OLD = Build((3, 5), "2.12", (3, 3, 4))
PROVIDER = "spark.hadoop.fs.s3a.aws.credentials.provider"


@pytest.mark.parametrize(
    ("jars", "build"),
    [
        (["spark-core_2.12-3.5.1", "hadoop-client-api-3.3.4"], OLD),
        (["spark-core_2.12-3.5.5-amzn-0", "hadoop-common-3.4.1-amzn-1"], Build((3, 5), "2.12", (3, 4, 1))),
        (["spark-core_2.12-3.5.1"], OLD),
        (["spark-core_2.13-4.1.4", "hadoop-client-api-3.4.2"], Build((4, 1), "2.13", (3, 4, 2))),
    ],
)
def test_the_versions_are_read_from_the_jars(tmp_path, jars, build):
    (tmp_path / "jars").mkdir()
    with pytest.raises(RunnerError, match="set SPARK_HOME"):
        build_in(tmp_path)
    for name in jars:
        (tmp_path / f"jars/{name}.jar").touch()
    assert build_in(tmp_path) == build


def test_an_older_hadoop_gets_the_older_sdks_credentials_unless_the_user_chose_some():
    s3 = SCHEMES["s3"]
    assert s3.for_hadoop(s3.spark_defaults, (3, 3, 4))[PROVIDER].startswith("com.amazonaws.")
    assert s3.for_hadoop(s3.spark_defaults, (3, 4, 0)) == {}
    assert s3.for_hadoop({PROVIDER: "com.example.Mine"}, (3, 3, 4)) == {}


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        ("java.lang.NoClassDefFoundError: com/amazonaws/AmazonClientException", "with the AWS SDK"),
        (
            "java.lang.ClassNotFoundException: Class com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem",
            "no connector for gs://",
        ),
        (
            "ClassNotFoundException: org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "delta-spark that is for",
        ),
        ("java.lang.NoSuchMethodError: 'scala.collection.Seq a.B.c()'", "use one for Scala 2.12"),
        ("java.lang.NoSuchMethodError: 'void scala.Predef$.f()'", "use one for Scala 2.12"),
        ("java.lang.ClassNotFoundException: com.example.Main", None),
        ("java.io.FileNotFoundException: S3AFileSystem has no such file", None),
        ("", None),
    ],
)
def test_a_missing_class_is_explained_only_if_it_is_known(error, remedy):
    found = explained(error, OLD, {})
    assert remedy in found if remedy else found is None


@pytest.mark.parametrize(
    "words",
    ['exec: "python3": executable file not found in $PATH', "executable file `python3` not found in $PATH"],
)
def test_an_image_without_python_is_named(words):
    assert with_remedy(f"failed to create containerd task: {words}").startswith("The image has no python3")


@pytest.mark.slow
@pytest.mark.parametrize(("python", "code"), [("python3.8", 1), ("python3.9", 0)])
def test_the_runner_works_from_python_3_9_on_and_refuses_an_older_one(tmp_path, python, code):
    (tmp_path / "input").mkdir()
    (tmp_path / "input/plan.json").write_text(Plan("container", argv=["true"]).dumps())
    env = os.environ | {"HEADRACE_ROOT": str(tmp_path), "HEADRACE_TERMINATION_LOG": str(tmp_path / "ending")}
    subprocess.run([sys.executable, "-m", "headrace.runners", "stage"], env=env, check=True)
    assert subprocess.run([tool(python), tmp_path / "scratch/runner", "main"], env=env).returncode == code
    error = Report.parse((tmp_path / "ending").read_text()).error
    assert error.startswith("the image has Python 3.8, and Headrace needs 3.9") if code else error is None


@pytest.mark.slow
def test_python_3_9_can_read_all_that_runs_in_a_users_image(tmp_path):
    folders = [PACKAGE / it for it in ("pod", "runners", "sdk")]
    command = [tool("python3.9"), "-X", f"pycache_prefix={tmp_path}", "-m", "compileall", "-q", *folders]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
