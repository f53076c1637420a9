"""What `watch` draws, and how `--wait` prints a log."""

import io
from datetime import timedelta

import pytest
from rich.console import Console

from headrace.api.progress import WorkProgress
from headrace.cli.follow.streaming import Tail
from headrace.cli.follow.tree import RunTree
from headrace.cli.terminal import print_table
from tests.core.simulation import NOW, Simulation
from tests.support.manifests import action, invocation, table
from tests.support.snapshots import snapshot

HOSTILE = "[red]x[/] \x1b]0;title\x07 \x9b2J \u202e\r\nend"
SHOWN = r"[red]x[/] \x1b]0;title\x07 \x9b2J \u202e  end"


def drawn(simulation, height=40, width=120, encoding="utf-8"):
    out = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    tree = RunTree(snapshot(simulation), NOW + timedelta(seconds=65))
    Console(file=out, width=width, height=height).print(tree)
    return [" ".join(line.split()) for line in out.buffer.getvalue().decode().splitlines()]


def without_bars(lines):
    return [" ".join(word for word in line.split() if word.strip("━╸╺")) for line in lines]


def test_dependencies_come_first_and_items_hang_under_their_action():
    run = Simulation(
        invocation(table("report", "load"), table("list"), table("load", "list", forEach=[1, 2]))
    )
    run.end("list", at=NOW + timedelta(seconds=65))
    run.end("load[0]", "FAILED", at=NOW + timedelta(seconds=65))
    lines = drawn(run)
    assert without_bars(lines) == [
        "● run running 1m05s 1 running, 1 pending, 1 succeeded",
        "├─ ✔ list succeeded 1m05s",
        "├─ ● load running 1m05s 1 failed, 1 running",
        "│ ├─ ✘ [0] failed 1m05s boom",
        "│ └─ ● [1] running 1m05s",
        "└─ ○ report pending after load",
    ]
    assert ["━" in line for line in lines] == [True, False, True, False, False, False]


def test_a_splittable_action_shows_how_far_it_is():
    run = Simulation(invocation())
    work = WorkProgress(percent=40, seconds_left=75, items=8, items_done=3, items_running=2, splits=1)
    run.execution.statuses[0].progress = work
    assert drawn(run)[1].endswith("40%, 3 of 8 ranges, 1m15s left")


def test_a_large_run_fits_the_screen_with_what_failed_and_what_runs():
    run = Simulation(invocation(*(action(f"a{number}") for number in range(642))), limit=3)
    for number in range(400):
        run.end(f"a{number}", "FAILED" if number == 7 else "SUCCEEDED")
    lines = drawn(run, height=12)
    assert [line.split()[2] for line in lines[1:-1]] == ["a7", "a400", "a401", "a402", "a403", "a404"]
    assert lines[-1] == "└─ 636 more: 237 pending, 399 succeeded"


def test_a_wide_fan_out_does_not_crowd_out_the_other_actions():
    run = Simulation(invocation(table("load", forEach=list(range(150))), table("report", "load")), limit=2)
    assert "report" in drawn(run, height=12)[-2]


@pytest.mark.parametrize(("width", "encoding"), [(20, "utf-8"), (40, "ascii")])
def test_a_narrow_or_plain_terminal_gets_one_line_for_each_action(width, encoding):
    run = Simulation(invocation(action("a" * 100), action("b", forEach=[1, 2])))
    assert len(drawn(run, width=width, encoding=encoding)) == 5


def test_users_text_is_neither_markup_nor_control_in_a_tree_or_a_table(capsys):
    run = Simulation(invocation(action("[bold]a")))
    run.execution.statuses[0].message = HOSTILE
    assert drawn(run)[1] == f"└─ ● [bold]a running 1m05s {' '.join(SHOWN.split())}"
    print_table(["MESSAGE"], [[HOSTILE]])
    assert capsys.readouterr().out == f"MESSAGE\n{SHOWN}\n"


def test_logs_go_out_in_whole_lines_and_a_second_reading_repeats_nothing():
    out = io.TextIOWrapper(io.BytesIO())
    first, second = Tail("job-a", "a | ", out), Tail("job-b", "b | ", out)
    first.take(b"one\ntw", 0)
    second.take(b"\xff\x1b[0m\n", 0)
    first.take(b"one\n", 0)
    first.take(b"two\nthree", 4)
    first.flush()
    assert out.buffer.getvalue() == b"a | one\nb | \xff\x1b[0m\na | two\na | three\n"


def test_a_log_on_a_terminal_cannot_steer_it(monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    out = io.TextIOWrapper(Terminal())
    Tail("job", "", out).take(b"10%\r\x1b[31mred\x1b[0m\tx\x1b]0;t\x07\r\n", 0)
    assert out.buffer.getvalue() == b"red\tx\\x1b]0;t\\x07\n"
