"""The record of a message's way down the cascade."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

from agent.records import Attempt, Call, Decision, Evidence, Refusal, Stage
from agent.text import Language, Phrases

REASONS = Phrases(Path(__file__).with_name("reasons.toml"))


def explain(item: Attempt | Refusal, language: Language = "en") -> str:
    """Its reason as a sentence of plain text."""
    return REASONS(item.reason, language, detail=item.detail)


def why(attempts: Sequence[Attempt], language: Language = "en") -> str:
    """The deciding stage's reason; for a fallback, what went wrong before it too."""
    deciding = max(index for index, attempt in enumerate(attempts) if attempt.decided)
    first = max(0, deciding - 1) if attempts[deciding].stage == "fallback" else deciding
    return " ".join(explain(attempt, language) for attempt in attempts[first : deciding + 1])


class DecisionBuilder:
    """Notes each stage's attempt and time, and ends in a decision."""

    def __init__(self, tools: Iterable[str], attempts: Sequence[Attempt] = ()) -> None:
        self._tools, self._attempts = list(tools), list(attempts)
        self._since = perf_counter()

    def passes(self, stage: Stage, reason: str, detail: str = "") -> None:
        self._note(stage, False, reason, detail)

    def retract(self) -> None:
        """Strike out the last attempt. Its time counts towards the next."""
        self._since -= self._attempts.pop().elapsed_ms / 1000

    def decides(
        self,
        stage: Stage,
        reason: str,
        detail: str,
        calls: Sequence[Call],
        confidence: float,
        scores: dict[str, float] | None = None,
        **evidence: Any,
    ) -> Decision:
        """Without `scores`, the called tools have the confidence and the others nothing."""
        self._note(stage, True, reason, detail)
        scores = scores or {call.tool: confidence for call in calls}
        return Decision(
            calls=tuple(calls),
            stage=stage,
            confidence=confidence,
            scores={name: scores.get(name, 0.0) for name in self._tools},
            evidence=Evidence(why=why(self._attempts), attempts=tuple(self._attempts), **evidence),
            elapsed_ms=sum(attempt.elapsed_ms for attempt in self._attempts),
        )

    def _note(self, stage: Stage, decided: bool, reason: str, detail: str) -> None:
        began, self._since = self._since, perf_counter()
        elapsed_ms = (self._since - began) * 1000
        self._attempts.append(
            Attempt(stage=stage, decided=decided, reason=reason, detail=detail, elapsed_ms=elapsed_ms)
        )


def with_attempt(decision: Decision, attempt: Attempt) -> Decision:
    """The same decision, with one more stage on its record."""
    attempts = (*decision.evidence.attempts, attempt)
    evidence = decision.evidence.model_copy(update={"attempts": attempts, "why": why(attempts)})
    return decision.model_copy(update={"evidence": evidence})
