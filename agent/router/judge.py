"""The classifier stage for one request: the wording, then if need be the meaning and the user's documents."""

import math
from dataclasses import replace

from agent.records import Source
from agent.router.classifier import Classifier
from agent.router.followup import is_courtesy
from agent.router.verdict import OPEN, Verdict, left_by
from agent.tools.base import Request
from knowledge import Knowledge
from knowledge.encoder import Encoder
from knowledge.errors import Unavailable
from knowledge.status import Busy

SURE = 0.93
"""N-grams this sure of an exact tool need no embedding. A newcomer's few examples never make them so sure."""
COUNTING = ("calculator", "time")
"""Their parsers read nearly all that is theirs, so a message that they declined may well be about the documents."""
EVERYDAY, EVERYDAY_SLOPE = 0.65, 6
CHOSEN = 4
"""Where the user chose the documents, the odds that a question is about them are so many times better."""
ATTACHED = 0.9
"""The chance that a message is about its attachment."""
LONGEST = 400


class Judge:
    def __init__(self, classifier: Classifier, encoder: Encoder, knowledge: Knowledge) -> None:
        self._classifier, self._encoder, self._knowledge = classifier, encoder, knowledge

    def verdict(self, request: Request) -> Verdict:
        text = abridged(request.text)
        verdict = self._classifier.skim(text)
        if verdict.confidence >= SURE and verdict.tool not in (*OPEN, *COUNTING, *self._classifier.newcomers):
            return verdict
        try:
            verdict = self._classifier.weigh(verdict, self._encoder.embed(text))
            if request.attached and not is_courtesy(text):
                return replace(verdict, scores=_with_documents(verdict.scores, ATTACHED), is_attached=True)
            coverage = self._knowledge.coverage(
                text, rerank=not request.is_draft, documents=request.documents, user=request.user
            )
        except (Unavailable, Busy) as error:
            return replace(verdict, trouble=str(error))
        if not (best := coverage.passage):
            return verdict
        covered = _weighed(coverage.probability, verdict, is_chosen=bool(request.documents))
        passage = Source(source=best.source, place=best.place, text=best.text, score=covered)
        return replace(
            verdict, scores=_with_documents(verdict.scores, covered), passage=passage, elliptical=coverage.elliptical
        )


def abridged(text: str) -> str:
    """A long text's start and end, where people say what they want done with it."""
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} {text[-LONGEST // 2 :]}"


def _weighed(covered: float, verdict: Verdict, *, is_chosen: bool) -> float:
    """The closer a message is to one of `llm`'s examples, the better the documents must match it."""
    assert verdict.cosines
    excess = max(0.0, float(verdict.cosines["llm"].max()) - EVERYDAY)
    return covered / (covered + (1 - covered) * math.exp(EVERYDAY_SLOPE * excess) / (CHOSEN if is_chosen else 1))


def _with_documents(scores: dict[str, float], covered: float) -> dict[str, float]:
    """An open question is `rag`'s as far as the documents cover it. An exact tool yields only to a strong match."""
    kept = left_by(covered, {tool: score for tool, score in scores.items() if tool != "rag"})
    return kept | {"rag": max(0.0, 1 - sum(kept.values()))}
