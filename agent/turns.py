"""A turn's life around the graph: its history is read, it runs or is stopped, and its record is kept."""

import asyncio
import json
import logging
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, takewhile
from typing import Any

from agent.answers import say
from agent.draft import Draft
from agent.graph import Graph, State
from agent.records import Correction, Turn
from agent.router.followup import without_thanks
from agent.store import Store, StoreError
from agent.text import literal
from agent.tools.base import Request, Resume
from agent.tracing import Tracing

log = logging.getLogger(__name__)

HISTORY = 8
"""Turns read for context: enough for a model's ten messages, after corrected ones are dropped."""


class Turns:
    def __init__(self, graph: Graph, store: Store, tracing: Tracing, *, log_messages: bool) -> None:
        self._graph, self._store, self._tracing, self._log_messages = graph, store, tracing, log_messages
        self._running: set[asyncio.Task[Any]] = set()

    def find(self, user: str, id: str) -> Turn:
        if turn := self._store.turn(user, id):
            return turn
        raise ValueError(f"You have no turn with the id {id!r}.")

    def with_history(self, request: Request, conversation: str | None) -> Request:
        if conversation is not None:
            with suppress(StoreError):  # The user is told when the turn then fails to be saved.
                return replace(request, history=_context(self._store.turns(request.user, conversation, HISTORY)))
        return request

    def draft_correction(self, turn: Turn, request: Request, tool: str) -> Draft:
        """Learn the correction, and withdraw anything that the turn was waiting to do."""
        was = turn.decision.calls[0].tool
        correction = Correction(id=turn.corrects or turn.id, text=turn.query, tool=tool, was=was, created=request.now)
        self._store.add_correction(request.user, correction)
        if turn.waiting and self._store.take_paused(request.user, turn.id):
            results = tuple(result.model_copy(update={"waiting": ()}) for result in turn.results)
            self._store.save(request.user, turn.model_copy(update={"results": results}))
        return Draft(self._as_before(turn, request), turn.conversation, forced=tool, corrects=correction.id)

    def draft_confirmation(self, turn: Turn, request: Request, approve: bool) -> Draft:
        """The same turn again, with only its waiting calls left to run."""
        request = self._as_before(turn, request)
        if not (paused := self._store.take_paused(request.user, turn.id)):
            raise ValueError("This turn waits for nothing: it had no action to confirm, or was answered already.")
        resumes = {int(index): Resume(state, approve) for index, state in json.loads(paused).items()}
        by_call = groupby(turn.results, key=lambda result: result.call)
        return Draft(
            request,
            turn.conversation,
            id=turn.id,
            corrects=turn.corrects,
            decision=turn.decision,
            resumes=resumes,
            results={index: list(results) for index, results in by_call if index not in resumes},
            timings=dict(turn.timings),
        )

    async def answer(self, draft: Draft, *, keep: bool) -> Turn:
        if draft.conversation is not None:
            draft.request = await asyncio.to_thread(self.with_history, draft.request, draft.conversation)
        return await self.complete(draft, keep=keep)

    async def complete(self, draft: Draft, *, keep: bool = True) -> Turn:
        if task := asyncio.current_task():
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        turn = await self._run_graph(draft)
        tools = "+".join(call.tool for call in turn.decision.calls)
        log.info("%s by %s%s", tools, turn.decision.stage, f": {turn.query!r}" if self._log_messages else "")
        if not keep:
            return turn
        if self._store.is_at_hand:
            return self._keep(draft.request, turn)
        return await asyncio.to_thread(self._keep, draft.request, turn)

    async def stop_all(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _run_graph(self, draft: Draft) -> Turn:
        state = State(message=draft.request.message, results=[r for done in draft.results.values() for r in done])
        if draft.decision:
            state["decision"] = draft.decision
        try:
            final = await self._graph.ainvoke(state, self._tracing.config(draft), context=draft)
        except asyncio.CancelledError:
            if progress := draft.progress(stopped=True):
                return progress.turn
            raise
        return draft.turn(final["results"], final["answer"])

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
        return replace(request, history=_context(list(earlier)[-HISTORY:]))


def _context(turns: list[Turn]) -> list[Turn]:
    """Each message with its latest answer alone."""
    latest = {turn.corrects or turn.id: turn for turn in turns}
    return without_thanks([turn for turn in turns if latest[turn.corrects or turn.id] is turn])
