"""Works out the values of one run's `if`, `forEach` and `input`."""

from dataclasses import dataclass, field, replace
from typing import Any

from cachetools import LRUCache

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.progress import ActionState, UnitStatus
from headrace.core.documents.graph_file import digest_of
from headrace.core.graphs import expressions
from headrace.core.graphs.expressions import ExpressionError
from headrace.core.graphs.graph import Node
from headrace.core.invocations import inputs, write_keys
from headrace.core.invocations.execution import WHOLE, Execution, Gate, Unit
from headrace.core.programs.resolve import Resolution
from headrace.driver.surroundings import Surroundings
from headrace.runners import output

_MAX_FETCHED_BYTES = 16 * 2**20


@dataclass
class Values:
    """Its methods raise OutputUnavailable or Interrupted when the caller should try again later."""

    surroundings: Surroundings
    invocation: WorkflowInvocation
    execution: Execution
    _items: dict[int, list[Any]] = field(default_factory=dict)
    _fetched: LRUCache[str, bytes] = field(default_factory=lambda: LRUCache(_MAX_FETCHED_BYTES, len))

    async def gate(self, node: Node) -> Gate:
        """Decide whether an action runs, and for which items."""
        action = node.action
        try:
            if action.if_ is not None and not inputs.checked_condition(
                await self._render(node, "if", action.if_)
            ):
                return Gate(runs=False)
            return Gate(items=None if action.for_each is None else await self._list(node))
        except ExpressionError as error:
            return Gate(error=str(error))

    async def for_attempt(self, resolution: Resolution, unit: Unit) -> Resolution:
        """Add an attempt's input, variables and write keys to its resolution. Raises ExpressionError."""
        node, index = self.execution.graph.nodes[unit[0]], unit[1]
        variables: Json = {}
        if index != WHOLE:
            variables = {"HEADRACE_ITEM": (await self._list(node))[index], "HEADRACE_ITEM_INDEX": index}
        if node.final:
            variables["HEADRACE_OUTCOME"] = inputs.workflow_view(self.invocation, self.execution, node)[
                "state"
            ]
        if (given := await self.input_of(unit)) is not None:
            variables |= {f"INPUT_{key}": value for key, value in given.items()}
        if self.invocation.spec.file and len(output.encode(given)) <= output.MAX_INLINE_BYTES:
            self.execution.status(unit).input = given
        if node.action.needs_write_keys:
            items = [] if index == WHOLE else await self._list(node)
            status, uid = self.execution.statuses[node.position], self.invocation.metadata.first_uid
            key, *earlier = write_keys.of_unit(status, uid, index, items)
            resolution = replace(resolution, run_key=key, earlier_keys=earlier)
        return replace(resolution, input=given, variables=inputs.environment(variables))

    async def input_of(self, unit: Unit) -> Json | None:
        """Raises ExpressionError."""
        node, index = self.execution.graph.nodes[unit[0]], unit[1]
        if node.action.input is None:
            return None
        own = {} if index == WHOLE else {"item": (await self._list(node))[index], "index": index}
        return inputs.checked_input(await self._render(node, "input", node.action.input, own))

    async def _list(self, node: Node) -> list[Any]:
        if node.position not in self._items:
            items = inputs.checked_items(await self._render(node, "forEach", node.action.for_each))
            statuses = self.execution.statuses
            self._items = {it: known for it, known in self._items.items() if not statuses[it].state.finished}
            self._items[node.position] = items
        return self._items[node.position]

    async def _render(self, node: Node, name: str, template: Any, own: Json | None = None) -> Any:
        if not (sources := [source for _, source in expressions.sources_in(template, name)]):
            return template
        with_outputs = any("output" in source for source in sources)
        actions = {}
        for reference, position in node.references[name].items():
            status = None if position is None else self.execution.statuses[position]
            wanted = position is not None and with_outputs
            value = await self._output_of(position, f"{name}: {reference}") if wanted else None
            actions[reference] = inputs.action_view(status, value)
        variables = {
            "actions": actions,
            "steps": actions if any("steps" in source for source in sources) else {},
            "config": run.config if (run := self.invocation.spec.file) else {},
            "constants": run.constants if run else {},
            "args": self.invocation.spec.args,
            "workflow": inputs.workflow_view(self.invocation, self.execution, node),
        }
        return await self.surroundings.evaluator.render(
            self.invocation.metadata.namespace, template, name, variables | (own or {})
        )

    async def _output_of(self, position: int | None, who: str) -> Any:
        status = self.execution.statuses[position or 0]
        if status.items is None or status.state == ActionState.SKIPPED:
            return await self._own_output(status, who)
        values, size = [], 0
        for item in status.items:
            values.append(await self._own_output(item, who))
            size += len(self._fetched.get(item.output_digest or "", b""))
            if size > _MAX_FETCHED_BYTES:
                raise ExpressionError(f"{who}: its outputs are over {_MAX_FETCHED_BYTES // 2**20} MiB")
        return values

    async def _own_output(self, status: UnitStatus, who: str) -> Any:
        if status.output_lost:
            raise ExpressionError(f"{who}: its output was lost; `headrace retry` runs it again")
        if not (status.output_uri and status.output_digest):
            return status.output
        try:
            if (data := self._fetched.get(status.output_digest)) is None:
                namespace = self.invocation.metadata.namespace
                data = await self.surroundings.read_output(namespace, status.output_uri, output.MAX_BYTES)
                if digest_of(data) != status.output_digest:
                    raise ValueError("it is not what the action wrote")
                self._fetched[status.output_digest] = data
            return output.parse_output(data)
        except ValueError as error:
            raise ExpressionError(f"{who}: {status.output_uri}: {error}") from None
