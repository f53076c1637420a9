"""promtool, and the queries of the chart's rules and dashboard."""

import json
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import yaml

from headrace.dev.layout import CACHE
from headrace.dev.shell import run
from headrace.dev.stack import CHART

RULES_FILE = CHART / "monitoring/rules.yaml"
DASHBOARD_FILE = CHART / "monitoring/dashboard.json"


def alerts_in(spec):
    return {rule["alert"]: rule for group in spec["groups"] for rule in group["rules"]}


ALERTS = alerts_in(yaml.safe_load(RULES_FILE.read_text()))


def dashboard_queries():
    """Each query, with its variables filled in as Grafana would, and its legend."""
    for panel in json.loads(DASHBOARD_FILE.read_text())["panels"]:
        for target in panel.get("targets", []):
            query = target["expr"].replace("$job", "headrace").replace("$__rate_interval", "4m")
            yield query.replace("$__range", "1h"), target.get("legendFormat", "")


@cache
def _promtool():
    """conda-forge's Prometheus lacks it. Debian's is only unpacked, since installing it starts a server."""
    if installed := shutil.which("promtool"):
        return installed
    if not (program := CACHE / "tools/promtool").exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        run("apt-get", "update", "-qq")
        # From Debian 13 on it has a package of its own.
        package = "promtool" if run("apt-cache", "search", "--names-only", "^promtool$") else "prometheus"
        with tempfile.TemporaryDirectory(dir=program.parent) as folder:
            run("env", f"--chdir={folder}", "apt-get", "download", package)
            run("dpkg-deb", "--extract", *Path(folder).glob("*.deb"), folder)
            Path(folder, "usr/bin/promtool").replace(program)
    return program


def promtool(*arguments):
    done = subprocess.run([_promtool(), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
