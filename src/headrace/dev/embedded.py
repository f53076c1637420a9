"""Starting and stopping the embedded cluster, from the host's side."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from headrace.dev import node_config, preflight, tools
from headrace.dev.images import Buildah
from headrace.dev.layout import API, KUBECONFIG, STATE
from headrace.dev.shell import DevError, run, side_by_side, step, succeeds, wait_until

_IDENTITY = STATE / "node.id"
_PROGRAMS = ("coredns", "etcd", "helm", "kube-apiserver", "kubectl", "kubelet")  # one from each package
_PAUSE = '["/busybox", "sh", "-c", "trap exit TERM; /busybox sleep inf & wait"]'


class Embedded:
    name = "embedded"

    def check(self) -> None:
        preflight.check()

    def install(self) -> None:
        tools.install_packages(tools.NODE_PACKAGES | tools.BUILD_PACKAGES)

    def is_running(self) -> bool:
        return _node_pid() is not None

    def start(self) -> None:
        side_by_side(*(partial(tools.tool, it) for it in _PROGRAMS))
        node_config.write()
        node_config.CONTROL_PLANE.write_kubeconfig(KUBECONFIG, API.host_port)
        busybox = Path(shutil.which("busybox", path=tools.SYSTEM_PATH) or "busybox")
        pause = Buildah().assemble(node_config.PAUSE_IMAGE, busybox, "/busybox", f"--entrypoint={_PAUSE}")
        with step("Starting the embedded cluster"):
            self._boot(pause)

    def _boot(self, pause: str) -> None:
        _launch()
        _wait_for(node_config.CONTAINERD_SOCKET.exists, "containerd")
        self.load(pause)
        kubectl = (tools.tool("kubectl"), f"--kubeconfig={KUBECONFIG}")
        _wait_for(lambda: succeeds(*kubectl, "wait", "--for=condition=Ready", "node/node"), "the node")
        _wait_for(lambda: succeeds(*kubectl, "get", "serviceaccount/default", "sc/standard"), "controllers")

    def stop(self) -> None:
        if (pid := _node_pid()) is not None:
            os.kill(pid, signal.SIGKILL)
            wait_until(lambda: _node_pid() is None, "the cluster to end")

    def builder(self) -> Buildah:
        return Buildah()

    def storage_image(self) -> str:
        image, builder = f"localhost/headrace/s3:{tools.SEAWEEDFS_VERSION}", Buildah()
        return builder.assemble(image, tools.tool("weed"), "/usr/bin/weed", base=builder.debian())

    def load(self, image: str, *, again: bool = False) -> str:
        """Copy an image of ours into the node, unless it is there."""
        if again or image not in _ctr("images", "list", "--quiet").split():
            with step(f"Loading {image}"), tempfile.TemporaryDirectory(dir=STATE) as folder:
                Buildah().export(image, Path(folder, "image.tar"))
                self.load_archive(Path(folder, "image.tar"))
        return image

    def load_archive(self, archive: Path) -> None:
        _ctr("images", "import", archive.resolve())


def _launch() -> None:
    namespaces = ("--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child", "--mount-proc")
    with (STATE / "log/node").open("wb") as log:
        parent = subprocess.Popen(
            ["unshare", *namespaces, sys.executable, "-m", "headrace.dev.node", "host"],
            cwd=STATE,
            env={"PATH": tools.SYSTEM_PATH, "HOME": str(STATE)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
    wait_until(lambda: parent.poll() is not None or children.read_text(), "the node's first process")
    if parent.poll() is not None:
        raise DevError(f"the node did not start: {(STATE / 'log/node').read_text()}")
    pid = int(children.read_text())
    _IDENTITY.write_text(f"{pid} {_birth(pid)}")


def _wait_for(condition: Callable[[], object], what: str) -> None:
    wait_until(lambda: _node_pid() is None or condition(), f"{what} (logs: {STATE / 'log'})")
    if _node_pid() is None:
        raise DevError(f"the node ended while starting: {(STATE / 'log/node').read_text()}")


def _birth(pid: int) -> str | None:
    """What tells a live process from any other that had, or will have, its number."""
    try:
        state, *fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return None if state == "Z" else f"{boot}/{fields[18]}"


def _node_pid() -> int | None:
    if not _IDENTITY.exists():
        return None
    pid, birth = _IDENTITY.read_text().split()
    return int(pid) if _birth(int(pid)) == birth else None


def _ctr(*arguments: str | Path) -> str:
    return run(
        *("nsenter", f"--target={_node_pid()}", "--mount", "--pid"),
        *("ctr", f"--address={node_config.CONTAINERD_SOCKET}", "--namespace=k8s.io", *arguments),
    )
