"""The classifier stage: a decision, with its evidence, for a message that no parser read whole."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from agent.records import Call, Decision
from agent.router import followup, rules
from agent.router.classifier import Classifier
from agent.router.guard import MAX_CALLS
from agent.router.judge import Judge, abridged
from agent.router.parts import Part, find_parts
from agent.router.trail import Trail
from agent.router.verdict import Verdict
from agent.tools.base import Request, Tool


@dataclass(frozen=True)
class Choice:
    """The tool for one part of a message: by its parser's claim, or else by a verdict."""

    part: Part
    call: Call
    verdict: Verdict | None = None

    @property
    def scores(self) -> dict[str, float]:
        return self.verdict.scores if self.verdict else {self.call.tool: rules.CONFIDENCE}

    @property
    def summary(self) -> str:
        return self.part.claim.reading.summary if self.part.claim else self.call.tool


class ClassifierStage:
    def __init__(self, tools: Mapping[str, Tool], classifier: Classifier, judge: Judge) -> None:
        self._tools, self._classifier, self._judge = tools, classifier, judge

    def decide(self, request: Request, trail: Trail) -> Decision:
        parts = find_parts(request, self._tools, self._classifier.skim)
        # Each part may cost an embedding, so those that are far past the limit on calls are only counted.
        choices = _merged([self._choose(request, part) for part in parts[: 2 * MAX_CALLS]])
        if len(choices) > 1 or (choices and choices[0].call.tool != "llm" and len(parts) == 1):
            decision = self._for_parts(request, choices, trail)
            return decision.model_copy(update={"left_out": len(parts[2 * MAX_CALLS :])})
        return self._for_whole(request, trail)

    def _choose(self, request: Request, part: Part) -> Choice:
        own = replace(request, span=part.span)
        if part.claim:
            call = part.claim.call(own)
            return Choice(part, call.model_copy(update={"span": part.shared or part.span}))
        verdict = self._judge.verdict(own)
        return Choice(part, Call(tool=verdict.tool, input=request.message, span=part.shared or part.span), verdict)

    def _for_whole(self, request: Request, trail: Trail) -> Decision:
        verdict = self._judge.verdict(replace(request, span=None))
        if tool := followup.followed_tool(request, self._tools, verdict):
            call, earlier = Call(tool=tool, input=request.message, follows=True), request.history[-1].query[:60]
            return trail.decides("follow-up", "continues", earlier, [call], followup.CONFIDENCE)
        call, evidence = Call(tool=verdict.tool, input=request.message), self._evidence(verdict, request.message, 0)
        return trail.decides("classifier", *_reason(verdict), [call], verdict.confidence, verdict.scores, **evidence)

    def _for_parts(self, request: Request, choices: list[Choice], trail: Trail) -> Decision:
        calls = [choice.call for choice in choices]
        confidence = math.prod(choice.scores[choice.call.tool] for choice in choices)
        scores = {tool: fmean(choice.scores.get(tool, 0) for choice in choices) for tool in self._tools}
        summary = "; ".join(choice.summary for choice in choices)
        judged = next((choice for choice in choices if choice.verdict), None)
        if not (judged and judged.verdict):
            trail.retract()  # The parsers have read it after all, request by request.
            return trail.decides("rule", "read_parts", summary, calls, confidence, scores)
        start, end = judged.part.span
        evidence = self._evidence(judged.verdict, request.message[start:end], start)
        reason = ("parts", summary) if len(choices) > 1 else _reason(judged.verdict)
        return trail.decides("classifier", *reason, calls, confidence, scores, **evidence)

    def _evidence(self, verdict: Verdict, text: str, offset: int) -> dict[str, Any]:
        return {
            "words": self._classifier.weighty_words(verdict, text, offset) if abridged(text) == text else (),
            "example": self._classifier.nearest_example(verdict),
            "passage": verdict.passage,
        }


def _merged(choices: list[Choice]) -> list[Choice]:
    """Neighbours for one tool are one call, unless its parser read one of them as a request of its own."""
    merged: list[Choice] = []
    for choice in choices:
        before = merged[-1] if merged else None
        if before and before.call.tool == choice.call.tool and (before.verdict and choice.verdict):
            part = before.part.up_to(choice.part)
            merged[-1] = Choice(part, before.call.model_copy(update={"span": part.span}), before.verdict)
        else:
            merged.append(choice)
    return merged


def _reason(verdict: Verdict) -> tuple[str, str]:
    """A key of reasons.toml, and its detail."""
    if verdict.trouble:
        return "documents_away", verdict.trouble
    if verdict.cosines is None:
        return "ngrams", verdict.tool
    if verdict.tool == "rag" and verdict.is_attached:
        return "attached", ""
    if verdict.tool == "rag" and verdict.passage and verdict.passage.score >= 0.5:
        return "covered", verdict.passage.source
    return ("uncovered", "") if verdict.tool == "llm" else ("embedding", verdict.tool)
