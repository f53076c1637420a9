"""Starting Spark's driver and executors."""

from __future__ import annotations

import base64
import importlib.util
import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from headrace.pod.plan import SCRATCH, Plan, Role, RunnerError
from headrace.pod.schemes import SCHEMES
from headrace.runners import process, spark_faults, spark_tables
from headrace.runners.prepare import prepend_path, python, python_calling
from headrace.runners.spark_build import Build, build_in
from headrace.sql import connection, faults

_SECRET_OPTION = "-Dspark.authenticate.secret.file="
_API_SERVER = "https://kubernetes.default.svc"  # a name, which serves both IP families and needs no proxy
_TRUST_STORE = "/etc/ssl/certs/java/cacerts"  # where the chart mounts its `trustedCa.javaKey`


def _home() -> Path | None:
    """Return the folder of Spark, which is the pyspark package or Apache's distribution."""
    package = importlib.util.find_spec("pyspark")
    places = [
        os.environ.get("SPARK_HOME"),
        package and package.origin and Path(package.origin).parent,
        "/opt/spark",
    ]
    return next((Path(place) for place in places if place and Path(place, "jars").is_dir()), None)


def find_home() -> Path | None:
    """Do the same, and prepare the environment of the processes that use it."""
    if home := _home():
        os.environ |= {"SPARK_HOME": str(home), "PYSPARK_PYTHON": python(), "PYTHONHASHSEED": "0"}
        os.environ["PYSPARK_DRIVER_PYTHON"] = python()
        if not importlib.util.find_spec("pyspark"):
            prepend_path("PYTHONPATH", *home.glob("python/lib/*.zip"))
        _trust_mounted_store()
    return home


def _trust_mounted_store() -> None:
    """Debian's Java reads that file by itself. Temurin, which Apache's images have, does not."""
    options = os.environ.get("JAVA_TOOL_OPTIONS", "")
    if os.path.ismount(_TRUST_STORE) and "javax.net.ssl.trustStore=" not in options:
        os.environ["JAVA_TOOL_OPTIONS"] = f"-Djavax.net.ssl.trustStore={_TRUST_STORE} {options}".rstrip()


def build() -> Build:
    return build_in(_home() or _require_home())


def submit_options(plan: Plan) -> list[str]:
    """Return spark-submit's options for a driver in this pod, and prepare its environment."""
    env = os.environ
    # Spark's UI asks for no credentials. This keeps it on loopback, which `kubectl port-forward` reaches.
    env.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    properties: dict[str, str] = {}
    for scheme in SCHEMES.values():
        properties |= scheme.spark_properties(env)
    properties |= _catalog_properties(plan) | plan.properties
    hadoop = build().hadoop
    for scheme in SCHEMES.values():
        properties |= scheme.for_hadoop(properties, hadoop)
    for name, role in (("spark.files", Role.FILE), ("spark.jars", Role.JAR)):
        if uris := [*filter(None, [properties.get(name)]), *(path.as_uri() for path in plan.paths(role))]:
            properties[name] = ",".join(uris)
    properties |= _on_kubernetes(plan, properties) if plan.executor_pod else {"spark.master": "local[*]"}
    return [word for name, value in properties.items() for word in ("--conf", f"{name}={value}")]


def _on_kubernetes(plan: Plan, properties: dict[str, str]) -> dict[str, str]:
    env, address = os.environ, _as_host(os.environ["HEADRACE_POD_IP"])
    # Without pinned threads, PySpark looks for its JVM on 127.0.0.1 alone.
    if ":" in address and env.get("PYSPARK_PIN_THREAD", "true").lower() == "true":
        env.setdefault("SPARK_PREFER_IPV6", "true")
    if prefers_ipv6():  # the driver passes this on to its executors, and they to their Python
        env["SPARK_SUBMIT_OPTS"] = f"-Djava.net.preferIPv6Addresses=true {env.get('SPARK_SUBMIT_OPTS', '')}"
    (SCRATCH / "executor.json").write_text(json.dumps(plan.executor_pod))
    return {
        "spark.master": f"k8s://{properties.get('spark.kubernetes.driver.master', _API_SERVER)}",
        "spark.app.id": env["HEADRACE_APPLICATION"],
        "spark.driver.host": address,
        "spark.driver.bindAddress": properties.get("spark.driver.bindAddress", address),
        "spark.kubernetes.driver.pod.name": env["HEADRACE_POD"],  # so that it owns its executors
        "spark.kubernetes.executor.podTemplateFile": str(SCRATCH / "executor.json"),
        "spark.kubernetes.executor.podTemplateContainerName": plan.executor_pod["spec"]["containers"][0][
            "name"
        ],
    }


def prefers_ipv6() -> bool:
    """Return whether the JVM is to take a name's IPv6 address first. Its loopback address is then ::1."""
    return os.environ.get("SPARK_PREFER_IPV6", "").lower() == "true"


def _as_host(address: str) -> str:
    """Spark wants an IPv6 address in brackets, and the kubelet gives it without."""
    return f"[{address}]" if ":" in address else address


def _catalog_properties(plan: Plan) -> dict[str, str]:
    if not catalog_is_usable(plan):
        return {}
    spark_tables.listen(plan)
    with _naming_the_connection(plan):
        return connection.spark_properties(connection.mounted()) | spark_tables.commit_properties(plan)


