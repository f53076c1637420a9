"""Finds the project's files that some SQL reads, as in `read_csv('./data/*.csv')`."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

from headrace.projects.folder import BadPath, Folder

_STRING = re.compile(
    r"""--[^\n]*|/\*.*?\*/|"[^"]*"|(?:\b(?:(?P<reader>read_\w+|\w+_scan)\s*\(|(?P<word>from|join|to))\s*)?"""
    r"""'(?P<text>(?:[^']++|'')*+)'""",
    re.IGNORECASE | re.DOTALL,
)
_DATA = re.compile(r"\.(csv|tsv|txt|json|jsonl|ndjson|parquet)(\.gz|\.zst)?$", re.IGNORECASE)


class BadDataPath(BadPath):
    def __init__(self, message: str, lines_down: int) -> None:
        super().__init__(message)
        self.lines_down = lines_down


def files_read(folder: Folder, base: Path, sql: str) -> Iterator[Path]:
    """A relative path counts where it is read as a file. One that starts with `./` must exist."""
    for found in _STRING.finditer(sql) if "'" in sql else ():
        text, word = (found["text"] or "/").replace("''", "'"), (found["word"] or "").lower()
        is_marked = text.startswith(("./", "../"))
        is_file = found["reader"] or (_DATA.search(text) and (is_marked or word) and word != "to")
        if is_file and not text.startswith("/") and "://" not in text:
            try:
                yield from _matching(folder, base, text, must_exist=is_marked)
            except BadPath as error:
                raise BadDataPath(str(error), sql.count("\n", 0, found.start("text"))) from None


def _matching(folder: Folder, base: Path, pattern: str, *, must_exist: bool) -> list[Path]:
    if not (path := folder.within(base, pattern)).is_relative_to(base):
        raise BadPath(f"{pattern} is above the folder of its manifest, where SQL cannot reach; move it below")
    if path.exists() or (must_exist and not glob.has_magic(pattern)):
        return [folder.find(base, pattern)]
    fixed = next(it for it in path.parents if it == base or not glob.has_magic(str(it.relative_to(base))))
    kept = folder.walk(folder.find(base, str(fixed.relative_to(base)))) if fixed.is_dir() else []
    named = set(base.glob(path.relative_to(base).as_posix())) if kept else set()
    if not (found := [it for it in kept if it in named]) and must_exist:
        raise BadPath(f"no file of the project matches {pattern}")
    if missed := [it for it in named.difference(found) if it.is_file() and not folder.belongs_to_a_tool(it)]:
        raise BadPath(
            f"{pattern} also matches {folder.name(min(missed))}, which Git ignores, so its rows would be"
            " missing; take it out of .gitignore, or narrow the pattern"
        )
    return found
