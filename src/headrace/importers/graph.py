"""A graph of actions, as an importer builds it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from headrace.api.base import Json
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.workflow import Action
from headrace.importers.protections import protections_in
from headrace.sql.model import DEFAULT_ENGINE, Table
from headrace.sql.writes.databases import collisions

_NAMED = 3


def dotted(target: Json) -> str:
    return str(Table.of(target))


def given(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value}


@dataclass
class Graph:
    actions: list[Json] = field(default_factory=list)
    declarations: list[Json] = field(default_factory=list)
    # What is wrong with the file as a whole. No option gets past these.
    problems: list[Problem] = field(default_factory=list)
    # Why each of these actions or declarations cannot be imported, by its name.
    unsupported: dict[str, Problem] = field(default_factory=dict)
    # The names of the actions that run in every selection, and of those that belong in `finally`.
    hooks: set[str] = field(default_factory=set)
    final: set[str] = field(default_factory=set)
    tests: dict[str, list[Json]] = field(default_factory=dict)  # by action; only a project can hold them
    _owners: dict[str, str] = field(default_factory=dict)
    _losses: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def main(self) -> list[Json]:
        return [it for it in self.actions if dotted(it["target"]) not in self.final]

    def add(self, action: Json, helpers: Sequence[Json] = ()) -> None:
        """The helpers prepare the action. They wait for what it waits for, and are left out if it is."""
        for helper in helpers:
            self.actions.append(action | helper)
            self._owners[dotted(helper["target"])] = dotted(action["target"])
        self.actions.append(action | given(dependsOn=[dotted(it["target"]) for it in helpers]))

    def warn(self, where: str, message: str) -> None:
        self._losses[message][where] = None

    def refuse(self, where: str, message: str) -> None:
        self.problems.append(Problem(where, message))

    def cannot_import(self, name: str, message: str, called: str | None = None) -> None:
        """`called` is the source's own name for the action, where it has one."""
        name = self._owners.get(name, name)
        self.unsupported.setdefault(name, Problem(called or name, message))

    @property
    def warnings(self) -> list[Problem]:
        """One for each kind of loss, however many actions it touches."""
        return [
            Problem(
                ", ".join(list(names)[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED),
                message,
            )
            for message, names in self._losses.items()
        ]

    def finish(self, connection: str | None, *, skip_unsupported: bool) -> list[Problem]:
        """Check the actions, and return what was left out."""
        for action in self.actions:
            if dotted(action["target"]) not in self.unsupported:
                self._check_action(action, connection, skip_unsupported)
        self._check_names()
        self._check_databases(connection)
        left_out = list(self._leave_out()) if skip_unsupported and not self.problems else []
        if not (self.actions or self.problems):
            self.refuse("", "holds no actions" + " that can be imported" * bool(left_out))
        return left_out

    def _check_action(self, action: Json, connection: str | None, skip_unsupported: bool) -> None:
        """With no connection named, this also checks that the default engine can translate the action."""
        from headrace.sql.check import problems

        name, kinds = dotted(action["target"]), action.keys() & {"sql", "dataPreparation"}
        for kind in kinds:
            action[kind] |= given(connection=connection)
        try:
            parse(Action, action)
        except Invalid as error:
            self.cannot_import(name, str(error))
            return
        if lost := next(protections_in(action["sql"]), None) if "sql" in action else None:
            if connection:
                self.warn(name, f"its {lost} has an effect only if the connection is BigQuery's")
            else:
                remedy = (
                    "protect or trim the table in the lake and remove that, or name a BigQuery --connection"
                )
                self.cannot_import(name, f"would lose the effect of {lost} on DuckLake; {remedy}")
                return
        for kind in () if connection else kinds:
            request = {"kind": kind, "target": action["target"], "body": action[kind]}
            for _, message in problems(request, DEFAULT_ENGINE):
                report = self.cannot_import if skip_unsupported and not action.get("disabled") else self.warn
                report(name, f"will fail on DuckLake: {message}")

    def _check_names(self) -> None:
        dependencies: dict[str, list[str]] = {}
        for action in self.actions:
            if (name := dotted(action["target"])) in dependencies:
                self.refuse(name, "is the target of two actions; rename one")
            dependencies[name] = action.get("dependsOn", [])
        known = dependencies.keys() | set(map(dotted, self.declarations))
        for name, needed in dependencies.items() if not self.problems else ():
            for missing in sorted(set(needed) - known):
                self.refuse(name, f"depends on {missing}, which is not in the file")
        try:
            TopologicalSorter(dependencies).prepare()
        except CycleError as error:
            self.refuse("", f"the dependencies form a circle: {' → '.join(error.args[1])}")

    def _check_databases(self, connection: str | None) -> None:
        """A lake has no databases, so names that differ only in theirs are one table there."""
        targets = (*(it["target"] for it in self.actions if _has_table(it)), *self.declarations)
        for pair in collisions(map(Table.of, targets)):
            for table, other in (pair, pair[::-1]):
                message = f"would be one table with {other} on DuckLake and Spark"
                if connection:
                    self.warn(str(table), message)
                else:
                    remedy = "give one of them another schema, or name a BigQuery --connection"
                    self.cannot_import(str(table), f"{message}; {remedy}")

    def _leave_out(self) -> Iterator[Problem]:
        dependents = defaultdict(list)
        for action in self.actions:
            for needed in action.get("dependsOn", []):
                dependents[needed].append(self._owners.get(name := dotted(action["target"]), name))
        yield from self.unsupported.values()
        gone, waiting = set(self.unsupported), list(self.unsupported)
        for name in waiting:
            for dependent in dependents[name]:
                if dependent not in gone:
                    gone.add(dependent)
                    waiting.append(dependent)
                    yield Problem(dependent, f"depends on {name}")
        gone.update(helper for helper, owner in self._owners.items() if owner in gone)
        self.actions = [it for it in self.actions if dotted(it["target"]) not in gone]
        self.declarations = [it for it in self.declarations if dotted(it) not in gone]
        self.unsupported = {}


def _has_table(action: Json) -> bool:
    sql = action.get("sql") or {}
    return "notebook" not in action and (sql.get("type") != "ASSERTION" or bool(sql.get("keepView")))
