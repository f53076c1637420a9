"""DuckDB's extensions: `python -m headrace.sql.extensions FOLDER` gathers them.

The wheels are a third party's copies. Only the file that DuckDB signed is taken from each, none of their
code is imported, and DuckDB checks the signature whenever it loads one.
"""

from __future__ import annotations

import os
import shutil
import sys
from importlib import metadata
from pathlib import Path

DUCKLAKE = ("httpfs", "postgres_scanner", "ducklake")
ICEBERG = ("httpfs", "avro", "iceberg")


def folder() -> Path:
    return Path(os.environ.get("HEADRACE_DUCKDB_EXTENSIONS", "/opt/duckdb/extensions"))


def in_wheel(name: str) -> Path:
    """Return an extension's file in its installed wheel, which must be for the installed DuckDB."""
    file = f"duckdb_extension_{name}/extensions/v{metadata.version('duckdb')}/{name}.duckdb_extension"
    return Path(str(metadata.distribution(f"duckdb-extension-{name}").locate_file(file)))


def gather(destination: Path) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys(DUCKLAKE + ICEBERG):
        shutil.copyfile(in_wheel(name), destination / f"{name}.duckdb_extension")


if __name__ == "__main__":
    gather(Path(sys.argv[1]) if sys.argv[1:] else folder())
