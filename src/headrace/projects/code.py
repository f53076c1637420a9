"""Collects the files that one object names by `./` paths, each under a key that derives from its content."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from headrace.projects.folder import BadPath, Folder

ALIAS = "headrace-code"
PREFIX = f"configmap://{ALIAS}/"


def is_path(value: object) -> bool:
    return isinstance(value, str) and (value == "." or value.startswith(("./", "../", ".\\")))


def zipped(files: Mapping[str, bytes], programs: set[str] | None = None) -> bytes:
    """Return an archive with no times in it. It is not compressed, since compressors' bytes differ."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = (
                3,
                (0o100755 if name in (programs or ()) else 0o100644) << 16,
            )
            archive.writestr(entry, data)
    return buffer.getvalue()


@dataclass
class Code:
    folder: Folder
    files: dict[str, bytes] = field(default_factory=dict)  # by key
    sources: dict[str, str] = field(default_factory=dict)  # the path in the project behind each key
    # For each key, the project's name for each file that a pod gets from it.
    names: dict[str, dict[str, str]] = field(default_factory=dict)

    def _add(self, name: str, data: bytes, source: Path, names: Mapping[str, Path]) -> str:
        key = hashlib.sha256(data).hexdigest()[:12] + "-" + re.sub(r"[^-.a-zA-Z0-9]", "_", name)[-150:]
        self.files[key], self.sources[key] = data, self.folder.shown(source)
        self.names[key] = {inner: self.folder.name(it) for inner, it in names.items()}
        return PREFIX + key

    def file(self, path: Path, alias: str | None = None) -> str:
        """Return a file's URI. In a pod it is called `alias`, or else as it is here."""
        name = path.name if alias is None else alias
        uri = self._add(path.name, self.folder.read([path])[path], path, {name: path})
        return f"{uri}#{name}" if name else uri

    def archive(self, source: Path, files: Mapping[str, Path]) -> str:
        """Return the URI of an archive that has these files under these names."""
        if not files:
            raise BadPath(f"{self.folder.name(source)} holds no files, apart from those that Git ignores")
        contents = self.folder.read(files.values())
        programs = {name for name, it in files.items() if contents[it].startswith(b"#!")}
        return self._add(
            "files.zip", zipped({name: contents[it] for name, it in files.items()}, programs), source, files
        )

    def below(self, top: Path, prefix: str = "") -> dict[str, Path]:
        self.folder.refuse_private(paths := self.folder.walk(top))
        return {Path(prefix, it.relative_to(top)).as_posix(): it for it in paths}

    def package(self, top: Path) -> str:
        """Return the URI of a folder in a form that pip installs."""
        if (top / "pyproject.toml").exists() or (top / "setup.py").exists():
            return self.archive(top, self.below(top, "source"))
        if not top.name.isidentifier():
            raise BadPath(f"{top.name} cannot be imported; rename it, or give it a pyproject.toml")
        paths, about = self.below(top, top.name), f"{top.name}-0.dist-info"
        files = dict(zip(paths, self.folder.read(paths.values()).values(), strict=True))
        files[f"{about}/METADATA"] = f"Metadata-Version: 2.1\nName: {top.name}\nVersion: 0\n".encode()
        files[f"{about}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        digests = {name: base64.urlsafe_b64encode(hashlib.sha256(it).digest()) for name, it in files.items()}
        record = [
            f'"{name}",sha256={it.decode().rstrip("=")},{len(files[name])}\n' for name, it in digests.items()
        ]
        files[f"{about}/RECORD"] = "".join([*record, f"{about}/RECORD,,\n"]).encode()
        name = f"{top.name}-0-py3-none-any.whl"
        return f"{self._add(name, zipped(files), top, paths)}#{name}"
