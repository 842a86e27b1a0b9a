"""A turn's life around the graph: its history is read, it runs or is stopped, and its record is kept."""

import asyncio
import json
import logging
from concurrent import futures
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, takewhile

from agent.contract import Request, Resume
from agent.errors import StoreError
from agent.graph import Graph
from agent.progress import Monitor
from agent.records import Correction, Turn
from agent.router.followup import without_thanks
from agent.run import Run
from agent.state import TurnState
from agent.store import Store
from agent.text import literal, say
from agent.threads import in_thread
from agent.tracing import Tracing

log = logging.getLogger(__name__)

STOP_SECONDS = 10
HISTORY = 8
"""Turns read for context: enough for a model's ten messages, after corrected ones are dropped."""


class Turns:
    def __init__(self, graph: Graph, store: Store, tracing: Tracing, *, fallback: str, log_messages: bool) -> None:
        self._graph, self._store, self._tracing = graph, store, tracing
        self._fallback, self._log_messages = fallback, log_messages
        self._running: set[Run] = set()

    def find(self, user: str, id: str) -> Turn:
        if turn := self._store.turn(user, id):
            return turn
        raise ValueError(f"You have no turn with the id {id!r}.")

    def with_history(self, request: Request, conversation: str | None) -> Request:
        if conversation is not None:
            with suppress(StoreError):  # The user is told when the turn then fails to be saved.
                return replace(request, history=self._context(self._store.turns(request.user, conversation, HISTORY)))
        return request

    def correction(self, turn: Turn, request: Request, tool: str) -> TurnState:
        """Learn the correction, and withdraw anything that the turn was waiting to do."""
        was = turn.decision.calls[0].tool if turn.decision.calls else self._fallback
        correction = Correction(id=turn.corrects or turn.id, text=turn.query, tool=tool, was=was, created=request.now)
        self._store.add_correction(request.user, correction)
        if turn.waiting and self._store.take_paused(request.user, turn.id):
            results = tuple(result.model_copy(update={"waiting": ()}) for result in turn.results)
            self._store.save(request.user, turn.model_copy(update={"results": results}))
        return TurnState(self._as_before(turn, request), turn.conversation, forced=tool, corrects=correction.id)

    def confirmation(self, turn: Turn, request: Request, approve: bool) -> TurnState:
        """The same turn again, with only its waiting calls left to run."""
        request = self._as_before(turn, request)
        if not (paused := self._store.take_paused(request.user, turn.id)):
            raise ValueError("This turn waits for nothing: it had no action to confirm, or was answered already.")
        resumes = {int(index): Resume(state, approve) for index, state in json.loads(paused).items()}
        by_call = groupby(turn.results, key=lambda result: result.call)
        return TurnState(
            request,
            turn.conversation,
            id=turn.id,
            corrects=turn.corrects,
            decision=turn.decision,
            resumes=resumes,
            results={index: list(results) for index, results in by_call if index not in resumes},
            timings=dict(turn.timings),
        )

    def begin(
        self, state: TurnState, loop: asyncio.AbstractEventLoop, *, keep: bool = True, reads_history: bool = False
    ) -> Run:
        monitor = Monitor(state)
        run = Run(loop, monitor, self._complete(monitor, keep=keep, reads_history=reads_history))
        self._running.add(run)
        run.task.future.add_done_callback(lambda _: self._running.discard(run))
        return run

    def stop_all(self) -> None:
        """Waits for them to be saved, except on a loop that this very call holds up."""
        tasks, here = [run.task for run in self._running.copy()], None
        with suppress(RuntimeError):
            here = asyncio.get_running_loop()
        for task in tasks:
            task.cancel()
        futures.wait([task.future for task in tasks if task.loop.is_running() and task.loop is not here], STOP_SECONDS)

    async def _complete(self, monitor: Monitor, *, keep: bool, reads_history: bool) -> Turn:
        request, conversation = monitor.state.request, monitor.state.conversation
        if reads_history and conversation is not None:
            monitor.state = replace(monitor.state, request=await in_thread(self.with_history, request, conversation))
        turn = await self._run_graph(monitor)
        tools = "+".join(call.tool for call in turn.decision.calls)
        log.info("%s by %s%s", tools, turn.decision.stage, f": {turn.query!r}" if self._log_messages else "")
        if not keep:
            return turn
        return self._keep(request, turn) if self._store.is_at_hand else await in_thread(self._keep, request, turn)

    async def _run_graph(self, monitor: Monitor) -> Turn:
        config = self._tracing.config(monitor.state)
        try:
            async for updates in self._graph.astream(monitor.state, config, context=monitor, stream_mode="updates"):
                for update in updates.values():
                    monitor.state = monitor.state.updated(update)
                monitor.changed()
        except asyncio.CancelledError:
            if progress := monitor.progress(stopped=True):
                return progress.turn
            raise
        return monitor.state.turn

    def _keep(self, request: Request, turn: Turn) -> Turn:
        paused = {result.call: result.paused for result in turn.results if result.paused}
        try:
            self._store.save(request.user, turn, json.dumps(paused) if paused else None)
        except StoreError as error:
            note = say("not_saved", request.language, cause=literal(str(error)))
            return turn.model_copy(update={"answer": f"{turn.answer}\n\n{note}"})
        return turn

    def _as_before(self, turn: Turn, request: Request) -> Request:
        """The request with the documents and the history that the turn had when it was first asked."""
        request = replace(request, documents=turn.documents, attached=turn.attached)
        if turn.conversation is None:
            return request
        first = turn.corrects or turn.id
        earlier = takewhile(lambda other: other.id != first, self._store.turns(request.user, turn.conversation))
        return replace(request, history=self._context(list(earlier)[-HISTORY:]))

    def _context(self, turns: list[Turn]) -> list[Turn]:
        """Each message with its latest answer alone."""
        latest = {turn.corrects or turn.id: turn for turn in turns}
        return without_thanks([turn for turn in turns if latest[turn.corrects or turn.id] is turn], self._fallback)
