"""Process 1 of the embedded cluster: isolates the node, then starts its programs and keeps them running.

It starts in new mount, PID, UTS and IPC namespaces, so ending it ends everything, mounts included.
"""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from headrace.dev.control_plane import NODE_IP, SERVICE_NETWORK
from headrace.dev.shell import run, succeeds, wait_until

# The kubelet insists on these values. Files mounted over them keep the host's own untouched.
_SHADOWED_SETTINGS = {"vm/overcommit_memory": "1", "kernel/panic": "10", "kernel/panic_on_oops": "1"}


def _isolate_mounts() -> None:
    for folder in ("/run", "/var/log"):
        run("mount", "-t", "tmpfs", "tmpfs", folder)
    # A new sysfs shows this network namespace; the host's cgroups come along, read-only.
    Path("/run/cgroup").mkdir()
    run("mount", "--rbind", "/sys/fs/cgroup", "/run/cgroup")
    run("umount", "--recursive", "/sys/fs/cgroup")
    run("mount", "-t", "sysfs", "sysfs", "/sys")
    run("mount", "--move", "/run/cgroup", "/sys/fs/cgroup")
    for target in run("findmnt", "--raw", "--noheadings", "--output=TARGET", "-t", "cgroup,cgroup2").split():
        run("mount", "-o", "remount,bind,ro", target)
    for setting, value in _SHADOWED_SETTINGS.items():
        shadow = Path("/run", setting.replace("/", "."))
        shadow.write_text(f"{value}\n")
        run("mount", "--bind", shadow, f"/proc/sys/{setting}")
    run("mount", "--make-rshared", "/")


def _create_network() -> None:
    """The node has no default route, so nothing leaves it."""
    run("ip", "link", "set", "lo", "up")
    run("ip", "link", "add", "node", "up", "type", "bridge")
    run("ip", "address", "add", f"{NODE_IP}/24", "dev", "node")
    run("ip", "route", "add", SERVICE_NETWORK, "dev", "node")
    Path("/proc/sys/net/ipv4/ip_forward").write_text("1")


def _start(name: str, argv: list[str]) -> subprocess.Popen[bytes]:
    with Path("log", name).open("ab") as log:
        return subprocess.Popen(argv, stdout=log, stderr=log)


def _supervise(programs: dict[str, dict[str, list[str]]]) -> None:
    running = {name: _start(name, argv) for name, argv in programs["first"].items()}
    wait_until(lambda: succeeds(*programs["probe"]["api-server"]), "the API server")
    running |= {name: _start(name, argv) for name, argv in programs["then"].items()}
    while True:
        pid, _ = os.wait()  # also collects the orphans that process 1 inherits
        for name in [name for name, process in running.items() if process.pid == pid]:
            print(f"{name} ended; starting it again", flush=True)
            time.sleep(1)
            running[name] = _start(name, (programs["first"] | programs["then"])[name])


def main(stage: str) -> None:
    if os.getpid() != 1:
        sys.exit("the node is started by `headrace dev up`")
    programs = json.loads(Path("programs.json").read_text())
    if stage == "host":
        # The relays stay on the host's network, yet end with this process.
        for name, argv in programs["host"].items():
            _start(name, argv)
        os.execvp("unshare", ["unshare", "--net", sys.executable, "-m", "headrace.dev.node", "node"])
    socket.sethostname("node")
    _isolate_mounts()
    _create_network()
    _supervise(programs)


if __name__ == "__main__":
    main(sys.argv[1])
