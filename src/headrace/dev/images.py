"""Building the Dockerfile's targets, with Docker or buildah."""

import os
import shutil
import ssl
import tempfile
from abc import ABC, abstractmethod
from functools import cache
from pathlib import Path

from filelock import FileLock

from headrace.dev import iceberg_catalog, platforms, tools
from headrace.dev.layout import BUNDLE, CACHE, PACKAGE, fingerprint
from headrace.dev.shell import DevError, progress, run, step, succeeds

BASE_IMAGE = "localhost/headrace/debian:bookworm"
_BUILD_FILES = [BUNDLE / name for name in ("Dockerfile", "pyproject.toml", "requirements.lock")]
# Target: the sources that it holds.
_SOURCES = {
    "operator": [PACKAGE],
    "runner": [PACKAGE / "__init__.py", *(PACKAGE / name for name in ("pod", "runners", "sdk", "sql"))],
    "spark": [PACKAGE / "dev/image", PACKAGE / "sql/extensions.py"],
}
TARGETS = tuple(_SOURCES)


def image_name(target: str) -> str:
    """The tag changes with what goes into the image, so a tag that exists needs no build."""
    return f"localhost/headrace/{target}:{fingerprint(_BUILD_FILES + _SOURCES[target])}"


@cache
def docker_runs() -> bool:
    return succeeds("docker", "info")


def lock(name: str) -> FileLock:
    """Keep other threads and processes from making the same image meanwhile."""
    (folder := CACHE / "locks").mkdir(parents=True, exist_ok=True)
    return FileLock(folder / name.rpartition("/")[2].partition(":")[0])


class Builder(ABC):
    """Several images may be built at once. Without an `architecture`, they are for this machine."""

    def __init__(self, architecture: str | None = None) -> None:
        self.architecture = architecture

    def _own(self, image: str) -> str:
        """Return the image's name on this builder's platform."""
        return f"{image}-{self.architecture}" if self.architecture else image

    def build(self, target: str) -> str:
        image = self._own(image_name(target))
        with lock(image), tempfile.TemporaryDirectory() as context:
            if not self.has(image):
                for stage in ("python", *["java"] * (target == "spark"), "installer"):
                    self._stage(stage)
                with step(f"Building the {target} image"):
                    for file in _BUILD_FILES:
                        shutil.copy(file, context)
                    skipped = shutil.ignore_patterns("__pycache__", "bundle")
                    shutil.copytree(PACKAGE, Path(context, "src/headrace"), ignore=skipped)
                    self.build_folder(Path(context), image, f"--target={target}")
        return image

    def _stage(self, stage: str) -> str:
        """Build a stage that several images share, so that builds side by side find its layers cached."""
        image = self._own(f"localhost/headrace/{stage}:{fingerprint(_BUILD_FILES)}")
        with lock(image), tempfile.TemporaryDirectory() as context:
            if not self.has(image):
                with step(f"Building the {stage} layers"):
                    for file in _BUILD_FILES:
                        shutil.copy(file, context)
                    self.build_folder(Path(context), image, f"--target={stage}")
        return image

    def build_folder(self, folder: Path, image: str, *options: str) -> str:
        authorities = ssl.get_default_verify_paths().cafile
        secrets = [f"--secret=id=ca,src={authorities}"] if authorities else []
        platform = [f"--platform=linux/{self.architecture}"] if self.architecture else []
        try:
            run(*self._build_command(), *secrets, *platform, *options, f"--tag={image}", folder)
        except DevError as error:
            # Docker may build on another machine, so only a build shows whether it has an emulator.
            if self.architecture and "exec format error" in str(error).lower():
                raise platforms.no_emulator(self.architecture) from error
            raise
        return image

    def catalog(self) -> str:
        image = f"localhost/headrace/postgresql:{fingerprint([PACKAGE / 'dev/postgresql'])}"
        with lock(image):
            if not self.has(image):
                with step("Building the PostgreSQL image"):
                    self.build_folder(PACKAGE / "dev/postgresql", image)
        return image

    def iceberg_catalog(self) -> str:
        image = f"localhost/headrace/iceberg:{fingerprint([iceberg_catalog.FOLDER, BUNDLE / 'Dockerfile'])}"
        with lock(image), tempfile.TemporaryDirectory() as context:
            if not self.has(image):
                shutil.copytree(iceberg_catalog.jars(), Path(context, "jars"))
                shutil.copy(iceberg_catalog.FOLDER / "Dockerfile", context)
                self._stage("python")
                java = self._stage("java")
                with step("Building the Iceberg catalog's image"):
                    self.build_folder(Path(context), image, f"--build-arg=JAVA={java}")
        return image

    @abstractmethod
    def has(self, image: str) -> bool: ...

    @abstractmethod
    def push(self, image: str, destination: str) -> str:
        """Push an image and return its digest in the registry."""

    @abstractmethod
    def _build_command(self) -> list[str]: ...


