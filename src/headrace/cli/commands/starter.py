"""Implements `headrace init project`, and writes a project's folder for the importers."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

import click

from headrace.cli.options import BadInput

_TEMPLATE = Path(__file__).with_name("templates") / "project"


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write new files, or none if one of them exists. An existing .gitignore stays as it is."""
    new = {
        folder / name: it
        for name, it in files.items()
        if name != ".gitignore" or not (folder / name).exists()
    }
    if taken := [path for path in new if path.exists() or path.is_symlink()]:
        raise BadInput(f"{taken[0]} exists, so nothing was written; name another folder")
    try:
        for path, data in new.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}") from None


def name_for(folder: Path) -> str:
    """Return a task's name that is like a folder's."""
    return re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower())[:40].strip("-") or "project"


@click.command()
@click.argument("folder", default=".", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path))
def project(folder: Path) -> None:
    """Write a small project with sample data, which runs at once."""
    files = {it.relative_to(_TEMPLATE).as_posix(): it.read_bytes() for it in _TEMPLATE.rglob("*.*")}
    files["task.yaml"] = files["task.yaml"].replace(b"%name", name_for(folder).encode())
    write_folder(folder, files | {".gitignore": b".headrace/\n"})
    click.echo(f"Wrote the project. Run it with: headrace run --local {shlex.quote(str(folder))}")
