"""DuckDB's instances. A process that runs one action after another may keep one, with its lake attached."""

from __future__ import annotations

import tempfile
from collections.abc import Hashable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import duckdb

from headrace.pod.plan import RunnerError
from headrace.sql.engines.duckdb.threads import BackgroundThreads


class Instance:
    def __init__(self) -> None:
        self.db = duckdb.connect(
            config={
                "allow_community_extensions": False,
                "allow_unsigned_extensions": False,
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
                "threads": 1,  # only the caller's, so it survives a fork
            }
        )
        self.in_use = ExitStack()  # what must end before it does
        self.threads = self.in_use.enter_context(closing(BackgroundThreads(self.db)))
        self.held = ExitStack()  # what must last as long as it does
        self.lake: Hashable = None  # set once it is ready for sessions on that lake
        self.left: Any = None  # what its last session left for the next one

    def load(self, files: Iterable[Path]) -> None:
        """Load extensions. One that is loaded already costs nothing."""
        for file in files:
            if not file.is_file():
                raise RunnerError(f"the image lacks {file}; run `python -m headrace.sql.extensions` in it")
            self.db.load_extension(str(file))

    def new_folder(self) -> str:
        return self.held.enter_context(tempfile.TemporaryDirectory(prefix="duckdb-"))

    def close(self) -> None:
        with self.held:
            self.in_use.close()
            self.db.close()


_spare: list[Instance] = []


def take(lake: Hashable) -> Instance:
    """Return the spare instance if it has this lake or none yet, and otherwise a new one."""
    if _spare and _spare[0].lake in (None, lake):
        return _spare.pop()
    release()
    return Instance()


def keep(instance: Instance) -> None:
    """Leave an instance for the next session."""
    release()
    _spare.append(instance)


def release() -> None:
    while _spare:
        _spare.pop().close()


def has_lake() -> bool:
    return any(it.lake is not None for it in _spare)
