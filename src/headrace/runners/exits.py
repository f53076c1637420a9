"""Ends a forked process as Python would end its own. A fork must never return into its parent's code."""

from __future__ import annotations

import contextlib
import sys
import traceback
from collections.abc import Callable


def code_of(function: Callable[[], object]) -> int:
    """Call a function, print what Python would at its exit, and return the exit code."""
    try:
        function()
    except SystemExit as ending:
        if ending.code is None or isinstance(ending.code, int):
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        flush()
    return 0


def flush() -> None:
    with contextlib.suppress(Exception):
        sys.stdout.flush()
        sys.stderr.flush()
