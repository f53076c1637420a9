"""Follows columns for the web UI. Users' SQL is parsed in a process with limits, and each answer is kept."""

import asyncio
import json
import logging
import time
from typing import Any

from cachetools import LRUCache

from headrace.core.graphs.expressions import ExpressionError
from headrace.core.tables.column_trace import ColumnTrace, Question
from headrace.core.tables.definitions import digest
from headrace.driver.evaluator import Evaluator, Interrupted
from headrace.server.errors import Refusal

log = logging.getLogger(__name__)

_PARSING_SECONDS = 1
_IDLE_SECONDS = 120  # then the process ends, and frees its memory
_CACHED_BYTES = 32 * 2**20


class ColumnTraces:
    def __init__(self) -> None:
        self._answers = LRUCache[str, str](_CACHED_BYTES, _weight)  # as JSON, which takes the least memory
        self._evaluator, self._parsing = Evaluator(), asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None
        self._closing: asyncio.Task[None] | None = None

    async def make(self, namespace: str, trace: ColumnTrace) -> bool:
        """Work on a trace for a moment, and return whether it is whole. Another call gets further."""
        deadline, weight = None, 0
        for question in trace.questions():
            if (answer := self._answers.get(key := digest(namespace, question.arguments))) is None:
                if deadline and time.monotonic() > deadline:
                    return False
                answer = self._answers[key] = json.dumps(await self._answer(namespace, question))
                deadline = deadline or time.monotonic() + _PARSING_SECONDS
            if (weight := weight + _weight(answer)) > _CACHED_BYTES // 2:  # or the next call would start anew
                raise Refusal(400, "the column leads through too much SQL; use `headrace lineage`")
            question.answer = json.loads(answer)
            await asyncio.sleep(0)  # a long trace must not hold up the operator
        return True

    async def _answer(self, namespace: str, question: Question) -> Any:
        """A query that exceeds the process's limits counts as one that cannot be followed."""
        async with self._parsing:
            if self._idle:
                self._idle.cancel()
            try:
                return await self._evaluator.column_sources(namespace, *question.arguments)
            except ExpressionError as error:
                log.info("no column lineage for %s: %s", question.arguments[2], error)
                return {}
            except Interrupted as error:
                raise Refusal(503, str(error)) from None
            finally:
                self._idle = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._end_process)

    def _end_process(self) -> None:
        self._closing, self._evaluator = asyncio.create_task(self._evaluator.close()), Evaluator()


def _weight(answer: str) -> int:
    return len(answer) + 200
