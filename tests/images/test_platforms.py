"""Images for another platform, as far as they can be tested without running that platform's programs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from headrace.cli.main import main
from headrace.dev import images, platforms
from headrace.dev.layout import BUNDLE
from headrace.dev.shell import DevError, run, succeeds

# It has no image, and fails as Docker does where $BROKEN is set.
DOCKER = """#!/bin/sh
echo "$*" >> "$(dirname "$0")/calls"
case "$1" in
  image) exit 1;;
  build) [ -z "$BROKEN" ] || { echo "exec /bin/sh: exec format error" >&2; exit 1; };;
  push) echo "it: digest: sha256:1 size: 2";;
esac
"""


@pytest.fixture
def docker(tmp_path, monkeypatch):
    """A mock of Docker's command. Gives the file of its calls."""
    (tmp_path / "docker").write_text(DOCKER)
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(images, "CACHE", tmp_path)
    images.docker_runs.cache_clear()
    yield tmp_path / "calls"
    images.docker_runs.cache_clear()


def push(platform):
    return CliRunner().invoke(main, ["dev", "push", "127.0.0.1:1/team", "--platform", platform])


def test_docker_builds_every_stage_for_the_platform_and_tags_it_apart(docker):
    assert "127.0.0.1:1/team/headrace-spark@sha256:1" in push("linux/aarch64").stdout
    calls = [it.split() for it in docker.read_text().splitlines()]
    builds = [it for it in calls if it[0] == "build"]
    assert {f"--target={it}" for it in (*images.TARGETS, "python", "java")} <= {it[-3] for it in builds}
    assert all("--platform=linux/arm64" in it and it[-2].endswith("-arm64") for it in builds)
    assert [it[1][-6:] for it in calls if it[0] == "push"] == ["-arm64"] * 3


def test_docker_without_an_emulator_fails_with_the_remedy(docker, monkeypatch):
    monkeypatch.setenv("BROKEN", "yes")
    result = push("linux/arm64")
    assert (result.exit_code, "install Debian's qemu-user-static" in result.stderr) == (1, True)


@pytest.mark.parametrize("platform", ["windows/amd64", "linux/arm/v7", "linux/amd64,linux/arm64"])
def test_any_other_platform_is_bad_input(docker, platform):
    result = push(platform)
    assert (result.exit_code, "use one of linux/amd64 and linux/arm64" in result.stderr) == (2, True)
    assert not docker.exists()


def other_architecture():
    return "arm64" if platforms.own_architecture() == "amd64" else "amd64"


@pytest.mark.slow
def test_buildah_refuses_at_once_without_an_emulator_and_keeps_its_images_for_this_machine():
    assert images.Buildah(platforms.own_architecture()).architecture is None
    if succeeds("arch-test", other_architecture()):
        pytest.skip("this machine has an emulator")
    with pytest.raises(DevError, match=f"cannot run programs for linux/{other_architecture()}"):
        images.Buildah(other_architecture()).build("operator")


@pytest.mark.slow
def test_buildah_builds_on_a_base_of_the_other_platform(tmp_path, monkeypatch):
    """A build that only copies needs no emulator."""
    other, storage = other_architecture(), (f"--root={tmp_path}/root", f"--runroot={tmp_path}/run")
    monkeypatch.setattr(images.Buildah, "_COMMAND", ("buildah", "--storage-driver=vfs", *storage))
    (folder := tmp_path / "context").mkdir()
    (folder / "Dockerfile").write_text("ARG BASE\nFROM ${BASE}\nCOPY Dockerfile /again\n")
    builder = images.Buildah(other)
    builder.assemble(f"{images.BASE_IMAGE}-{other}", folder / "Dockerfile", "/", f"--arch={other}")
    image = builder.build_folder(folder, "localhost/tests/copied")
    assert json.loads(run(*builder._COMMAND, "inspect", image))["OCIv1"]["architecture"] == other


@pytest.mark.slow
@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
@pytest.mark.parametrize("group", ["operator", "runner", "duckdb-extensions", "spark"])
def test_the_lock_has_a_wheel_of_each_package_since_the_images_have_no_compiler(tmp_path, machine, group):
    command = [Path(sys.executable).with_name("uv"), "pip", "install", "--dry-run", f"--target={tmp_path}"]
    command += [f"--python-platform={machine}-manylinux_2_36", "--python-version=3.11", "--require-hashes"]
    command += ["--only-binary=:all:", "--no-binary=pyspark", "-c", "requirements.lock", f"--group={group}"]
    done = subprocess.run(command, cwd=BUNDLE, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