def catalog_is_usable(plan: Plan) -> bool:
    """Return whether the plan has a connection that Spark can use. Raise if it needs one and has another."""
    if not plan.request.get("connection"):
        return False
    with _naming_the_connection(plan):
        is_usable = connection.spark_can_use(keys := connection.mounted())
        # A notebook reaches other lakes through its `context`, and a warm application may serve notebooks.
        if is_usable or plan.kind in ("notebook", "warm"):
            return is_usable
        raise RunnerError(
            f"Spark cannot use the tables of engine: {connection.engine_of(keys)}; give this action a"
            " connection with engine: iceberg, or name this one only in the other actions"
        )


@contextmanager
def _naming_the_connection(plan: Plan) -> Iterator[None]:
    try:
        yield
    except RunnerError as error:
        raise RunnerError(faults.of_connection(plan.request["connection"], str(error))) from None


@contextmanager
def explaining(plan: Plan) -> Iterator[None]:
    """Say what to do about a program's failure, if it is a known fault of its connection or its image."""
    try:
        yield
    except process.ProcessFailed as failure:
        name = plan.request.get("connection")
        if known := fault_of_image(str(failure), plan) or (name and faults.explained(str(failure), name)):
            raise process.ProcessFailed(known, failure.code) from None
        raise


def fault_of_image(message: str, plan: Plan) -> str | None:
    home = _home()
    return spark_faults.explained(message, build_in(home), plan.properties) if home else None


def run_driver(plan: Plan) -> None:
    with explaining(plan):
        process.run(driver_command(plan))


def become_host() -> NoReturn:
    """Go on as the host of a warm application, in the interpreter that has its packages and PySpark."""
    _require_home()
    command = python_calling("headrace.runners.warm.host")
    os.execv(command[0], command)


def driver_command(plan: Plan) -> list[str]:
    home = _require_home()
    if plan.kind == "table" and (found := build_in(home)).spark < (4, 0):
        # Spark 3 turns a bad cast or an overflow into a wrong value, and has no variables.
        raise RunnerError(
            f"a SQL action on engine: spark needs Spark 4, and the image has {found.series}; run it in the"
            " default image, or run its SQL as a spark action's sqlScript"
        )
    if plan.kind in ("sql", "table"):
        application = [str(Path(__file__).with_name(f"{plan.kind}_driver.py"))]
    elif plan.kind == "class":
        application = ["--class", plan.main_class or "", "spark-internal", *plan.argv]
    else:
        application = [plan.paths(Role.MAIN)[0].as_uri(), *plan.argv]
    return _launch(home, "org.apache.spark.deploy.SparkSubmit", *submit_options(plan), *application)


def executor_command() -> list[str]:
    """From the variables that the driver sets on an executor's pod."""
    home, env = _require_home(), os.environ
    numbered = {int(key[15:]): value for key, value in env.items() if key.startswith("SPARK_JAVA_OPT_")}
    for option in numbered.values():
        if option.startswith(_SECRET_OPTION):  # Spark needs the secret before it is able to read that file
            secret = Path(option.removeprefix(_SECRET_OPTION)).read_bytes()
            env["_SPARK_AUTH_SECRET"] = base64.b64encode(secret).decode()
    class_path = [
        env.get("SPARK_CLASSPATH"),
        env.get("SPARK_EXTRA_CLASSPATH"),
        f"{home}/conf",
        env.get("HADOOP_CONF_DIR"),
        f"{home}/jars/*",
        ".",
        env.get("SPARK_DIST_CLASSPATH"),  # the Hadoop of a Spark that was built without one
    ]
    return [
        _java(),
        *(numbered[number] for number in sorted(numbered)),
        f"-Xmx{env['SPARK_EXECUTOR_MEMORY']}",
        *("-cp", os.pathsep.join(filter(None, class_path))),
        "org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend",
        *("--driver-url", env["SPARK_DRIVER_URL"]),
        *("--executor-id", env["SPARK_EXECUTOR_ID"]),
        *("--cores", env["SPARK_EXECUTOR_CORES"]),
        *("--app-id", env["SPARK_APPLICATION_ID"]),
        *("--hostname", _as_host(env["SPARK_EXECUTOR_POD_IP"])),
        *("--resourceProfileId", env["SPARK_RESOURCE_PROFILE_ID"]),
        *("--podName", env["SPARK_EXECUTOR_POD_NAME"]),
    ]


def _launch(home: Path, *arguments: str) -> list[str]:
    """Ask Spark's launcher for the command. bin/spark-class would too, but it drops carriage returns."""
    launcher = [_java(), "-Xmx128m", "-XX:TieredStopAtLevel=1", "-cp", f"{home}/jars/*"]
    done = subprocess.run(
        [*launcher, "org.apache.spark.launcher.Main", *arguments],
        env={"SPARK_SCALA_VERSION": build_in(home).scala, **os.environ},
        capture_output=True,
    )
    if done.returncode:
        raise RunnerError(f"Spark's launcher failed: {done.stderr.decode(errors='replace')}")
    return [os.fsdecode(word) for word in done.stdout.partition(b"\0\n")[2].split(b"\0")[:-1]]


def _require_home() -> Path:
    if not (home := find_home()):
        raise RunnerError("the image has no Spark; install pyspark in it, or set SPARK_HOME")
    return home


def _java() -> str:
    if not (java := shutil.which("java", path=f"{os.environ.get('JAVA_HOME')}/bin:{os.environ['PATH']}")):
        raise RunnerError("the image has no Java; install it, or set JAVA_HOME")
    return java
