"""Builds and loads the Spark image when a pod first needs it, from a process that outlasts `dev up`.

That image takes longer than all the others together, and SQL does not use it.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time

from filelock import FileLock, Timeout

from headrace.dev.embedded import Embedded
from headrace.dev.kind import Kind
from headrace.dev.layout import KUBECONFIG, STATE
from headrace.dev.shell import DevError, progress, wait_until
from headrace.dev.tools import tool

LOG = STATE / "log/spark-image"
_PID = STATE / "spark-image.pid"
_HELD = FileLock(STATE / "spark-image.lock")  # while the process lives, so that its number is still its own


def start(driver: str, image: str | None) -> None:
    """Replace the process. Without an `image`, there is nothing left for one to do."""
    stop()
    if image:
        LOG.parent.mkdir(exist_ok=True)
        with LOG.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", __name__, driver, image],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        _PID.write_text(str(process.pid))
        wait_until(lambda: process.poll() is not None or _is_running(), "the builder of the Spark image")


def stop() -> None:
    if _PID.exists() and _is_running():
        with contextlib.suppress(ProcessLookupError):
            os.killpg(int(_PID.read_text()), signal.SIGTERM)
        wait_until(lambda: not _is_running(), "the builder of the Spark image to end")


def _is_running() -> bool:
    try:
        with _HELD.acquire(blocking=False):
            return False
    except Timeout:
        return True


def _await_pod(driver: Embedded | Kind, image: str) -> bool:
    """Wait until a pod names the image. Return False if the cluster ends first."""
    command = [
        str(tool("kubectl")),
        f"--kubeconfig={KUBECONFIG}",
        "get",
        "pods",
        "--all-namespaces",
        "--watch",
    ]
    command.append('--output=jsonpath={.spec.containers[*].image}{"\\n"}')
    while driver.is_running():  # the API server ends a watch now and then
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
            if any(image in line.split() for line in watch.stdout or ()):
                watch.terminate()
                return True
        time.sleep(1)
    return False


def main(name: str, image: str) -> None:
    driver = Embedded() if name == Embedded.name else Kind()
    with _HELD:
        try:
            if driver.builder().has(image) or _await_pod(driver, image):
                driver.load(driver.builder().build("spark"))
        except DevError as error:
            progress(f"{error}\nTry again with: headrace dev up --spark")


if __name__ == "__main__":
    main(*sys.argv[1:])
