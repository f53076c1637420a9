"""The real runner measures programs whose needs are known. Cgroups are folders of files."""

import os
import subprocess
import sys

import pytest

from headrace.pod.plan import Plan
from headrace.runners import handover
from headrace.runners import report as reports
from headrace.runners.metering import cgroup
from headrace.runners.metering.meter import Meter
from headrace.runners.report import Report
from tests.support.burning import MIB, assert_used, burn, burning_script
from tests.support.worker_pool import worker_pool

# Each of three processes holds 100 MiB of its own and 100 MiB that they share, until it has been sampled.
FORKS = """
import multiprocessing, time
shared, barrier = b"x" * 100 * 2**20, multiprocessing.Barrier(3)
def hold():
    own = b"y" * 100 * 2**20
    barrier.wait()
    time.sleep(4)
for process in [multiprocessing.get_context("fork").Process(target=hold) for _ in range(3)]:
    process.start()
"""


@pytest.fixture
def measure(tmp_path):
    def run(*argv):
        (tmp_path / "input").mkdir()
        (tmp_path / "scratch").mkdir()
        (tmp_path / "input/plan.json").write_text(Plan("container", argv=list(argv)).dumps())
        env = {"HEADRACE_ROOT": str(tmp_path), "HEADRACE_TERMINATION_LOG": str(tmp_path / "termination")}
        subprocess.run([sys.executable, "-m", "headrace.runners", "alone"], env=os.environ | env)
        return Report.parse((tmp_path / "termination").read_text()).usage

    return run


def test_a_short_spike_is_seen_also_behind_a_shell_and_in_a_program_that_fails(measure):
    usage = measure("sh", "-c", '"$0" -c "$1"; exit 3', sys.executable, burn(200, 0.5))
    assert_used(usage, 200, 0.5)
    assert usage["measure"] == "FULL"
    assert "containerPeakBytes" not in usage  # the runner is not in a container of its own


def test_a_small_program_gets_none_of_the_peak_of_what_started_the_runner(measure):
    held = b"x" * 200 * MIB
    assert measure("true")["peakMemoryBytes"] < 64 * MIB < len(held)


@pytest.mark.slow
def test_processes_add_up_with_shared_pages_counted_once_and_the_total_says_it_is_sampled(measure):
    usage = measure(sys.executable, "-c", FORKS)
    assert usage["measure"] == "SAMPLED"
    assert 400 <= usage["peakMemoryBytes"] / MIB < 464


def test_an_item_on_a_worker_gets_nothing_of_the_one_before(tmp_path):
    with worker_pool(tmp_path, {}) as pool:
        for mebibytes, seconds in ((200, 0.5), (20, 0.1)):
            name = pool.script(burning_script(mebibytes, seconds))
            assert pool.done(name).outcome == "Succeeded"
            usage = Report.parse(pool.work(name).ending.message).usage
            assert_used(usage, mebibytes, seconds, start_seconds=0.3)
            assert usage["measure"] == "FULL"


@pytest.mark.slow
def test_sql_in_a_process_that_stays_starts_a_new_peak_and_a_commit_divides_its_time(lake_servers, tmp_path):
    def usages(*queries):
        names = pool.submit(*(pool.action(f"t{n}", it) for n, it in enumerate(queries)))
        assert {pool.done(it).outcome for it in names} == {"Succeeded"}
        return [Report.parse(pool.work(it).ending.message).usage for it in names]

    with worker_pool(tmp_path, lake_servers().connection) as pool:
        (large,) = usages("SELECT len(list(i)) AS n FROM range(20000000) AS r(i)")
        pool.warm_up()
        (small,) = usages("SELECT 1 AS n")
        together = usages(*["SELECT 2 AS n"] * 4)
    assert small["measure"] == "SHARED"
    assert small["peakMemoryBytes"] < large["peakMemoryBytes"] - 100 * MIB
    assert together == [together[0] | {"measure": "SHARED", "sharedBy": 4}] * 4


def cgroup_files(version, seconds, memory_path="/kubepods/a"):
    """It holds 900 MiB, of which 100 are files in a volume in memory, and has had 2 GiB with its cache."""
    if version == 2:
        return {
            "self": "0::/\n",
            "cgroup.controllers": "cpu memory\n",
            "cpu.stat": f"usage_usec {seconds * 10**6}\nuser_usec 1\n",
            "memory.stat": f"anon {800 * MIB}\nfile {1100 * MIB}\nshmem {100 * MIB}\n",
            "memory.peak": f"{2048 * MIB}\n",
        }
    return {
        "self": f"4:memory:{memory_path}\n2:cpu,cpuacct:/kubepods/a\n",
        "cpuacct/cpuacct.usage": f"{seconds * 10**9}\n",
        "memory/memory.stat": f"total_cache {1100 * MIB}\ntotal_rss {800 * MIB}\ntotal_shmem {100 * MIB}\n",
        "memory/memory.max_usage_in_bytes": f"{2048 * MIB}\n",
    }


def found_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return cgroup.find(folder, folder / "self", spent=0.5)


@pytest.mark.parametrize("version", [1, 2])
def test_a_cgroup_gives_the_time_and_a_peak_that_is_kept_apart_for_its_cache(tmp_path, monkeypatch, version):
    own = found_in(tmp_path, cgroup_files(version, 1))
    monkeypatch.setattr(cgroup, "own", lambda: own)
    meter = Meter()
    found_in(tmp_path, cgroup_files(version, 8))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE):  # with a process left, it takes a last sample
        usage = meter.stop()
    assert (usage["cpuSeconds"], usage["containerPeakBytes"]) == (7, 2048 * MIB)
    assert (own.held_bytes(), usage["peakMemoryBytes"] >= 900 * MIB) == (900 * MIB, True)


@pytest.mark.parametrize(
    "files",
    [
        cgroup_files(2, 60),
        cgroup_files(1, 60),
        cgroup_files(1, 1, memory_path="/"),
        cgroup_files(2, 1) | {"memory.stat": ""},
        {},
    ],
    ids=["machine-v2", "machine-v1", "memory-of-the-machine", "no-accounting", "none"],
)
def test_a_cgroup_that_is_not_the_containers_own_is_left_alone(tmp_path, files):
    assert found_in(tmp_path, files) is None


def test_usage_gives_way_in_a_full_message_and_never_needs_storage(tmp_path, monkeypatch):
    monkeypatch.delenv("HEADRACE_OUTPUT_URI", raising=False)
    monkeypatch.setenv("HEADRACE_JOB", "job")
    monkeypatch.setattr(reports, "TERMINATION_LOG", log := tmp_path / "termination")
    sent = {"output": "x" * 3000, "details": "y" * 930}
    handover.send_report(Report(**sent, usage=Meter().stop()))
    report = Report.parse(log.read_text())
    assert (report, report.usage) == (Report(**sent), None)
