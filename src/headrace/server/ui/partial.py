"""Reads the store for a page that must also work without it."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from headrace.store.database import StoreError

T = TypeVar("T")

_PATIENCE_SECONDS = 5


async def or_outage(reading: Awaitable[T]) -> tuple[T | None, str | None]:
    """Return what was read, or else why nothing was."""
    try:
        return await asyncio.wait_for(reading, _PATIENCE_SECONDS), None
    except StoreError as error:
        return None, str(error)
    except TimeoutError:
        return None, f"the store has not answered in {_PATIENCE_SECONDS} s"
