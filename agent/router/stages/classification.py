"""The classifier stage: a decision, with its evidence, for a message that no parser read whole."""

import math
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from agent.contract import Request
from agent.records import Call, Decision
from agent.router.classify.tool_scores import Classification, ToolClassifier
from agent.router.decisions import DecisionBuilder
from agent.router.guard import MAX_CALLS
from agent.router.stages import follow_ups
from agent.router.stages.parts import Part, find_parts
from agent.router.toolset import Toolset

POSSIBLE = 0.1


@dataclass(frozen=True)
class Choice:
    """The tool for one part of a message: by its parser's claim, or else by a classification."""

    part: Part
    call: Call
    classification: Classification | None = None

    @property
    def scores(self) -> dict[str, float]:
        if self.part.claim:
            return {self.call.tool: self.part.claim.reading.confidence}
        assert self.classification
        return self.classification.scores

    @property
    def summary(self) -> str:
        return self.part.claim.reading.summary if self.part.claim else self.call.tool


class ClassifierStage:
    def __init__(self, tools: Toolset, classifier: ToolClassifier) -> None:
        self._tools, self._classifier = tools, classifier

    def decide(self, request: Request, builder: DecisionBuilder) -> Decision:
        parts = find_parts(request, self._tools, self._classifier.predict_from_ngrams)
        # Each part may cost an embedding, so those that are far past the limit on calls are only counted.
        choices = _merged([self._choose(request, part) for part in parts[: 2 * MAX_CALLS]])
        if len(choices) > 1 or (choices and choices[0].call.tool != self._tools.fallback and len(parts) == 1):
            decision = self._for_parts(request, choices, builder)
            return decision.model_copy(update={"left_out": len(parts[2 * MAX_CALLS :])})
        return self._for_whole(request, builder)

    def _choose(self, request: Request, part: Part) -> Choice:
        own = replace(request, span=part.span)
        if part.claim:
            call = part.claim.call(own)
            return Choice(part, call.model_copy(update={"span": part.shared or part.span}))
        classification = self._classifier.predict(own)
        return Choice(part, _call(classification, request, span=part.shared or part.span), classification)

    def _for_whole(self, request: Request, builder: DecisionBuilder) -> Decision:
        classification = self._classifier.predict(replace(request, span=None))
        if followed := follow_ups.followed_tool(request, self._tools, classification):
            tool, confidence = followed
            call, earlier = _call(classification, request, tool=tool, follows=True), request.history[-1].query[:60]
            return builder.decides("follow-up", "continues", earlier, [call], confidence)
        call, evidence = _call(classification, request), self._classifier.evidence(classification, request.message, 0)
        checks = classification.relevance.items()
        evidence["possible"] = [name for name, each in checks if each.is_possible or each.probability >= POSSIBLE]
        reason, scores = self._reason(classification), classification.scores
        return builder.decides("classifier", *reason, [call], classification.confidence, scores, **evidence)

    def _for_parts(self, request: Request, choices: list[Choice], builder: DecisionBuilder) -> Decision:
        calls = [choice.call for choice in choices]
        for index, call in enumerate(calls[1:], 1):  # What no parser could read alone may need the results before it.
            if not call.proved and call.tool in self._tools and self._tools[call.tool].takes_values:
                calls[index] = call.model_copy(update={"chained": True})
        confidence = math.prod(choice.scores[choice.call.tool] for choice in choices)
        scores = {tool: fmean(choice.scores.get(tool, 0) for choice in choices) for tool in self._tools}
        summary = "; ".join(choice.summary for choice in choices)
        judged = next((choice for choice in choices if choice.classification), None)
        if not (judged and judged.classification):
            builder.retract()  # The parsers have read it after all, request by request.
            return builder.decides("rule", "read_parts", summary, calls, confidence, scores)
        start, end = judged.part.span
        evidence = self._classifier.evidence(judged.classification, request.message[start:end], start)
        reason = ("parts", summary) if len(choices) > 1 else self._reason(judged.classification)
        return builder.decides("classifier", *reason, calls, confidence, scores, **evidence)

    def _reason(self, found: Classification) -> tuple[str, str]:
        """A key of reasons.toml, and its detail."""
        is_fallback, relevance = found.tool == self._tools.fallback, found.relevance.get(found.tool)
        if found.trouble:
            return "documents_away_for_fallback" if is_fallback else "documents_away", found.trouble
        if found.prediction.similarities is None:
            return "ngrams", found.tool
        if relevance and relevance.probability >= 0.5:
            return ("covered", relevance.source.source) if relevance.source else (relevance.reason, found.tool)
        if is_fallback and any(each.reason == "unanswered" for each in found.relevance.values()):
            return "unanswered", ""
        if is_fallback:
            return "uncovered" if any(each.source for each in found.relevance.values()) else "open", ""
        return "embedding", found.tool


def _call(found: Classification, request: Request, **fields: Any) -> Call:
    tool = fields.pop("tool", found.tool)
    proved = tool in found.relevance and found.relevance[tool].is_proved
    return Call(tool=tool, input=request.message, proved=proved, **fields)


def _merged(choices: list[Choice]) -> list[Choice]:
    """Neighbours for one tool are one call, unless its parser read one of them as a request of its own."""
    merged: list[Choice] = []
    for choice in choices:
        before = merged[-1] if merged else None
        if before and before.call.tool == choice.call.tool and (before.classification and choice.classification):
            part = before.part.up_to(choice.part)
            merged[-1] = Choice(part, before.call.model_copy(update={"span": part.span}), before.classification)
        else:
            merged.append(choice)
    return merged
