"""Reads a project's files. Nothing outside its folder is read, and nothing that Git would ignore."""

import io
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

MAX_BYTES = 512 * 2**20  # of the files that one path stands for
MAX_FILES = 100_000
_NEVER = {".git", ".headrace", "__pycache__", ".DS_Store"}


class ProjectError(Exception):
    """Each line of the message begins with the file that it is about."""


class BadPath(Exception):
    """The caller knows where the path was written."""


def _is_a_tools(path: Path) -> bool:
    """Say whether this last part of a path is left out whatever the rules are."""
    return path.name in _NEVER or (path / "pyvenv.cfg").exists()


class Folder:
    """Paths are absolute, and keep the names of the links in them."""

    def __init__(self, given: Path) -> None:
        self._given, self.root = given, given.resolve()
        self._rules = cache(self._read_rules)
        above = self.root.parents
        top = next((at for at, it in enumerate(above) if (it / ".git").exists()), -1)
        # The repository's rules count too, unless they ignore the whole project.
        self._above = [
            it
            for it in ([] if (self.root / ".git").exists() else above[: top + 1])
            if not self._rules(it).match_file(f"{self.root.relative_to(it)}/")
        ]

    def name(self, path: Path) -> str:
        """Return the name that a file has wherever the project is."""
        return path.relative_to(self.root).as_posix()

    def shown(self, path: Path) -> str:
        return str(self._given / self.name(path))

    def _read_rules(self, folder: Path) -> GitIgnoreSpec:
        file = folder / ".gitignore"
        text = file.read_text("utf-8-sig", "surrogateescape") if file.is_file() else ""
        return GitIgnoreSpec.from_lines(text.splitlines())

    def _is_ignored(self, path: Path) -> bool:
        """Say whether this last part of a path is ignored. The nearest rule that matches decides."""
        if _is_a_tools(path):
            return True
        suffix, inside = "/" * path.is_dir(), path.parents[: len(path.parts) - len(self.root.parts)]
        for folder in (*inside, *self._above):
            if len(rules := self._rules(folder)):
                verdict = rules.check_file(f"{path.relative_to(folder)}{suffix}").include
                if verdict is not None:
                    return verdict
        return False

    def _is_left_out(self, path: Path) -> bool:
        return any(map(self._is_ignored, self._steps_to(path)))

    def belongs_to_a_tool(self, path: Path) -> bool:
        """Say whether a path is in `.git`, a virtual environment or the like."""
        return any(map(_is_a_tools, self._steps_to(path)))

    def _steps_to(self, path: Path) -> tuple[Path, ...]:
        return (path, *path.parents)[: len(path.parts) - len(self.root.parts)]

    def inside(self, path: Path) -> Path:
        """Return the path, unless it is a link to something that is no part of the project."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            raise BadPath(f"{self.name(path)} is a link that leaves the project; copy what it names into it")
        if real != path and self._is_left_out(real):
            raise BadPath(f"{self.name(path)} is a link to {self.name(real)}, which Git ignores")
        return path

    def within(self, base: Path, written: str) -> Path:
        """Return the path that a file in `base` means. It need not exist."""
        path = Path(os.path.normpath(base / written.replace("\\", "/")))
        if not path.is_relative_to(self.root):
            raise BadPath(f"{written} leaves the project's folder; move it into the project")
        return path

    def find(self, base: Path, written: str) -> Path:
        if not os.path.lexists(path := self.within(base, written)) or not self.inside(path).exists():
            raise BadPath(f"there is no {written} in {self.shown(base)}")
        if self.belongs_to_a_tool(path):
            raise BadPath(f"{written} is among a tool's own files, which no project has; copy it out")
        if self._is_left_out(path):
            raise BadPath(
                f"{written} is no part of the project, since Git ignores it; take it out of .gitignore"
            )
        return path

    def walk(self, folder: Path, *, hidden: bool = True) -> list[Path]:
        """Return the files below a folder, in the order of their names. Links are not yet checked."""
        found = []
        for path in self._walk(folder, hidden, ()):
            found.append(path)
            if len(found) > MAX_FILES:
                raise BadPath(f"{self.shown(folder)} has over {MAX_FILES:,} files; name some in .gitignore")
        return found

    def _walk(self, folder: Path, hidden: bool, parents: tuple[Path, ...]) -> Iterator[Path]:
        if (real := folder.resolve()) in parents:
            raise BadPath(f"{self.name(folder)} is a link to a folder that holds it; remove it")
        for path in sorted(folder.iterdir()):
            if self._is_ignored(path) or (path.name.startswith(".") and not hidden):
                continue
            if not path.is_dir():
                yield path
            else:
                yield from self._walk(self.inside(path), hidden, (*parents, real))

    def refuse_private(self, paths: Iterable[Path]) -> None:
        """Raise if Git ignores one of these by a rule outside the project, such as a global one.

        Leaving the file out instead would give each machine another build.
        """
        if not shutil.which("git"):
            return
        asked = {os.fsencode(it.resolve()): it for it in (self.root, *map(self.inside, paths))}
        command = ["git", "check-ignore", "--no-index", "--stdin", "-z"]
        answer = subprocess.run(command, input=b"\0".join(asked), cwd=self.root, capture_output=True)
        ignored = [asked[it] for it in answer.stdout.split(b"\0") if it]
        if ignored and self.root not in ignored:
            raise BadPath(
                f"Git ignores {self.name(ignored[0])} only on this machine; name it in .gitignore,"
                " with ! in front if it should be packed"
            )

    def read(self, paths: Iterable[Path]) -> dict[Path, bytes]:
        found, room = {}, MAX_BYTES
        for path in map(self.inside, paths):
            if not path.is_file():
                raise BadPath(f"{self.name(path)} is not a file")
            if (room := room - path.stat().st_size) < 0:
                raise BadPath(
                    f"with {self.name(path)} it is over {MAX_BYTES // 2**20} MiB; keep data in a bucket"
                )
            found[path] = path.read_bytes()
        return found

    def text(self, path: Path) -> str:
        """Return a file's text, with the same line ends whichever editor saved it."""
        try:
            return io.TextIOWrapper(io.BytesIO(self.read([path])[path]), "utf-8-sig").read()
        except UnicodeDecodeError:
            raise BadPath(f"{self.name(path)} is not UTF-8; save it as UTF-8") from None
