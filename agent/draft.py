"""A turn while it runs: the graph writes to it, and the page and the streams watch it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from uuid import uuid4

from agent.answers import compose_answer
from agent.records import Decision, Result, Turn
from agent.tools.base import Request, Resume


@dataclass(frozen=True)
class Progress:
    """The turn so far. A call that is still running has a result that holds its text so far."""

    turn: Turn
    running: frozenset[int] = frozenset()
    queued: frozenset[int] = frozenset()
    """The running calls that are waiting for a model."""
    done: bool = False


@dataclass
class Draft:
    request: Request
    conversation: str | None = None
    forced: str | None = None
    corrects: str | None = None
    resumes: Mapping[int, Resume] = field(default_factory=dict)
    id: str = field(default_factory=lambda: uuid4().hex)
    decision: Decision | None = None
    results: dict[int, Sequence[Result]] = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)
    changed: Callable[[], None] = lambda: None
    _texts: dict[int, str] = field(default_factory=dict)
    _queued: frozenset[int] = frozenset()

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self.timings.setdefault(step, (perf_counter() - began) * 1000)

    def decide(self, decision: Decision) -> None:
        self.decision = decision
        self.changed()

    def request_for(self, index: int) -> Request:
        """What travels beside the input of one of the decision's calls."""
        assert self.decision
        call = self.decision.calls[index]
        return replace(
            self.request,
            span=call.span,
            follows=call.follows,
            forced=self.decision.stage in ("user", "correction"),
            resume=self.resumes.get(index),
            emit=partial(self._write, index),
            queued=partial(self._queue, index),
        )

    def finish(self, index: int, results: Sequence[Result], elapsed_ms: float) -> None:
        self.results[index] = results
        self.timings["tools"] = max(elapsed_ms, self.timings.get("tools", 0))
        self.changed()

    def progress(self, *, stopped: bool = False) -> Progress | None:
        """A snapshot, which any thread may take; None until there is a decision."""
        if not (decision := self.decision):
            return None
        finished, results = dict(self.results), list[Result]()
        for index, call in enumerate(decision.calls):
            so_far = Result(
                tool=call.tool,
                ok=not stopped,
                text=self._texts.get(index, ""),
                call=index,
                incomplete="stopped" if stopped else None,
            )
            results += finished.get(index, [so_far])
        running = frozenset(range(len(decision.calls))).difference(finished)
        answer = compose_answer(results, decision, self.request.language)
        return Progress(self.turn(results, answer), running, self._queued & running)

    def turn(self, results: Sequence[Result], answer: str) -> Turn:
        assert self.decision
        return Turn(
            id=self.id,
            query=self.request.message,
            decision=self.decision,
            results=tuple(sorted(results, key=lambda result: result.call)),
            answer=answer,
            created=self.request.now,
            timezone=str(self.request.now.tzinfo),
            conversation=self.conversation,
            corrects=self.corrects,
            timings=dict(self.timings),
            documents=self.request.documents,
            attached=self.request.attached,
        )

    def _write(self, index: int, text: str) -> None:
        self._texts[index] = self._texts.get(index, "") + text
        self.changed()

    def _queue(self, index: int, waiting: bool) -> None:
        self._queued = self._queued | {index} if waiting else self._queued - {index}
        self.changed()
