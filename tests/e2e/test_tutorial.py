"""Runs the tutorial's commands in one shell.

A `text` block is a part of what the commands before it print.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from headrace.dev import stack
from tests.support.manifests import REPOSITORY

BLOCKS = re.findall(r"^```(sh|text)\n(.*?)^```", (REPOSITORY / "docs/tutorial.md").read_text(), re.M | re.S)


@pytest.fixture
def cleared(local_cluster):
    yield
    stack.kubectl("delete", "laketask/shop", "pipeline/orders", "-n", "default", "--ignore-not-found")
    for item in stack.bucket().list("shop/orders").collect():
        stack.bucket().delete(item["path"])


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_the_tutorial(cleared, tmp_path):
    script = "".join(text if kind == "sh" else "echo ====\n" for kind, text in BLOCKS)
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "KUBECONFIG": os.devnull,
    }
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    expected = [text.strip() for kind, text in BLOCKS if kind == "text"]
    for text, printed in zip(expected, done.stdout.split("====\n")[:-1], strict=True):
        assert text in printed
