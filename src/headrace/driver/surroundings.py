"""What the driver needs besides a backend. All the runs of one process share these."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Problem
from headrace.api.progress import UnitStatus
from headrace.api.tables import ProbedTable
from headrace.api.workflow import Action
from headrace.core.attempts.jobs import Observation
from headrace.core.attempts.sequence import Refusal
from headrace.core.tables.builds import Build, Ending
from headrace.core.tables.index import Changes, Version
from headrace.core.tables.probes import Answer, Place
from headrace.driver.evaluator import Evaluator


class OutputUnavailable(Exception):
    """A large output cannot be read now. The driver stalls the run and tries again."""


class ConcurrencyPools(Protocol):
    """Limits how many attempts run at once, across runs."""

    async def take(self, name: str, invocation: tuple[str, str], attempt: str, field: str) -> Problem | None:
        """Reserve a place for an attempt that is about to launch, or return why it must wait."""

    def leave(self, name: str, namespace: str, attempt: str) -> None:
        """Withdraw an attempt's request or reservation. An attempt that runs keeps its place."""


class Guard(Protocol):
    """Checks that an attempt reads the data that its run was made for."""

    async def before_attempt(
        self, invocation: WorkflowInvocation, action: Action, status: UnitStatus
    ) -> Refusal | None:
        """Return why the attempt may not start, if it may not."""

    async def after_attempt(
        self, invocation: WorkflowInvocation, action: Action, status: UnitStatus, found: Observation
    ) -> Observation:
        """Return the observation to act on, which may turn a success into a failure."""


class Lakes(Protocol):
    """Holds the index of tables' versions, and sends probes.

    A method that needs the store may raise an outage.
    """

    async def index_for(self, namespace: str, action: Action) -> Json:
        """Return what a probe, or maintenance, must be told of the index."""

    async def record(self, ending: Ending) -> bool:
        """Take in what an attempt has reported. Return False if the store is down."""

    async def builds(self, namespace: str, owner: str) -> list[Build]: ...

    async def changes(
        self, namespace: str, lake: str, since: Mapping[str, tuple[str, str]]
    ) -> dict[str, Changes | None]:
        """Return each table's changes after a version, or None unless the index has that and a second one."""

    async def versions_by(
        self, namespace: str, connection: str, table: str, run: str, action: str
    ) -> list[Version]:
        """Return the versions that an action has made."""

    def look(self, run: tuple[str, str], place: Place, tables: list[ProbedTable]) -> Answer:
        """Return the answer of a probe that began after this run first asked, or else raise Waiting."""


@dataclass(frozen=True)
class Surroundings:
    clock: Callable[[], datetime]
    evaluator: Evaluator
    # Takes a namespace, a URI and the most bytes to read. It raises OutputUnavailable, or ValueError where
    # waiting would not help.
    read_output: Callable[[str, str, int], Awaitable[bytes]]
    concurrency_pools: ConcurrencyPools
    guard: Guard
    lakes: Lakes
    # These errors leave `Driver.step`, whose caller tries again. Any other error fails one unit.
    outages: tuple[type[Exception], ...] = ()
