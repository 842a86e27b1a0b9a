"""A turn while it runs. The graph's nodes update it, and the page, the streams and the record are drawn from it."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any
from uuid import uuid4

from agent.contract import Request, Resume
from agent.records import Decision, Result, Turn


def longest(old: Mapping[str, float], new: Mapping[str, float]) -> dict[str, float]:
    """Calls run side by side, so a step took as long as its slowest."""
    return {step: max(old.get(step, 0), new.get(step, 0)) for step in {**old, **new}}


@dataclass(frozen=True)
class TurnState:
    request: Request
    conversation: str | None = None
    forced: str | None = None
    corrects: str | None = None
    resumes: Mapping[int, Resume] = field(default_factory=dict)
    id: str = field(default_factory=lambda: uuid4().hex)
    created: datetime | None = None
    """When it was first sent, if that was before this request."""
    decision: Decision | None = None
    results: Annotated[dict[int, Sequence[Result]], operator.or_] = field(default_factory=dict)
    """Of the calls that have ended, by their place in the decision."""
    timings: Annotated[dict[str, float], longest] = field(default_factory=dict)
    answer: str = ""

    def updated(self, update: Mapping[str, Any]) -> "TurnState":
        """With one node's update. The graph shows its own state only once all the calls have ended."""
        results, timings = self.results | update.get("results", {}), longest(self.timings, update.get("timings", {}))
        return replace(self, **{**update, "results": results, "timings": timings})

    def request_for(self, index: int) -> Request:
        """What travels beside the input of one of the decision's calls."""
        assert self.decision
        call, forced = self.decision.calls[index], self.decision.stage in ("user", "correction")
        said = replace(self.request, span=call.span, follows=call.follows, amends=call.amends, proposal=call.proposal)
        steps = [result for before in range(index) for result in self.results.get(before, ())] if call.chained else ()
        return replace(said, forced=forced, resume=self.resumes.get(index), steps=steps)

    @property
    def ready(self) -> list[int]:
        """The calls that can start: they have no result, and wait for none."""
        assert self.decision
        waiting = [index for index in range(len(self.decision.calls)) if index not in self.results]
        return [index for index in waiting if index == waiting[0] or not self.decision.calls[index].chained]

    @property
    def ordered_results(self) -> tuple[Result, ...]:
        return tuple(result for index in sorted(self.results) for result in self.results[index])

    @property
    def turn(self) -> Turn:
        assert self.decision
        return Turn(
            id=self.id,
            query=self.request.message,
            decision=self.decision,
            results=self.ordered_results,
            answer=self.answer,
            created=self.created or self.request.now,
            timezone=str(self.request.now.tzinfo),
            conversation=self.conversation,
            corrects=self.corrects,
            timings=self.timings,
            documents=self.request.documents,
            attached=self.request.attached,
            model_calls=tuple(self.request.model_calls),
        )
