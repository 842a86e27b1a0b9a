"""The turns that pages are watching, each under the ticket that its page gave it."""

import asyncio
from typing import Annotated

from fastapi import Depends, Request

from agent.run import Run

GRACE_SECONDS = 10
"""How long a turn goes on with nobody watching, so that it outlasts a reload."""


class Tickets:
    def __init__(self) -> None:
        self._runs: dict[tuple[str, str], Run] = {}
        self._timers: dict[tuple[str, str], asyncio.TimerHandle] = {}

    @property
    def running(self) -> int:
        return sum(not run.task.future.done() for run in self._runs.copy().values())

    def add(self, user: str, ticket: str, run: Run) -> None:
        self._runs[user, ticket] = run

    def get(self, user: str, ticket: str) -> Run | None:
        return self._runs.get((user, ticket))

    def of(self, run: Run) -> str | None:
        return next((ticket for (_, ticket), own in self._runs.copy().items() if own is run), None)

    async def left(self, user: str, ticket: str) -> None:
        """A page has stopped watching."""
        if earlier := self._timers.get(key := (user, ticket)):
            earlier.cancel()
        self._timers[key] = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._end, key)

    def _end(self, key: tuple[str, str]) -> None:
        del self._timers[key]
        if (run := self._runs.get(key)) and not run.monitor.watchers:
            self._runs.pop(key).stop()


async def _tickets(request: Request) -> Tickets:
    tickets: Tickets = request.app.state.running
    return tickets


Running = Annotated[Tickets, Depends(_tickets)]
