"""Puts OpenLineage's events in the outbox, as the actions that use a lake start and end."""

import logging
from collections.abc import Callable

from headrace.api.base import Json
from headrace.api.meta import PROBE_LABEL
from headrace.api.progress import ActionStatus
from headrace.core.graphs.expressions import ExpressionError
from headrace.core.graphs.graph import Node
from headrace.core.tables import open_lineage
from headrace.core.tables.open_lineage import ENDINGS
from headrace.driver.evaluator import Evaluator
from headrace.kube.cache import Key, key_of
from headrace.kube.resources import INVOCATIONS
from headrace.operator.cluster.view import Cluster
from headrace.operator.queue import WorkQueue
from headrace.store import outbox
from headrace.store.reader import Reader
from headrace.store.tables import chains

log = logging.getLogger(__name__)


class OpenLineage:
    def __init__(
        self,
        cluster: Cluster,
        reader: Reader,
        evaluator: Evaluator,
        queue: WorkQueue,
        on_post: Callable[[], None],
    ) -> None:
        self._cluster, self._reader, self._evaluator = cluster, reader, evaluator
        self._queue, self._on_post = queue, on_post

    def _is_wanted(self, invocation: Json) -> bool:
        return bool(self._cluster.settings.open_lineage.url) and PROBE_LABEL not in invocation[
            "metadata"
        ].get("labels", {})

    def saw(self, invocation: Json) -> None:
        """A large run's status does not list its actions, so its events wait until it is archived."""
        status = invocation.get("status", {})
        if self._is_wanted(invocation) and "actions" in status and not status.get("archived"):
            self._queue.add(key_of(invocation))

    async def reconcile(self, key: Key) -> None:
        if invocation := self._cluster.caches[INVOCATIONS].get(*key):
            await self.post(invocation)

    async def post(self, invocation: Json) -> None:
        """Post the events that the outbox does not have yet."""
        if not self._is_wanted(invocation):
            return
        metadata, database, graph = (
            invocation["metadata"],
            self._reader.database,
            await self._reader.graph(invocation),
        )
        posted = await database.run(outbox.numbers_of, metadata["uid"])
        for node, status in zip(graph.nodes, await self._reader.statuses(invocation, graph), strict=False):
            has_run = (status.job_id or status.items) and status.invocation_timing and not status.resumed_from
            if not (has_run and node.action.lake_connection):
                continue
            number, events = outbox.FIRST_EVENT + 2 * node.position, []
            if number not in posted:
                events.append((number, open_lineage.start_event(invocation, status)))
            if number + 1 not in posted and status.state in ENDINGS:
                events.append((number + 1, await self._end_event(invocation, node, status)))
            for place, event in events:
                await database.run(outbox.post, metadata, [{"event": event}], place)
                self._on_post()

    async def _end_event(self, invocation: Json, node: Node, status: ActionStatus) -> Json:
        namespace, run, connection = (
            invocation["metadata"]["namespace"],
            self._reader.database.run,
            node.action.lake_connection or "",
        )
        lake, reads, writes = open_lineage.tables_of(status)
        lake = lake or await run(chains.lake_of, namespace, connection) or connection
        tables = await run(chains.states, namespace, lake, {it.name for it in (*reads, *writes)})
        columns, sources, sql = {it.name: it.columns or [] for it in tables}, {}, node.action.sql
        for own in (it.name for it in writes if sql and it.how != "UNKNOWN"):
            assert sql
            read = {it.name: [name for name, _ in columns.get(it.name, [])] for it in reads}
            try:
                sources[own] = await self._evaluator.column_sources(
                    namespace, sql.query, sql.dialect, own, read
                )
            except ExpressionError as error:
                log.info("no column lineage for %s: %s", own, error)
        return open_lineage.end_event(invocation, status, lake, columns, sources)
