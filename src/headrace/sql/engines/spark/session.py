"""Gives Headrace's own code a Spark session, in a driver of its own or on a warm application."""

from __future__ import annotations

import atexit
from functools import cache
from typing import Any

from pyspark.sql import SparkSession

from headrace.pod import host_link

# PySpark can deadlock if the collector frees one session while another is in a call, so none is ever freed.
_KEPT: list[Any] = []


def new_session() -> Any:
    if not host_link.current:
        return SparkSession.builder.getOrCreate().newSession()
    from pyspark.sql.connect.session import SparkSession as RemoteSession

    leave_to_host(spark := RemoteSession(host_link.current.call("open")["remote"]))
    RemoteSession._default_session = RemoteSession._active_session.session = spark  # checkpoints look for it
    return spark


def leave_to_host(spark: Any) -> None:
    """Keep this process from closing a session on a warm application, which the host does afterwards."""
    spark.release_session_on_close = False
    atexit.unregister(spark.client._cleanup_ml_cache)
    _KEPT.append(spark)


def application_id(spark: Any) -> str:
    return str(spark.conf.get("spark.app.id"))


def in_jvm(spark: Any) -> tuple[Any, Any]:
    """Return the driver's JVM and the session in it, for the calls to Hadoop and Iceberg that SQL lacks."""
    if not host_link.current:
        return spark._jvm, spark._jsparkSession
    gateway = _gateway(spark.session_id)
    return gateway.jvm, gateway.entry_point


@cache
def _gateway(session: str) -> Any:
    from py4j.java_gateway import GatewayParameters, JavaGateway

    assert host_link.current
    opened = host_link.current.call("gateway", session=session)
    # The host frees the gateway's objects. With nothing else to send, one thread of the JVM takes all calls.
    parameters = GatewayParameters(
        port=opened["port"], auth_token=opened["token"], auto_convert=True, enable_memory_management=False
    )
    gateway = JavaGateway(gateway_parameters=parameters)
    # Spark finds settings, such as the default catalog, through the thread's active session.
    gateway.jvm.org.apache.spark.sql.SparkSession.setActiveSession(gateway.entry_point)
    return gateway