class Docker(Builder):
    def has(self, image: str) -> bool:
        return succeeds("docker", "image", "inspect", image)

    def push(self, image: str, destination: str) -> str:
        run("docker", "tag", image, destination)
        return run("docker", "push", destination).rpartition("digest: ")[2].split()[0]

    def _build_command(self) -> list[str]:
        return ["docker", "build"]


class Buildah(Builder):
    """Needs no registry: its base image comes from Debian's packages."""

    _COMMAND = ("buildah", f"--root={CACHE / 'images'}", f"--runroot={CACHE / 'images-run'}")

    def __init__(self, architecture: str | None = None) -> None:
        tools.install_packages(tools.BUILD_PACKAGES)
        is_foreign = architecture and architecture != platforms.own_architecture()
        super().__init__(architecture if is_foreign else None)

    def has(self, image: str) -> bool:
        return succeeds(*self._COMMAND, "inspect", "--type=image", image)

    def push(self, image: str, destination: str) -> str:
        # As with Docker, only a registry on this host may go without TLS.
        local = destination.partition("/")[0].partition(":")[0] in ("localhost", "127.0.0.1")
        with tempfile.NamedTemporaryFile("r") as digest:
            options = (f"--tls-verify={str(not local).lower()}", f"--digestfile={digest.name}")
            run(*self._COMMAND, "push", *options, image, f"docker://{destination}")
            return Path(digest.name).read_text().strip()

    def export(self, image: str, archive: Path) -> None:
        run(*self._COMMAND, "push", image, f"docker-archive:{archive}:{image}")

    def assemble(
        self, image: str, source: Path, destination: str, *settings: str, base: str = "scratch"
    ) -> str:
        """Make an image by adding one program or one tar file."""
        if not self.has(image):
            container = run(*self._COMMAND, "from", base).strip()
            run(*self._COMMAND, "add", container, source, destination)
            run(*self._COMMAND, "config", *settings, container)
            run(*self._COMMAND, "commit", "--rm", container, image)
        return image

    def debian(self) -> str:
        image, other = self._own(BASE_IMAGE), self.architecture
        with lock(image), tempfile.TemporaryDirectory() as folder:
            if not self.has(image):
                if other:
                    platforms.require_emulator(other)
                with step("Building a Debian base image"):
                    files = Path(folder, "debian.tar")
                    chosen = [f"--arch={other}"] if other else []  # both programs take it in this form
                    run("mmdebstrap", "--quiet", "--variant=minbase", *chosen, "bookworm", files)
                    self.assemble(image, files, "/", f"--env=PATH={os.defpath}:/usr/sbin:/sbin", *chosen)
        return image

    def _build_command(self) -> list[str]:
        # chroot isolation makes no cgroups.
        options = ("--isolation=chroot", "--layers", "--network=host", f"--build-arg=BASE={self.debian()}")
        return [*self._COMMAND, "bud", *options]


def push_all(registry: str, architecture: str | None = None) -> dict[str, str]:
    """Build and push every target. Returns each one's reference, pinned by digest."""
    builder = (Docker if docker_runs() else Buildah)(architecture)
    pinned = {}
    for target in TARGETS:
        image = builder.build(target)
        repository = f"{registry.rstrip('/')}/headrace-{target}"
        progress(f"Pushing {repository}")
        digest = builder.push(image, f"{repository}:{image.rpartition(':')[2]}")
        pinned[target] = f"{repository}@{digest}"
    return pinned
