"""Tinyproxy on loopback, as a company's proxy for outgoing requests."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.debian import unpacked
from tests.support.processes import free_port, listening, running
from tests.support.waiting import eventually


@dataclass(frozen=True)
class WebProxy:
    url: str
    log: Path

    @property
    def ports(self):
        """The ports that it was asked to call."""
        return {int(it) for it in re.findall(r"Request \(.*\): \w+ \S*?:(\d+)[/ ]", self.log.read_text())}


@contextmanager
def web_proxy(folder):
    (root, env), port, log = unpacked("tinyproxy-bin"), free_port(), folder / "proxy.log"
    (settings := folder / "proxy.conf").write_text(
        f"Listen 127.0.0.1\nPort {port}\nLogLevel Connect\nTimeout 60\n"
    )
    with running([root / "usr/bin/tinyproxy", "-d", "-c", settings], log, env=env):
        eventually(lambda: listening(port), describe=log.read_text)
        yield WebProxy(f"http://127.0.0.1:{port}", log)
