"""The local cluster on kind, where Docker runs. Untested: see docs/development.md."""

import json
import shutil
from pathlib import Path

from headrace.dev.images import Docker
from headrace.dev.layout import API, ICEBERG, KUBECONFIG, S3, SERVER
from headrace.dev.shell import DevError, progress, run
from headrace.dev.tools import SEAWEEDFS_VERSION

CLUSTER = "headrace-dev"
KIND_VERSION = "v0.30.0"
NODE_IMAGE = "kindest/node:v1.34.0"
CONFIG = {
    "apiVersion": "kind.x-k8s.io/v1alpha4",
    "kind": "Cluster",
    "networking": {"apiServerPort": API.host_port},
    "nodes": [
        {
            "role": "control-plane",
            "image": NODE_IMAGE,
            "extraPortMappings": [
                {"listenAddress": "127.0.0.1", "hostPort": relay.host_port, "containerPort": relay.node_port}
                for relay in (S3, SERVER, ICEBERG)
            ],
        }
    ],
}


class Kind:
    name = "kind"

    def check(self) -> None:
        if not shutil.which("kind"):
            raise DevError(
                f"Docker runs but kind is missing; install kind {KIND_VERSION}, "
                "or set HEADRACE_DEV_DRIVER=embedded"
            )

    def install(self) -> None:
        """Docker and kind are all that it needs."""

    def is_running(self) -> bool:
        return CLUSTER in run("kind", "get", "clusters").split()

    def start(self) -> None:
        if not self.is_running():
            progress("Starting a kind cluster")
            options = (f"--name={CLUSTER}", f"--kubeconfig={KUBECONFIG}", "--config=-", "--wait=5m")
            run("kind", "create", "cluster", *options, stdin=json.dumps(CONFIG))
        run("kind", "export", "kubeconfig", f"--name={CLUSTER}", f"--kubeconfig={KUBECONFIG}")

    def stop(self) -> None:
        run("kind", "delete", "cluster", f"--name={CLUSTER}", f"--kubeconfig={KUBECONFIG}")

    def builder(self) -> Docker:
        return Docker()

    def load(self, image: str, *, again: bool = False) -> str:
        if image != self.storage_image():  # the node pulls that one
            run("kind", "load", "docker-image", f"--name={CLUSTER}", image)
        return image

    def storage_image(self) -> str:
        return f"docker.io/chrislusf/seaweedfs:{SEAWEEDFS_VERSION}"

    def load_archive(self, archive: Path) -> None:
        run("kind", "load", "image-archive", f"--name={CLUSTER}", archive)
