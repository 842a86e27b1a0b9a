"""A bounded queue for a model's attention."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from knowledge.common.status import Busy


class AsyncQueue:
    """Lets `running` calls work at once and `waiting` more stand in line, first come first served."""

    def __init__(self, running: int, waiting: int) -> None:
        self._slots = asyncio.Semaphore(running)
        self._room = running + waiting

    @asynccontextmanager
    async def turn(self, queued: Callable[[bool], None], refusal: str) -> AsyncIterator[None]:
        if not self._room:
            raise Busy(refusal)
        self._room -= 1
        try:
            if waits := self._slots.locked():
                queued(True)
            async with self._slots:
                if waits:
                    queued(False)
                yield
        finally:
            self._room += 1
