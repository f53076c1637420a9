"""Implements `headrace run --local`."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path

import click
from filelock import FileLock, Timeout

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, Problem
from headrace.api.task import RunRequest
from headrace.cli.commands.project import in_project
from headrace.cli.documents import print_objects
from headrace.cli.follow.showing import show
from headrace.cli.options import BadInput
from headrace.cli.terminal import note, printable
from headrace.core.graphs.graph import Graph
from headrace.core.views.snapshot import Snapshot
from headrace.local import invocations
from headrace.local.home import Home
from headrace.local.invocations import Definition
from headrace.local.lakes import LocalLakes
from headrace.local.needs import Supplies
from headrace.local.running import Machine
from headrace.local.workplace import Resident
from headrace.projects.loading import RUNNABLE, Project
from headrace.projects.resolving import Resolved
from headrace.store.database import Database, StoreError

_INTERRUPTED = 130
_SHOWN_FAILURES = 10


@dataclass
class LocalRun:
    home: Home
    resident: Resident
    request: RunRequest
    has_logs: bool
    output: str | None
    _ended: list[tuple[WorkflowInvocation, Snapshot]] = field(default_factory=list)

    def perform(self, path: str, name: str | None, file: Path | None) -> None:
        with in_project(path, is_local=True) as project:
            owner = project.named(name, ("Pipeline",) if file else RUNNABLE if name else RUNNABLE[:2])
            if (owner.manifest.get("kind") == "Pipeline") != bool(file):
                raise BadInput(
                    f"{owner.title}: --file {'needs a pipeline' if file else 'must name a file for it'}"
                )
            self.home.make()
            with (
                self._turn(),
                closing(Database(self.home.store)) as database,
                redirect_stdout(sys.stderr if self.output else sys.stdout),
            ):
                try:
                    is_cancelled = asyncio.run(self._run(project, owner, database, file))
                except Invalid as error:
                    raise owner.error(*error.problems) from None
                except invocations.NoMatch as reasons:
                    raise click.ClickException(f"{file} would not trigger {owner.name}:\n{reasons}") from None
                except StoreError as error:
                    raise click.ClickException(f"{error}; it is in {self.home.path}") from None
        self._conclude(is_cancelled)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        lock = FileLock(self.home.path / "run.lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            note("Waiting for another run in this folder to end.")
            held = lock.acquire()
        with held:
            yield

    async def _run(self, project: Project, owner: Resolved, database: Database, file: Path | None) -> bool:
        """Return whether it was cancelled."""
        owners = [owner, *(it for it in project.ours if it.manifest.get("kind") == "Protocol")]
        sources = {
            name: path for it in owners for names in it.code.names.values() for name, path in names.items()
        }
        lakes, definition = LocalLakes(database, self.resident), Definition.of(project, owner)
        machine = Machine(
            self.home, self.resident, lakes, Supplies(project, owners), sources, self._print_line
        )
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, machine.cancel)
        if file:
            manifest = invocations.for_file(project, definition, self.home, file, self.request)
        elif self._takes_all_partitions(definition):
            await self._run_partitions(machine, database, definition)
            return machine.is_cancelled
        else:
            manifest = definition.requested(self.request)
        await self._run_one(machine, *definition.compiled(manifest))
        return machine.is_cancelled

    def _takes_all_partitions(self, definition: Definition) -> bool:
        request = self.request
        if definition.manifest.get("kind") != "LakeTask" or request.args or request.invocation_config:
            return False
        trigger = definition.manifest.get("spec", {}).get("triggerSpec")
        return request.partition is None and isinstance(trigger, dict) and bool(trigger.get("eachPartition"))

    async def _run_partitions(self, machine: Machine, database: Database, definition: Definition) -> None:
        from headrace.local.partitions import Partitions

        partitions = Partitions(machine, database, definition)
        async for invocation, graph in partitions.due():
            await self._run_one(machine, invocation, graph)
        if (state := partitions.state).absent:
            message = f"the table {state.absent[0]} does not exist yet; run what writes it first"
            raise Invalid([Problem("spec.triggerSpec.tables", message)])
        for it in state.waiting:
            note(f"Waiting for {it.table}: {', '.join(it.partitions)}")
        if not self._ended:
            note("No partition has changed.")

    async def _run_one(self, machine: Machine, invocation: WorkflowInvocation, graph: Graph) -> None:
        machine.check(invocation, graph)
        self._ended.append((invocation, await show((it, "") async for it in machine.run(invocation, graph))))

    def _print_line(self, action: str, line: str) -> None:
        if self.has_logs:
            print(printable(f"{action} | {line}", keep="\t"), flush=True)

    def _conclude(self, is_cancelled: bool) -> None:
        if self.output:
            listed = [(it, [action.to_json() for action in run.stored]) for it, run in self._ended]
            print_objects(
                [it.to_json() | {"status": it.status.to_json() | {"actions": own}} for it, own in listed],
                self.output,
            )
        causes = [
            f"{part.name}: {cause}"
            for _, run in self._ended
            for part in run.parts()
            if (
                cause := (part.status.state == "FAILED" and part.status.failure_reason)
                or run.actions[part.action].race
            )
        ]
        if any(it.status.state != "SUCCEEDED" for it, _ in self._ended) and not is_cancelled:
            for cause in causes[:_SHOWN_FAILURES]:
                note(cause)
            note(f"The logs are in {Path('.headrace', 'logs', self._ended[-1][1].name)}.")
            raise click.exceptions.Exit(1)
        if is_cancelled:
            raise click.exceptions.Exit(_INTERRUPTED)
