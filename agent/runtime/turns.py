"""A turn's life around the graph: its history is read, it runs or is stopped, and its record is kept."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent import futures
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby, takewhile

from agent.contract import Request, Resume
from agent.errors import StoreError, StoreLocked
from agent.graph import Graph
from agent.records import Call, Correction, Decision, Result, Turn
from agent.router.stages.corrections import context_of
from agent.router.stages.follow_ups import leans_back, without_thanks
from agent.router.toolset import Toolset
from agent.runtime.answers import compose_answer
from agent.runtime.progress import Cut, Monitor
from agent.runtime.run import Run
from agent.runtime.threads import in_thread
from agent.runtime.tracing import Tracing
from agent.runtime.unsaved import UnsavedTurn, UnsavedTurns, in_order
from agent.state import TurnState
from agent.store import Store
from agent.text import code, literal, say

log = logging.getLogger(__name__)

STOP_SECONDS = 10
FIRST_DRAFT_SECONDS, DRAFT_SECONDS = 0.1, 2
"""A turn that is not done at once is saved as it goes, so that a crash does not lose its question."""
HISTORY = 8
"""Turns read for context: enough for a model's ten messages, after corrected ones are dropped."""

Answers = Mapping[int, Sequence[bool]]
"""For some of a turn's calls, the user's yes or no to each action that it waits for."""


