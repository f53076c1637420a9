"""The stages through which an engine takes an action: prepare, check, commit and report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from headrace.sql.model import Json, Table


class Work(ABC):
    """One try at an action. Its stages run once each, in the order below, and any of them may raise."""

    def prepare(self) -> None:  # noqa: B027
        """Decide what to write, and run the statements that the query needs."""

    def check(self) -> None:  # noqa: B027
        """Refuse the query's result before any of it is written."""

    @abstractmethod
    def commit(self) -> None:
        """Make the changes. On an engine with transactions, readers see them once every stage has ended."""

    def report(self) -> Json:
        """Return the action's output. An engine with transactions stores it beside the write's mark."""
        return {}


@dataclass(frozen=True)
class Step:
    """An action as an engine gets it. The engine calls `start` again if it has to start over."""

    table: Table
    run_keys: list[str]  # the key that marks this write, and then those that earlier attempts may have used
    start: Callable[[], Work]
    by: Json | None = None  # names the run, for the commit to record

    @property
    def marks(self) -> list[str]:
        """Return the marks of an engine that commits a whole action at once, in the order of the keys."""
        return [f"{self.table}/{key}" for key in self.run_keys]

    def run(self) -> Json:
        work = self.start()
        work.prepare()
        work.check()
        work.commit()
        return work.report()
