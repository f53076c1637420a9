"""Headrace as others get it: from a wheel, from Git and from a registry."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import requests
import yaml

from headrace.cli.main import main
from headrace.dev import stack, tools
from tests.support.manifests import REPOSITORY, python, task
from tests.support.processes import free_port, listening, running
from tests.support.projects import Laptop, mixed, write
from tests.support.waiting import eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]
UV = Path(sys.executable).with_name("uv")


def run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(tmp_path, source, extras=""):
    package = f"git+file://{REPOSITORY}"
    if source == "wheel":
        run(UV, "build", "--quiet", "--out-dir", tmp_path, REPOSITORY)
        (package,) = (it.as_uri() for it in tmp_path.glob("*.whl"))
    run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        tmp_path / "venv",
        "install",
        "--no-compile",
        f"headrace{extras} @ {package}",
    )
    return tmp_path / "venv/bin/headrace"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_plain_install_runs_a_project_and_names_the_extras_that_it_lacks(source, tmp_path):
    laptop = Laptop(tmp_path, install(tmp_path, source))
    for words in (
        "init project shop",
        "validate shop",
        "test shop",
        "build shop",
        "run --local shop",
        "tables --local",
    ):
        laptop.headrace(*words.split())
    assert laptop.rows("SELECT count(*) FROM gold.daily_sales") == [(3,)]
    files, tables = mixed()
    write(tmp_path / "mixed", files)
    assert "pip install 'headrace[notebooks]'" in laptop.headrace("run", "--local", "mixed", expect=2).stderr
    laptop.run("mixed", "--exclude", "noted broken+")
    assert [n for (n,) in laptop.rows("FROM out.each")] == tables["out.each"]
    assert "pip install 'headrace[cluster]'" in laptop.headrace("dev", "up", expect=1).stderr
    for name in main.list_commands(None):
        laptop.headrace(name, "--help")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_headrace_starts_its_cluster_outside_the_checkout(source, tmp_path):
    if stack.is_up():
        pytest.skip("starts a cluster of its own; run `make down` first")
    headrace = install(tmp_path, source, "[cluster]")
    try:
        run(headrace, "dev", "up", cwd=tmp_path)
        script = 'eval "$("$0" dev env)"; kubectl apply -f-; '
        script += "kubectl headrace run job --wait; headrace logs job"
        manifest = json.dumps(task(trigger={"schedule": "@yearly"}, container=python("print(6 * 7)")))
        assert run("sh", "-ec", script, headrace, cwd=tmp_path, input=manifest).endswith("\n42\n")
    finally:
        run(headrace, "dev", "down", cwd=tmp_path)
    assert not stack.is_up()


def test_make_push_prints_values_that_pin_what_the_registry_holds(tmp_path):
    # Installing the package would also start a registry for the whole host.
    run("apt-get", "download", "docker-registry", cwd=tmp_path)
    run("dpkg-deb", "--extract", *tmp_path.glob("*.deb"), tmp_path)
    port = free_port()
    storage = {"filesystem": {"rootdirectory": str(tmp_path / "data")}}
    config = {"version": 0.1, "storage": storage, "http": {"addr": f"127.0.0.1:{port}"}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    with running([tmp_path / "usr/bin/docker-registry", "serve", tmp_path / "config.yaml"], tmp_path / "log"):
        eventually(lambda: listening(port))
        values = run("make", "-s", "push", f"REGISTRY=127.0.0.1:{port}/team", cwd=REPOSITORY)
        images = yaml.safe_load(values)["images"]
        assert list(images) == ["operator", "runner", "spark"]
        rendered = run(tools.tool("helm"), "template", stack.CHART, "-f-", input=values)
        accept = (
            "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"
        )
        for target, image in images.items():
            url = f"http://127.0.0.1:{port}/v2/team/headrace-{target}/manifests/{image.partition('@')[2]}"
            assert requests.get(url, headers={"Accept": accept}).json()["layers"]
            assert image in rendered
