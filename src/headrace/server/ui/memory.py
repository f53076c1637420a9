"""Keeps what the views have worked out, so that the next request finds it."""

import asyncio

from cachetools import TTLCache

from headrace.core.views.lineage_boxes import Atlas
from headrace.server.ui.column_traces import ColumnTraces
from headrace.server.ui.layout import Layouts

_ATLAS_SECONDS = 3  # a page asks for its graph, its chosen box and its search at once


class Memory:
    def __init__(self) -> None:
        self.atlases: TTLCache[str, asyncio.Future[Atlas]] = TTLCache(8, _ATLAS_SECONDS)  # by namespace
        self.traces = ColumnTraces()
        self.run_layouts = Layouts()
        # There are two for lineage, so that a small layout never waits for a large one.
        self.small_layouts, self.large_layouts = Layouts(), Layouts()
