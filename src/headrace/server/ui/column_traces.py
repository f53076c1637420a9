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

_SECONDS = 4
_CACHED_BYTES = 32 * 2**20


class ColumnTraces:
    def __init__(self) -> None:
        self._answers = LRUCache[str, str](_CACHED_BYTES, _weight)  # as JSON, which takes the least memory
        self._parsing = asyncio.Lock()

    async def make(self, namespace: str, trace: ColumnTrace) -> bool:
        """Work on a trace for a few seconds, and return whether it is whole. Another call gets further."""
        evaluator, deadline, weight = Evaluator(), None, 0
        async with self._parsing:
            try:
                for question in trace.questions():
                    key = digest(namespace, question.arguments)
                    if key not in self._answers:
                        if time.monotonic() > (deadline := deadline or time.monotonic() + _SECONDS):
                            return False
                        self._answers[key] = json.dumps(await _answer(evaluator, namespace, question))
                    if (weight := weight + _weight(self._answers[key])) > _CACHED_BYTES // 2:
                        raise Refusal(400, "the column leads through too much SQL; use `headrace lineage`")
                    question.answer = json.loads(self._answers[key])
                    await asyncio.sleep(0)  # a long trace must not hold up the operator
            finally:
                await evaluator.close()
        return True


def _weight(answer: str) -> int:
    return len(answer) + 200


async def _answer(evaluator: Evaluator, namespace: str, question: Question) -> Any:
    """A query that passes the process's limits counts as one that cannot be followed."""
    try:
        return await evaluator.column_sources(namespace, *question.arguments)
    except ExpressionError as error:
        log.info("no column lineage for %s: %s", question.arguments[2], error)
        return {}
    except Interrupted as error:
        raise Refusal(503, str(error)) from None
