"""Names the platforms that images can be built for, and says what building for another one takes."""

from headrace.dev import tools
from headrace.dev.shell import DevError, run, succeeds

_SYNONYMS = {"x86_64": "amd64", "aarch64": "arm64", "arm64/v8": "arm64"}
_ARCHITECTURES = ("amd64", "arm64")  # those for which every locked package has a wheel


def architecture_of(platform: str) -> str:
    """Read a platform such as linux/arm64. Raises ValueError."""
    name = platform.removeprefix("linux/")
    if (name := _SYNONYMS.get(name, name)) not in _ARCHITECTURES:
        raise ValueError(f"use one of {' and '.join(f'linux/{it}' for it in _ARCHITECTURES)}")
    return name


def own_architecture() -> str:
    return run("dpkg", "--print-architecture").strip()


def require_emulator(architecture: str) -> None:
    """Raise unless this machine runs that architecture's programs. Nothing is registered with the kernel."""
    tools.install_packages({"arch-test": "arch-test"})
    if not succeeds("arch-test", architecture):
        raise no_emulator(architecture)


def no_emulator(architecture: str) -> DevError:
    return DevError(
        f"this machine cannot run programs for linux/{architecture}, which the build needs; install Debian's"
        f" qemu-user-static or your system's equivalent, or build on an {architecture} machine"
    )
