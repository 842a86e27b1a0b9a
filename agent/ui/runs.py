"""The turns that the page has begun and the store does not have."""

import asyncio
from dataclasses import dataclass, replace

from agent.records import Decision, Turn
from agent.runtime.answers import compose_answer, failure
from agent.runtime.progress import Progress
from agent.runtime.run import Run
from agent.text import say

GRACE_SECONDS = 10
"""How long a turn goes on with nobody watching, so that it outlasts a reload."""
MOST_UNSAVED = 200
UNDECIDED = Decision(calls=(), stage="fallback", confidence=0, scores={})


@dataclass(eq=False)
class WatchedTurn:
    """A running turn, which is stopped once no page has drawn it for a while."""

    user: str
    conversation: str
    run: Run
    ended: asyncio.Future[Turn]
    stopping: asyncio.TimerHandle | None = None

    @property
    def id(self) -> str:
        return self.run.monitor.state.id

    @property
    def progress(self) -> Progress:
        state, future = self.run.monitor.state, self.ended
        undecided = replace(state, decision=UNDECIDED, results={})
        if not future.done():
            return self.run.monitor.progress() or Progress(undecided.turn)
        language, error = state.request.language, None if future.cancelled() else future.exception()
        if future.cancelled() or error:
            cause = failure("route", error, language).text if isinstance(error, Exception) else say("stopped", language)
            return Progress(replace(undecided, answer=cause).turn, done=True)
        return Progress(future.result(), done=True)

    def keep_alive(self) -> None:
        if self.stopping:
            self.stopping.cancel()
        self.stopping = asyncio.get_running_loop().call_later(GRACE_SECONDS, self.run.stop)


class Runs:
    """Used on the server's loop alone."""

    def __init__(self) -> None:
        self.running: list[WatchedTurn] = []
        self._unsaved: list[WatchedTurn] = []

    def add(self, user: str, conversation: str, run: Run) -> WatchedTurn:
        self.running.append(watched := WatchedTurn(user, conversation, run, asyncio.wrap_future(run.task.future)))
        self._unsaved = [each for each in self._unsaved if each.id != watched.id]
        watched.keep_alive()
        watched.ended.add_done_callback(lambda _: self._ended(watched))
        return watched

    def of(self, user: str, conversation: str) -> list[WatchedTurn]:
        return [each for each in self._unsaved + self.running if (each.user, each.conversation) == (user, conversation)]

    def stop(self, user: str, conversation: str) -> None:
        for watched in self.of(user, conversation):
            watched.run.stop()

    def forget(self, user: str, conversation: str) -> None:
        for watched in self.of(user, conversation):
            (self.running if watched in self.running else self._unsaved).remove(watched)

    def _ended(self, watched: WatchedTurn) -> None:
        """An answer that says more than its results do, such as that it was not saved, stays on the screen."""
        if watched in self.running:
            self.running.remove(watched)
            turn = watched.progress.turn
            if turn.answer != compose_answer(turn.results, turn.decision, watched.run.monitor.state.request.language):
                self._unsaved = [*self._unsaved, watched][-MOST_UNSAVED:]
