"""What those who watch a turn see: its latest state, with the text that its running calls have written so far."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from agent.records import Result, Turn
from agent.runtime.answers import compose_answer
from agent.state import TurnState

Cut = Literal["stopped", "broken", "interrupted"]
"""Why the running calls will not end."""


@dataclass(frozen=True)
class Progress:
    """The turn so far. A call that is still running has a result that holds its text so far."""

    turn: Turn
    running: frozenset[int] = frozenset()
    queued: frozenset[int] = frozenset()
    """The running calls that are waiting for a model."""
    done: bool = False


@dataclass
class Monitor:
    """Holds a running turn's latest state, and wakes its watchers when that changes."""

    state: TurnState
    watchers: set[Callable[[], None]] = field(default_factory=set)
    _texts: dict[int, str] = field(default_factory=dict)
    _queued: frozenset[int] = frozenset()

    def changed(self) -> None:
        for wake in self.watchers.copy():
            wake()

    def write(self, index: int, text: str) -> None:
        self._texts[index] = self._texts.get(index, "") + text
        self.changed()

    def queue(self, index: int, waiting: bool) -> None:
        self._queued = self._queued | {index} if waiting else self._queued - {index}
        self.changed()

    def progress(self, cut: Cut | None = None) -> Progress | None:
        """A snapshot, which any thread may take; None until a decision has passed the guard."""
        state = self.state
        if not (state.decision and "guard" in state.timings):
            return None
        running = {index: call for index, call in enumerate(state.decision.calls) if index not in state.results}
        ending = {"ok": not cut, "incomplete": cut}
        so_far = {
            index: [Result(tool=call.tool, text=self._texts.get(index, ""), call=index).model_copy(update=ending)]
            for index, call in running.items()
        }
        shown = state.updated({"results": so_far})
        answer = compose_answer(shown.ordered_results, state.decision, state.request.language)
        return Progress(shown.updated({"answer": answer}).turn, frozenset(running), self._queued.intersection(running))
