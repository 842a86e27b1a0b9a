"""The event loop that all turns share, and a handle on one turn for callers in other threads."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from agent.draft import Draft, Progress
from agent.records import Decision, Turn

T = TypeVar("T")

THREADS = 512
"""More than the queues in front of the models let wait, so that a quick turn always finds a thread."""


class Loop:
    """An event loop in a daemon thread, or a server's. Connections to models and MCP servers live on it."""

    def __init__(self) -> None:
        self._own = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._own.run_forever, name="switchboard-loop", daemon=True)
        self._thread.start()
        self.move_to(self._own)

    def move_to(self, loop: asyncio.AbstractEventLoop) -> None:
        """Use another loop, from before the first turn until `close`. It spares a server two hand-overs a turn."""
        loop.set_default_executor(ThreadPoolExecutor(THREADS, "switchboard"))
        self._loop = loop

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def soon(self, action: Callable[[], object]) -> None:
        self._loop.call_soon_threadsafe(action)

    def close(self) -> None:
        self._own.call_soon_threadsafe(self._own.stop)
        self._thread.join()
        self._own.close()


class Run:
    """A turn under way. Wait for its `result`, or have one watcher iterate over its progress.

    A watcher is given the latest state, so a slow one skips states and never holds the turn up.
    One that leaves early stops the turn.
    """

    def __init__(self, loop: Loop, draft: Draft, work: Coroutine[Any, Any, Turn]) -> None:
        self._loop, self._draft = loop, draft
        self._task: asyncio.Task[Any] | None = None
        self._future = loop.submit(self._run(work))
        self._future.add_done_callback(lambda _: draft.changed())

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
        if not self._future.done() and not self._draft.resumes:
            # The task takes its first step one pass of the loop after it was submitted.
            self._loop.soon(lambda: self._loop.soon(lambda: self._task and self._task.cancel()))

    def __iter__(self) -> Iterator[Progress]:
        changed = threading.Event()
        self._draft.changed = changed.set
        try:
            while not self._future.done():
                if progress := self._draft.progress():
                    yield progress
                changed.wait()
                changed.clear()
            yield from self._ending()
        finally:
            self.stop()

    async def __aiter__(self) -> AsyncIterator[Progress]:
        changed, loop = asyncio.Event(), asyncio.get_running_loop()

        def wake() -> None:
            with suppress(RuntimeError):  # The watcher's loop has closed.
                loop.call_soon_threadsafe(changed.set)

        self._draft.changed = wake
        try:
            while not self._future.done():
                if progress := self._draft.progress():
                    yield progress
                await changed.wait()
                changed.clear()
            for progress in self._ending():
                yield progress
        finally:
            self.stop()

    def stream(self) -> Iterator[Decision | str | Turn]:
        """The decision, then the answer piece by piece in the order asked, then the turn."""
        shown = None
        for progress in self:
            if shown is None:
                shown = ""
                yield progress.turn.decision
            text = _settled_text(progress)
            if text != shown and text.startswith(shown):
                yield text.removeprefix(shown)
                shown = text
            if progress.done:
                yield progress.turn

    def _ending(self) -> list[Progress]:
        """The finished turn; nothing if it was stopped before it had a decision."""
        return [] if self._future.cancelled() else [Progress(self._future.result(), done=True)]

    async def _run(self, work: Coroutine[Any, Any, Turn]) -> Turn:
        self._task = asyncio.current_task()
        return await work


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
