"""The conversation and its panel. Turns run in the background, and both are drawn from the server's store."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any
from uuid import uuid4

import gradio as gr

from agent.errors import StoreError
from agent.records import Turn
from agent.runtime.progress import Progress
from agent.runtime.run import Run
from agent.runtime.threads import in_thread
from agent.ui.page import Changes, Page
from agent.ui.panel import RoutingPanel
from agent.ui.runs import GRACE_SECONDS, Runs, WatchedTurn
from agent.ui.visit import Id, Short, Visit

WINDOW = 10
"""The latest 10 to 19 turns are drawn, so that a long conversation is as quick as a new one."""
FRAME_SECONDS, FRAMES_A_SECOND = 0.08, 10
"""The least time between two pictures of an answer; and the most pictures of all answers together."""


class ConversationView:
    def __init__(self, page: Page) -> None:
        self.runs, self._followers = Runs(), dict[object, object]()
        self.id, self.first, self.chosen, self.redraw = self.place = [page.hidden() for _ in range(4)]
        """The open conversation, the first turn on the screen, the turn in the panel, and a signal to draw them."""
        self.panel = RoutingPanel("", head=None, render=False)
        self.chatbot = gr.Chatbot(
            elem_id="chat",
            container=False,
            buttons=[],
            height="100%",
            autoscroll=False,
            render_markdown=False,  # It would mangle 6*7*8. The templates escape all text themselves.
            sanitize_html=False,
            latex_delimiters=[],
            group_consecutive_messages=False,
            render=False,
        )
        self.drawn = [self.chatbot, self.panel, self.first]

    def open(self, visit: Visit, left: str, conversation: str | None = None, chosen: str = "") -> Changes:
        """Open a conversation, or a new one. The turns under way in the one that is left are stopped."""
        if conversation != left:
            self.runs.stop(visit.user, left)
        return dict(zip(self.place, (conversation or uuid4().hex, "", chosen, uuid4().hex), strict=True))

    def watch(self, visit: Visit, conversation: str, run: Run) -> Changes:
        self._followers.pop((visit.user, visit.request.session_hash), None)
        return {self.chosen: self.runs.add(visit.user, conversation, run).id, self.redraw: uuid4().hex}

    async def choose(self, visit: Visit, *, turn: Id) -> Changes:
        return {self.chosen: turn, self.redraw: uuid4().hex}

    def older(self, visit: Visit, conversation: Id, first: Id) -> Changes:
        ids = [turn.id for turn in visit.turns(conversation)]
        earlier = ids[max(0, ids.index(first) - 2 * WINDOW)] if first in ids else ""
        return {self.first: earlier, self.redraw: uuid4().hex}

    async def follow(self, visit: Visit, conversation: Id, first: Short, chosen: Short) -> AsyncIterator[Changes]:
        """Draws the conversation for as long as it has a turn under way, or until this tab draws something else."""
        tab, own, before = (visit.user, visit.request.session_hash), object(), dict[Any, Any]()
        self._followers[tab] = own
        try:
            while True:
                running = [each for each in self.runs.of(visit.user, conversation) if not each.ended.done()]
                for watched in running if visit.is_watching else ():
                    watched.keep_alive()
                frame = await self.frame(visit, conversation, first, chosen)
                is_last = self._followers.get(tab) is own
                yield {output: value for output, value in frame.items() if is_last and before.get(output) != value}
                if not (running and is_last):
                    return
                before, first = frame, frame[self.first]
                pause = min(max(FRAME_SECONDS, len(self.runs.running) / FRAMES_A_SECOND), GRACE_SECONDS / 2)
                await asyncio.wait([each.ended for each in running], timeout=pause, return_when=asyncio.FIRST_COMPLETED)
        finally:
            if self._followers.get(tab) is own:
                del self._followers[tab]

    async def frame(
        self, visit: Visit, conversation: str, first: str | None, chosen: str | None, *, slides: bool = False
    ) -> Changes:
        """With `slides`, a window that has grown too long moves on."""
        # These are listed before the store is read, so that a turn which ends meanwhile is in one or the other.
        unsaved = self.runs.of(visit.user, conversation)
        needed = set() if slides else {first, chosen} - {None, "", *(each.id for each in unsaved)}
        turns = await in_thread(_turns, visit, conversation, unsaved, needed)
        ids = [each.turn.id for each in turns]
        start = ids.index(first) if first in ids else max(0, len(ids) - WINDOW)
        if slides and len(ids) - start >= 2 * WINDOW:
            start = len(ids) - WINDOW
        at = ids.index(chosen) if chosen in ids else len(ids) - 1
        start = max(0, min(start, at))
        frame: Changes = {self.chatbot: [], self.first: ids[start] if ids else ""}
        for each in turns[start:]:
            frame[self.chatbot] += messages(visit, each, has_older=start > 0 and each is turns[start])
        # Until the router has chosen, the decision before stays.
        decided = [each for each in turns[: at + 1] if each.turn.decision.evidence.attempts]
        panel = visit.render("panel", progress=decided[-1], corrects=True) if decided else visit.render("no_decision")
        return frame | {self.panel: panel}


def messages(visit: Visit, progress: Progress, *, has_older: bool = False) -> list[dict[str, str]]:
    """A turn as the Chatbot's two messages. It would turn a tab into spaces."""
    asked = visit.render("asked", turn=progress.turn, has_older=has_older)
    parts = {"user": asked, "assistant": visit.render("answer", progress=progress)}
    return [{"role": role, "content": html.replace("\t", "&#9;")} for role, html in parts.items()]


def _turns(visit: Visit, conversation: str, unsaved: list[WatchedTurn], needed: set[str | None]) -> list[Progress]:
    """The latest turns, or all if one that is `needed` is older. A program's turn may have no conversation."""
    stored: list[Turn] = []
    with suppress(StoreError):  # Each answer says that it was not saved.
        stored = visit.turns(conversation, 2 * WINDOW + 1)
        if needed - {turn.id for turn in stored}:
            alone = (visit.assistant.store.turn(visit.user, id) for id in needed if id)
            stored = visit.turns(conversation) or [turn for turn in alone if turn and not turn.conversation]
    turns = {turn.id: Progress(turn, done=True) for turn in stored}
    for progress in (each.progress for each in unsaved):
        if progress.turn.decision.evidence.attempts or progress.turn.id not in turns:
            turns[progress.turn.id] = progress
    return sorted(turns.values(), key=lambda each: each.turn.created)
