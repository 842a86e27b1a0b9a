"""A handle on one turn, for callers in any thread or on any event loop."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import aclosing, suppress
from typing import Any

from agent.records import Decision, Turn
from agent.runtime.progress import Monitor, Progress
from agent.runtime.threads import LoopTask

Event = Decision | str | Turn


class Run:
    """A turn under way. Wait for its `result`, or iterate over its progress.

    A watcher is given the latest state, so a slow one skips states and never holds the turn up.
    One that leaves early stops the turn, unless it came by `watch`.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop, monitor: Monitor, work: Coroutine[Any, Any, Turn]) -> None:
        self.monitor = monitor
        self._shown: str | None = None
        self.task = LoopTask(loop, work)
        self._future: Future[Turn] = self.task.future
        self._future.add_done_callback(lambda _: monitor.changed())

    def result(self) -> Turn:
        try:
            return self._future.result()
        finally:
            self.stop()

    async def finished(self) -> Turn:
        """`result`, for a caller on an event loop."""
        try:
            return await asyncio.shield(asyncio.wrap_future(self._future))
        finally:
            self.stop()

    def stop(self) -> None:
        """End the turn and its generation. What was written stays on record, marked as stopped."""
        # An action that the user has approved is seen through, so that its outcome is known.
        if not self.monitor.state.resumes:
            self.task.cancel()

    def __iter__(self) -> Iterator[Progress]:
        changed = threading.Event()
        self.monitor.watchers.add(changed.set)
        try:
            while not self._future.done():
                if progress := self.monitor.progress():
                    yield progress
                changed.wait()
                changed.clear()
            yield from self._ending()
        finally:
            self.stop()

    async def __aiter__(self) -> AsyncGenerator[Progress]:
        try:
            async with aclosing(self.watch()) as states:
                async for progress in states:
                    yield progress
        finally:
            self.stop()

    async def watch(self) -> AsyncGenerator[Progress]:
        changed, loop = asyncio.Event(), asyncio.get_running_loop()

        def wake() -> None:
            with suppress(RuntimeError):  # The watcher's loop has closed.
                loop.call_soon_threadsafe(changed.set)

        self.monitor.watchers.add(wake)
        try:
            while not self._future.done():
                if progress := self.monitor.progress():
                    yield progress
                await changed.wait()
                changed.clear()
            for progress in self._ending():
                yield progress
        finally:
            self.monitor.watchers.discard(wake)

    def stream(self) -> Iterator[Event]:
        """The decision, then the answer piece by piece in the order asked, then the turn."""
        for progress in self:
            yield from self._news(progress)

    async def astream(self) -> AsyncGenerator[Event]:
        async with aclosing(self.__aiter__()) as states:
            async for progress in states:
                for event in self._news(progress):
                    yield event

    def _news(self, progress: Progress) -> Iterator[Event]:
        if self._shown is None:
            self._shown = ""
            yield progress.turn.decision
        text, shown = _settled_text(progress), self._shown
        if text != shown and text.startswith(shown):
            self._shown = text
            yield text.removeprefix(shown)
        if progress.done:
            yield progress.turn

    def _ending(self) -> list[Progress]:
        """The finished turn; nothing if it was stopped before it had a decision."""
        return [] if self._future.cancelled() else [Progress(self._future.result(), done=True)]


def _settled_text(progress: Progress) -> str:
    """The start of the answer that will not change: up to where the first running call has come."""
    if not progress.running:
        return progress.turn.answer
    texts = []
    for result in progress.turn.results:
        texts.append(result.text)
        if result.call in progress.running or result.incomplete:
            break
    return "\n\n".join(filter(None, texts))
