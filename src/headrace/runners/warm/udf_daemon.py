"""Stands in for Spark's `pyspark.daemon`, which forks the processes that run a session's Python functions.

Spark starts a daemon for each session and never stops it, so this one ends itself once it is idle. Spark
starts another if the session needs one again. The file is copied alone, and so imports nothing of Headrace.
"""

from __future__ import annotations

import json
import os
import signal
from pathlib import Path

MODULE = "headrace_udf_daemon"
VARIABLES_FILE = "headrace-variables.json"  # among the session's files, in the daemon's working directory
_LOOK_SECONDS = 20


def main() -> None:
    from pyspark import daemon

    was_idle = False

    def look(*_: object) -> None:
        nonlocal was_idle
        try:
            os.waitpid(-1, os.WNOHANG)
            was_idle = False
        except ChildProcessError:
            if was_idle:
                os._exit(0)
            was_idle = True

    if (variables := Path(VARIABLES_FILE)).exists():
        os.environ.update(json.loads(variables.read_bytes()))
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, _LOOK_SECONDS, _LOOK_SECONDS)  # a forked process inherits no timer
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGALRM, signal.SIG_DFL))
    daemon.manager()


if __name__ == "__main__":
    main()
