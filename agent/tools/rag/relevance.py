"""Tells the router whether a message is one for the documents."""

from agent.contract import Relevance, Request
from agent.records import Source
from agent.router.ngrams import abridged
from knowledge import Knowledge

ATTACHED = 0.9
"""The chance that a message is about its attachment."""
CHOSEN = 4
"""Where the user chose the documents, the odds that a question is about them are so many times better."""


def relevance(knowledge: Knowledge, request: Request) -> Relevance | None:
    if request.attached:
        return Relevance(ATTACHED, reason="attached")
    if request.is_draft and knowledge.status.state != "ready":
        return Relevance(0)
    coverage = knowledge.coverage(
        abridged(request.text), rerank=not request.is_draft, documents=request.documents, user=request.user
    )
    if not (best := coverage.passage):
        return None
    covered = coverage.probability
    covered /= covered + (1 - covered) / (CHOSEN if request.documents else 1)
    source = Source(source=best.source, place=best.place, text=best.text, score=covered)
    return Relevance(covered, source, coverage.elliptical)
