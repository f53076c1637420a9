"""Starts and stops the Spark driver, with its Connect server on the pod's loopback address."""

from __future__ import annotations

import os
import secrets
import shlex
import subprocess
import threading
from functools import partial
from typing import Any

from py4j.java_gateway import GatewayParameters
from py4j.protocol import Py4JError, Py4JJavaError
from pyspark import java_gateway
from pyspark.errors import PySparkRuntimeError

from headrace.pod.plan import Plan, RunnerError
from headrace.pod.redaction import redact
from headrace.runners import process, spark
from headrace.runners.cause import CauseFinder
from headrace.runners.warm import udf_daemon

_STOP_SECONDS = 15
_PROPERTIES = {
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.connect.grpc.binding.port": "0",
    "spark.connect.session.manager.defaultSessionTimeout": "-1",  # a session ends with its attempt
    "spark.python.daemon.module": udf_daemon.MODULE,
}


class Application:
    """Raises RunnerError if Spark does not start."""

    def __init__(self, plan: Plan, identity: str) -> None:
        if unfit := spark.build().why_not_warm():
            raise RunnerError(unfit)
        self.id, self.token = identity, secrets.token_hex(32)
        env, finder = os.environ, CauseFinder()
        env |= {"HEADRACE_APPLICATION": identity, "SPARK_CONNECT_AUTHENTICATE_TOKEN": self.token}
        options = [word for it in _PROPERTIES.items() for word in ("--conf", "=".join(it))]
        env["PYSPARK_SUBMIT_ARGS"] = shlex.join([*options, *spark.submit_options(plan), "pyspark-shell"])
        env["PYSPARK_PIN_THREAD"] = "false"  # the host's threads are short-lived, and share connections
        if spark.prefers_ipv6():  # PySpark has no setting for where its JVM then listens
            java_gateway.GatewayParameters = partial(GatewayParameters, address="::1")
        reader, writer = os.pipe()
        copier = threading.Thread(
            target=process.copy_output, args=(os.fdopen(reader, "rb"), finder), daemon=True
        )
        copier.start()
        try:
            self._gateway: Any = java_gateway.launch_gateway(
                popen_kwargs={"stdout": writer, "stderr": writer}
            )
        except PySparkRuntimeError:
            copier.join(1)
            raise RunnerError(f"Spark did not start: {finder.cause() or 'see the log of its pod'}") from None
        finally:
            os.close(writer)
        self.process: subprocess.Popen[bytes] = self._gateway.proc
        self.jvm = self._gateway.jvm
        try:
            self._serve()
        except Py4JError as error:
            cause = error.java_exception.toString() if isinstance(error, Py4JJavaError) else str(error)
            self.stop()
            cause = spark.fault_of_image(cause, plan) or cause.splitlines()[0]
            raise RunnerError(redact(f"Spark did not start: {cause}")) from None

    def _serve(self) -> None:
        sql = self.jvm.org.apache.spark.sql
        root = sql.classic.SparkSession.builder().getOrCreate()
        self.context = root.sparkContext()
        root.sharedState()  # this one feeds the SQL tab of Spark's UI, for all sessions
        self.connect = getattr(getattr(sql.connect.service, "SparkConnectService$"), "MODULE$")
        self.connect.start(self.context)
        self.port = int(self.connect.localPort())

    def is_alive(self) -> bool:
        try:
            return self.process.poll() is None and not self.context.isStopped()
        except Py4JError:
            return False

    def stop(self) -> None:
        """Let Spark delete its executors and finish its event log."""
        self.process.terminate()
        try:
            self.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
