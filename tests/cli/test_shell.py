"""The command as a process: what it imports, closed pipes and completion."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import click
import pytest

from headrace.cli.main import main
from tests.support.api import HEADRACE
from tests.support.manifests import REPOSITORY, pipeline, task
from tests.support.processes import free_port

CLUSTER_LIBRARIES = {"aiohttp", "kopf", "kubernetes", "obstore", "rich", "sqlalchemy"}
LISTING_MODULES = """
import sys
from headrace.cli.main import main
code = main(sys.argv[1:], standalone_mode=False)
print(*{name.partition(".")[0] for name in sys.modules})
sys.exit(code)
"""


def imported(command, folder=None):
    argv = [sys.executable, "-c", LISTING_MODULES, *shlex.split(command)]
    done = subprocess.run(argv, capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    "command",
    [
        f"validate {REPOSITORY}/examples",
        f"plan {REPOSITORY}/examples/sql-graph.yaml",
        "schedule @daily",
        "match pipeline.json file.json",
        "import dataplex task.json",
        "init task",
        "init namespace --dry-run",
        "completion zsh",
    ],
    ids=lambda command: command.split()[0],
)
def test_an_offline_command_imports_no_cluster_library(command, tmp_path):
    file = {"bucket": "lake", "fileKey": "in/a.csv"}
    for name, content in (
        ("pipeline", pipeline(uri="s3://lake/in/")),
        ("file", file),
        ("task", task()["spec"]),
    ):
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    modules = imported(command, tmp_path)
    assert "click" in modules
    assert not modules & CLUSTER_LIBRARIES


def test_help_imports_no_command():
    assert not imported("--help") & {*CLUSTER_LIBRARIES, "asyncio", "pydantic", "yaml"}


@pytest.mark.parametrize("name", main.list_commands(None))
def test_each_command_is_listed_has_help_and_is_in_the_manual(headrace, name):
    assert f"\n  {name} " in headrace("--help").stdout
    assert main.get_command(click.Context(main), name).name == name
    assert f"main {name} " in headrace(name, "--help").stdout
    assert f"| `{name}" in (REPOSITORY / "docs/commands.md").read_text()


def test_a_slip_in_a_commands_name_gets_a_suggestion(headrace):
    assert "Did you mean 'watch'?" in headrace("wacth", expect=2).stderr


def test_a_closed_pipe_ends_the_command_without_a_word():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([HEADRACE, "schedule", "@daily"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_files_text_cannot_steer_the_terminal(headrace):
    manifest = json.dumps(task("\x1b[2J", **{"\x9b\x07": 1}))
    for command in ("validate", "plan"):
        errors = headrace(command, "-", stdin=manifest, expect=2).stderr
        assert r"\x9b\x07" in errors
        assert errors.replace("\n", "").isprintable()


def completed_by_bash(line, **env):
    script = 'eval "$(headrace completion bash)"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
    script += '_headrace_completion headrace; echo "${COMPREPLY[@]}"'
    env = os.environ | {"PATH": f"{HEADRACE.parent}:{os.environ['PATH']}", **env}
    done = subprocess.run(["bash", "-c", script, "bash", *line.split(" ")], capture_output=True, env=env)
    assert done.stderr == b""
    return done.stdout.decode().split()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("headrace w", ["why", "watch"]),
        ("headrace init p", ["pipeline", "project", "protocol"]),
        ("headrace run job --w", ["--wait"]),
        ("headrace list -o ", ["json", "yaml"]),
    ],
)
def test_bash_completes_commands_options_and_choices(line, words):
    assert completed_by_bash(line) == words


def test_names_complete_to_nothing_when_the_cluster_does_not_answer(tmp_path):
    config = {
        "current-context": "it",
        "clusters": [{"name": "it", "cluster": {"server": f"http://127.0.0.1:{free_port()}"}}],
        "users": [{"name": "it", "user": {"token": "dummy"}}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
    }
    (tmp_path / "config").write_text(json.dumps(config))
    assert completed_by_bash("headrace run ", KUBECONFIG=str(tmp_path / "config")) == []


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_the_other_shells_get_a_script_that_calls_the_command(headrace, shell):
    script = headrace("completion", shell).stdout
    assert f"_HEADRACE_COMPLETE={shell}_complete" in script
    if shutil.which(shell):
        subprocess.run([shell, "-n"], input=script.encode(), check=True)
