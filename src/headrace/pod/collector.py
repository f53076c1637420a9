"""Sets how often Python looks for reference cycles, in the processes that run only Headrace's own code."""

import atexit
import gc
from functools import cache


@cache
def collect_seldom() -> None:
    """Modules, models and decoded JSON are many objects and little garbage, so most passes find nothing.

    The passes at the process's end are left out, so close files yourself.
    """
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
