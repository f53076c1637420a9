"""A graph of actions, as an importer builds it."""

from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from headrace.api.base import Json, Model
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.sql import DataPreparation, Sql
from headrace.api.target import Target
from headrace.sql.model import DEFAULT_ENGINE, Table

_MODELS: dict[str, type[Model]] = {"sql": Sql, "dataPreparation": DataPreparation}
_NAMED = 3


def dotted(target: Json) -> str:
    return str(Table.of(target))


def given(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value}


@dataclass
class Graph:
    actions: list[Json] = field(default_factory=list)
    declarations: list[Json] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    _losses: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def warn(self, where: str, message: str) -> None:
        if where not in self._losses[message]:
            self._losses[message].append(where)

    def refuse(self, where: str, message: str) -> None:
        self.problems.append(Problem(where, message))

    @property
    def warnings(self) -> list[Problem]:
        """One for each kind of loss, however many actions it touches."""
        return [
            Problem(
                ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED),
                message,
            )
            for message, names in self._losses.items()
        ]

    def finish(self, connection: str | None) -> None:
        """Check the actions. With no connection named, also that the default engine can translate them."""
        from headrace.sql.check import problems

        for action in self.actions:
            name = dotted(action["target"])
            for kind in _MODELS.keys() & action.keys():
                action[kind] |= given(connection=connection)
                try:
                    parse(Target, action["target"])
                    parse(_MODELS[kind], action[kind])
                except Invalid as error:
                    self.refuse(name, f"{kind}: {error}")
                    continue
                request = {"kind": kind, "target": action["target"], "body": action[kind]}
                for _, message in [] if connection else problems(request, DEFAULT_ENGINE):
                    self.warn(name, f"will fail on DuckLake: {message}")
        self._check_names()
        if not self.actions and not self.problems:
            self.refuse("", "holds no actions")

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
        databases: dict[tuple[str, str], str] = {}
        for target in (*(action["target"] for action in self.actions), *self.declarations):
            key, database = (target.get("schema", ""), target["name"]), target.get("database", "")
            if databases.setdefault(key, database) != database:
                advice = "differs from another table only by its database; on DuckLake and Spark they are one"
                self.warn(dotted(target), advice)
