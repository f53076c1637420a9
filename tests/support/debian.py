"""Debian's servers, unpacked and not installed, since installing one starts it."""

import os
import tempfile
from pathlib import Path

from headrace.dev.shell import run
from headrace.dev.tools import apt

# Servers refuse to run as root, and no other user may enter root's cache.
OPEN_TOOLS = Path(tempfile.gettempdir(), f"headrace-tools-{os.getuid()}")
NOBODY = {"user": 65534, "group": 65534, "cwd": "/"} if os.geteuid() == 0 else {}


def unpacked(*packages):
    """Return a folder with the packages and the libraries they need, and the variables to run them with."""
    root = OPEN_TOOLS / "+".join(packages)
    if not root.exists():
        OPEN_TOOLS.mkdir(exist_ok=True)
        with apt(), tempfile.TemporaryDirectory(dir=OPEN_TOOLS) as folder:
            fetch = ("--download-only", "--reinstall", "--no-install-recommends", "-y", "-qq")
            run("apt-get", "install", *fetch, f"-oDir::Cache::archives={folder}", *packages)
            for package in Path(folder).glob("*.deb"):
                run("dpkg-deb", "--extract", package, f"{folder}/root")
            if not root.exists():
                Path(folder, "root").replace(root)
    folders = {str(it.parent) for it in root.glob("**/lib*.so*")}
    return root, os.environ | {"LD_LIBRARY_PATH": os.pathsep.join(sorted(folders))}
