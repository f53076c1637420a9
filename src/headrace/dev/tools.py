"""Installing the programs that the local cluster runs."""

import asyncio
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from headrace.dev.layout import CACHE
from headrace.dev.shell import DevError, run, step

KUBERNETES_VERSION = "1.34.3"
POSTGRESQL_VERSION = "18.6"
SEAWEEDFS_VERSION = "4.18"

# Program: the conda-forge package that holds it.
_PINNED = {
    "coredns": "coredns==1.8.4",
    "etcd": "etcd==3.4.16",
    "helm": "kubernetes-helm==4.2.0",
    "java": "openjdk=11",
    "kube-apiserver": f"kubernetes-server=={KUBERNETES_VERSION}",
    "kube-controller-manager": f"kubernetes-server=={KUBERNETES_VERSION}",
    "kube-scheduler": f"kubernetes-server=={KUBERNETES_VERSION}",
    "kube-proxy": f"kubernetes-node=={KUBERNETES_VERSION}",
    "kubelet": f"kubernetes-node=={KUBERNETES_VERSION}",
    "kubectl": f"kubernetes-client=={KUBERNETES_VERSION}",
    "oauth2-proxy": "oauth2-proxy==7.15.1",
    "postgres": f"postgresql=={POSTGRESQL_VERSION}",
    **{f"python{it}": f"python={it}" for it in ("3.8", "3.9", "3.10")},  # as users' images have them
    "weed": f"seaweedfs=={SEAWEEDFS_VERSION}",
}

SYSTEM_PATH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/sbin"])

# Debian package: a program that shows it is there.
BUILD_PACKAGES = {"buildah": "buildah", "mmdebstrap": "mmdebstrap"}
NODE_PACKAGES = {
    "busybox-static": "busybox",
    "conntrack": "conntrack",
    "containerd": "ctr",
    "containernetworking-plugins": "/usr/lib/cni/bridge",
    "iproute2": "ip",
    "iptables": "iptables",
    "openssl": "openssl",
    "runc": "runc",
    "socat": "socat",
}


def tool(program: str, folder: Path = CACHE / "tools") -> Path:
    """The path of a pinned program, which is installed on first use."""
    spec = _PINNED[program]
    prefix = folder / re.sub("=+", "-", spec)
    ready = prefix / ".installed"
    if not ready.exists():
        prefix.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not ready.exists():
                with step(f"Installing {spec} from conda-forge"):
                    asyncio.run(_install(spec, prefix))
                ready.touch()
    return prefix / "bin" / program


async def _install(spec: str, prefix: Path) -> None:
    try:
        import rattler  # large, and needed once
    except ImportError:
        raise DevError("the local cluster needs more packages: pip install 'headrace[cluster]'") from None

    try:
        records = await rattler.solve(
            ["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, cache_dir=CACHE / "conda", show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        raise DevError(f"cannot install {spec} from conda-forge: {error}") from error


def missing_packages(packages: Mapping[str, str]) -> list[str]:
    return [name for name, program in packages.items() if not shutil.which(program, path=SYSTEM_PATH)]


@contextmanager
def apt() -> Iterator[None]:
    """Update apt's lists, and keep our other processes waiting, since apt fails if it is already in use."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "apt.lock"):
        run("apt-get", "update", "-qq")
        yield


def install_packages(packages: Mapping[str, str]) -> None:
    """Install whichever of some Debian packages are missing."""
    if not (missing := missing_packages(packages)):
        return
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        raise DevError(f"install these packages first: {' '.join(missing)}")
    with step(f"Installing with apt-get: {' '.join(missing)}"), apt():
        run(
            *("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing),
            env={"DEBIAN_FRONTEND": "noninteractive"},
        )
