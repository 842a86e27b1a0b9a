"""Handing work to another thread or event loop, without changing anything about the caller's."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

THREADS = 512
"""More than the queues in front of the models let wait, so that a quick turn always finds a thread."""


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """As `asyncio.to_thread`, whose few threads would fill up with turns that wait for a model."""
    return await asyncio.get_running_loop().run_in_executor(_pool(), copy_context().run, partial(work, *args, **kwargs))


async def in_daemon_thread(work: Callable[[], T]) -> T:
    """For work that may never end: its thread keeps no process alive."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # `sys.exit` and StopIteration must not reach the loop as themselves
            is_plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
            future.set_exception(error if is_plain else RuntimeError(type(error).__name__))

    threading.Thread(target=copy_context().run, args=[run], name="switchboard-tool", daemon=True).start()
    return await asyncio.wrap_future(future)


async def on_loop(loop: asyncio.AbstractEventLoop | None, work: Coroutine[Any, Any, T]) -> T:
    """Run work where its connections live. If the caller is cancelled, so is the work, and its end is waited for."""
    if loop is None or loop is asyncio.get_running_loop():
        return await work
    task = LoopTask(loop, work)
    outcome: asyncio.Future[T] = asyncio.wrap_future(task.future)
    try:
        return await asyncio.shield(outcome)
    except asyncio.CancelledError:
        task.cancel()
        await asyncio.gather(outcome, return_exceptions=True)
        raise


class LoopTask:
    """A task on an event loop, for any thread to wait for or cancel. Its `future` ends only when the task has."""

    def __init__(self, loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, Any]) -> None:
        self.loop = loop
        self._task: asyncio.Task[Any] | None = None
        self.future = asyncio.run_coroutine_threadsafe(self._run(work), loop)

    def cancel(self) -> None:
        if not (self.future.done() or self.loop.is_closed()):
            # The task takes its first step one pass of the loop after it was submitted.
            self.loop.call_soon_threadsafe(self.loop.call_soon, lambda: self._task and self._task.cancel())

    async def _run(self, work: Coroutine[Any, Any, Any]) -> Any:
        self._task = asyncio.current_task()
        return await work


class LoopThread:
    """An event loop in a daemon thread."""

    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="switchboard-loop", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, "switchboard")
