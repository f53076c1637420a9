"""What Apache's images of Spark 3.5 hold: Spark for Scala 2.12, Java 11, Python 3.10, and no connector."""

import sys
from pathlib import Path

from filelock import FileLock

from headrace.dev.layout import CACHE
from headrace.dev.shell import run
from headrace.dev.tools import tool

VERSION = "3.5.7"
HADOOP_AWS = "org.apache.hadoop:hadoop-aws:3.3.4"


def java_home():
    return tool("java").resolve().parents[1]


def installed(requirement, *options):
    """Return a folder that has a package, for Python 3.10."""
    python, folder = tool("python3.10"), CACHE / "tools" / requirement.replace("==", "-")
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            uv = (Path(sys.executable).with_name("uv"), "pip", "install", f"--python={python}")
            run(*uv, f"--target={folder}.part", *options, requirement)
            Path(f"{folder}.part").rename(folder)
    return folder


def spark_home():
    """As in Apache's distribution, PySpark can be imported only from its python/lib."""
    return installed(f"pyspark=={VERSION}", "--no-deps") / "pyspark"
