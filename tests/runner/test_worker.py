"""A real worker that runs scripts, each in a process of its own."""

import psutil
import pytest

from tests.support.waiting import eventually
from tests.support.worker_pool import worker_pool


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    with worker_pool(tmp_path_factory.mktemp("pool"), {}) as made:
        yield made


def test_no_file_or_process_of_a_script_reaches_the_next(pool):
    code = """
import os, subprocess, tempfile
def main(given, context):
    folders = [".", os.environ["HOME"], tempfile.gettempdir()]
    found = [it for it in folders if "left" in os.listdir(it)]
    for it in folders:
        open(f"{it}/left", "w").close()
    print("the last word", end="")
    return [found, os.getpid(), subprocess.Popen(["sleep", "600"]).pid]
"""
    first, second = (pool.done(pool.script(code)) for _ in range(2))
    assert (second.output[0], second.log) == ([], "the last word") and first.output[1] != second.output[1]
    eventually(lambda: first.output[2] not in running())


def running():
    return [it.pid for it in psutil.process_iter(["status"]) if it.info["status"] != "zombie"]


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("raise ValueError('no')", "ValueError: no (exit code 1)"), ("os._exit(3)", "Ended with exit code 3")],
)
def test_a_script_ends_with_its_own_process_and_not_with_one_that_it_forked(pool, ending, cause):
    code = f"import os\ndef main(given, context):\n    if os.fork():\n        os.wait()\n        {ending}"
    done = pool.done(pool.script(code))
    assert done.outcome == "Failed" and done.cause == cause


def test_a_splittable_script_reports_its_progress_and_a_stopped_one_frees_the_worker(pool):
    code = """
import time
def main(item, context):
    for number in item:
        item.counters.add("sum", number)
        time.sleep({})
"""
    endless = pool.script(code.format(1), parallel={"range": {"end": 1000}, "workers": 1})
    eventually(lambda: any(it.position for _, it in pool.work(endless).leases()))
    pool.stop(endless)
    name = pool.script(code.format(0), parallel={"range": {"end": 10}, "workers": 2})
    assert pool.done(name).outcome == "Succeeded" and list(pool.work(name).totals.values()) == [45]