class Turns:
    """Begins turns, corrections and confirmations, and saves each when it ends."""

    def __init__(self, graph: Graph, store: Store, tracing: Tracing, tools: Toolset, *, log_messages: bool) -> None:
        self._graph, self._store, self._tracing = graph, store, tracing
        self._tools, self._log_messages = tools, log_messages
        self.unsaved = UnsavedTurns(store)

    def find(self, user: str, id: str) -> Turn:
        unsaved = (sent.turn for sent in self.unsaved.all() if (sent.user, sent.id) == (user, id))
        if turn := next(unsaved, None) or self._store.turn(user, id):
            return turn
        raise ValueError(say.both("no_turn", id=id))

    def with_history(self, request: Request, conversation: str | None, own: UnsavedTurn | None = None) -> Request:
        if conversation is None:
            return request
        stored, unsaved = [], self._before(request.user, conversation, own)
        with suppress(StoreError):  # The user is told when the turn then fails to be saved.
            stored = self._store.turns(request.user, conversation, HISTORY)
        earlier = [turn for turn in in_order(stored, unsaved) if not (own and turn.id in own.later)]
        return replace(request, history=self._context(earlier[-HISTORY:]))

    def correction(self, turn: Turn, request: Request, tool: str) -> TurnState:
        """Learn the correction, and withdraw anything that the turn was waiting to do."""
        request, calls = self._as_before(turn, request), turn.decision.calls
        leans = any(call.follows for call in calls) or (request.history and leans_back(request, self._tools))
        correction = Correction(
            id=turn.corrects or turn.id,
            text=turn.query,
            tool=tool,
            was=calls[0].tool if calls else self._tools.fallback,
            created=request.now,
            context=context_of(request, self._tools) if leans else None,
        )
        self._store.add_correction(request.user, correction)
        if turn.waiting and self._store.take_paused(request.user, turn.id):
            results = tuple(result.model_copy(update={"waiting": ()}) for result in turn.results)
            self._store.save(request.user, turn.model_copy(update={"results": results}))
        return TurnState(request, turn.conversation, forced=tool, corrects=correction.id)

    def confirmation(self, turn: Turn, request: Request, answers: Answers) -> TurnState:
        """The same turn again, with only the answered calls left to run. The others go on waiting."""
        request, waiting = self._as_before(turn, request), {r.call: len(r.waiting) for r in turn.results if r.waiting}
        fits = answers and all(waiting.get(call) == len(approved) for call, approved in answers.items())
        is_running = any(sent.id == turn.id and not sent.turn for sent in self.unsaved.all())
        if is_running or not (fits and (taken := self._store.take_paused(request.user, turn.id))):
            raise ValueError(say.both("not_waiting"))
        request.model_calls.extend(turn.model_calls)
        paused = {int(call): state for call, state in json.loads(taken).items()}
        resumes = {call: Resume(paused.pop(call), tuple(approved)) for call, approved in answers.items()}
        self._store.save(request.user, _in_doubt(turn, request, answers), json.dumps(paused) if paused else None)
        kept = (r.model_copy(update={"paused": paused.get(r.call) if r.waiting else None}) for r in turn.results)
        return TurnState(
            request,
            turn.conversation,
            created=turn.created,
            id=turn.id,
            corrects=turn.corrects,
            decision=turn.decision,
            resumes=resumes,
            results={call: list(own) for call, own in groupby(kept, key=lambda r: r.call) if call not in resumes},
            timings=dict(turn.timings),
        )

    def begin(
        self,
        state: TurnState,
        loop: asyncio.AbstractEventLoop,
        *,
        keep: bool = True,
        reads_history: bool = False,
        context: Callable[[Request], Awaitable[Request]] | None = None,
    ) -> Run:
        """The history is the conversation's stored one if it `reads_history`, or else what `context` adds."""
        monitor, sent = Monitor(state), UnsavedTurn(state.request.user, state.conversation, state.id)
        context = (
            partial(self._with_stored_history, sent) if reads_history and sent.conversation is not None else context
        )
        with self.unsaved.lock:
            self.unsaved.add(sent, is_new=not state.resumes)
            sent.run = Run(loop, monitor, self._complete(monitor, sent, context, keep=keep))
        sent.run.task.future.add_done_callback(lambda _: self.unsaved.discard(sent))
        return sent.run

    def close(self) -> None:
        """Stops the turns and waits for them to be saved, except on a loop that this very call holds up."""
        tasks, here = [sent.run.task for sent in self.unsaved.all()], None
        with suppress(RuntimeError):
            here = asyncio.get_running_loop()
        for task in tasks:
            task.cancel()
        futures.wait([task.future for task in tasks if task.loop.is_running() and task.loop is not here], STOP_SECONDS)
        self.unsaved.close()

    def _before(self, user: str, conversation: str | None, own: UnsavedTurn | None) -> list[UnsavedTurn]:
        return list(takewhile(lambda sent: sent is not own, self.unsaved.of(user, conversation)))

    async def _complete(
        self,
        monitor: Monitor,
        sent: UnsavedTurn,
        context: Callable[[Request], Awaitable[Request]] | None,
        *,
        keep: bool,
    ) -> Turn:
        request = monitor.state.request
        # A confirmed action has put its own doubt on record.
        drafting = asyncio.create_task(self._keep_drafts(monitor, sent)) if keep and not monitor.state.resumes else None
        try:
            if context:
                request = await context(request)
                monitor.state = replace(monitor.state, request=request)
            turn = sent.turn = await self._run_graph(monitor)
        except (Exception, asyncio.CancelledError) as error:
            if sent.draft:  # Or it would turn up at the next start, as if there had been a crash.
                sent.turn = self._cut_short(monitor, "broken" if isinstance(error, Exception) else "stopped")
                await _despite_stops(in_thread(self._keep, request, sent))
            raise
        finally:
            if drafting:
                drafting.cancel()
        tools = "+".join(call.tool for call in turn.decision.calls)
        log.info("%s by %s%s", tools, turn.decision.stage, f": {turn.query!r}" if self._log_messages else "")
        return await _despite_stops(in_thread(self._keep, request, sent)) if keep else turn

    async def _keep_drafts(self, monitor: Monitor, sent: UnsavedTurn) -> None:
        await asyncio.sleep(FIRST_DRAFT_SECONDS)
        while True:
            await in_thread(self.unsaved.save_draft, sent, self._cut_short(monitor, "interrupted"))
            await asyncio.sleep(DRAFT_SECONDS)

    def _cut_short(self, monitor: Monitor, cut: Cut) -> Turn:
        """The turn as it would stand if it ended here. Until the router has chosen, it counts as the fallback's."""
        if progress := monitor.progress(cut):
            return progress.turn
        state = monitor.state
        call = Call(tool=state.forced or self._tools.fallback, input=state.request.message)
        decision = Decision(calls=(call,), stage="fallback", confidence=0, scores={})
        result = Result(tool=call.tool, ok=False, text="", incomplete=cut)
        answer = say(cut, state.request.language)
        return replace(state, decision=decision, results={0: [result]}, answer=answer).turn

    async def _with_stored_history(self, sent: UnsavedTurn, request: Request) -> Request:
        """A follow-up waits for the turn before it. A message that stands by itself goes ahead."""
        for before in self._before(request.user, sent.conversation, sent)[-1:]:
            if not before.turn and await in_thread(leans_back, request, self._tools):
                await asyncio.wait([asyncio.wrap_future(before.run.task.future)])
        return await in_thread(self.with_history, request, sent.conversation, sent)

    async def _run_graph(self, monitor: Monitor) -> Turn:
        config = self._tracing.config(monitor.state)
        try:
            async for updates in self._graph.astream(monitor.state, config, context=monitor, stream_mode="updates"):
                for update in updates.values():
                    monitor.state = monitor.state.updated(update)
                monitor.changed()
        except asyncio.CancelledError:
            if progress := monitor.progress("stopped"):
                return progress.turn
            raise
        return monitor.state.turn

    def _keep(self, request: Request, sent: UnsavedTurn) -> Turn:
        assert sent.turn
        try:
            self.unsaved.save(sent)
        except StoreError as error:
            key = "not_saved_yet" if isinstance(error, StoreLocked) else "not_saved"
            note = say(key, request.language, cause=literal(str(error)))
            return sent.turn.model_copy(update={"answer": f"{sent.turn.answer}\n\n{note}"})
        return sent.turn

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
        return without_thanks(
            [turn for turn in turns if latest[turn.corrects or turn.id] is turn], self._tools.fallback
        )


def _in_doubt(turn: Turn, request: Request, answers: Answers) -> Turn:
    """What stays on record if the process dies while the approved actions run."""

    def doubted(result: Result) -> Result:
        approved = [action for action, yes in zip(result.waiting, answers[result.call], strict=True) if yes]
        names = ", ".join(code(action.tool) for action in approved)
        text = say("outcome_unknown", request.language, actions=names) if approved else ""
        return result.model_copy(update={"ok": False, "text": text, "waiting": (), "incomplete": "broken"})

    results = tuple(doubted(result) if result.waiting and result.call in answers else result for result in turn.results)
    return turn.model_copy(
        update={"results": results, "answer": compose_answer(results, turn.decision, request.language)}
    )


async def _despite_stops(saving: Awaitable[Turn]) -> Turn:
    """A turn that has ended is not lost to a stop that comes while it is being saved."""
    task = asyncio.ensure_future(saving)
    while not task.done():
        with suppress(asyncio.CancelledError):
            await asyncio.shield(task)
    return task.result()
