"""Selects the actions that an `invocationConfig` includes."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from headrace.api.problems import Invalid, Problem, quote
from headrace.api.workflow import Action, InvocationConfig
from headrace.core.graphs.selectors import Selectors


def select(
    actions: Sequence[Action], needs: Sequence[Collection[int]], config: InvocationConfig, path: str
) -> set[int]:
    is_narrowed = config.included_targets or config.included_tags or config.select
    chosen = _named(actions, config, path) if is_narrowed else set(range(len(actions)))
    if config.transitive_dependencies_included:
        chosen = reachable(chosen, needs)
    if config.transitive_dependents_included:
        chosen = reachable(chosen, reversed_edges(needs))
    if config.select or config.exclude:
        selectors = Selectors(actions, needs, reversed_edges(needs))
        chosen |= selectors.matching(config.select, f"{path}.select")
        if not (chosen := chosen - selectors.matching(config.exclude, f"{path}.exclude")):
            raise Invalid([Problem(path, "the selectors leave no action to run")])
    return chosen


def _named(actions: Sequence[Action], config: InvocationConfig, path: str) -> set[int]:
    by_name, by_tag = defaultdict(list), defaultdict(list)
    for position, action in enumerate(actions):
        by_name[action.target.name].append(position)
        for tag in action.tags:
            by_tag[tag].append(position)
    chosen, problems = set(), []
    for index, wanted in enumerate(config.included_targets):
        matches = [
            position
            for position in by_name[wanted.name]
            if wanted.schema_ in (None, actions[position].target.schema_)
            and wanted.database in (None, actions[position].target.database)
        ]
        chosen.update(matches)
        if not matches:
            message = f"no action has the target {quote(str(wanted))}"
            problems.append(Problem(f"{path}.includedTargets[{index}]", message))
    for index, tag in enumerate(config.included_tags):
        chosen.update(by_tag.get(tag, ()))
        if tag not in by_tag:
            message = f"no action has the tag {quote(tag)}; the tags are {quote(sorted(by_tag))}"
            problems.append(Problem(f"{path}.includedTags[{index}]", message))
    if problems:
        raise Invalid(problems)
    return chosen


def reachable(start: Collection[int], edges: Sequence[Collection[int]]) -> set[int]:
    seen, waiting = set(start), list(start)
    while waiting:
        waiting += (new := set(edges[waiting.pop()]) - seen)
        seen |= new
    return seen


def reversed_edges(edges: Sequence[Collection[int]]) -> list[list[int]]:
    result: list[list[int]] = [[] for _ in edges]
    for position, others in enumerate(edges):
        for other in others:
            result[other].append(position)
    return result
