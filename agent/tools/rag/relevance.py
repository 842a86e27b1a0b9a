"""Tells the router whether a message is one for the documents."""

from agent.contract import Relevance, Request
from agent.records import Source
from agent.router.ngrams import abridged
from agent.router.words import is_courtesy
from knowledge import Knowledge
from knowledge.status import Busy

ATTACHED = 0.9
"""The chance that a message is about its attachment."""
UNSEEN = 0.6
"""While the documents cannot be searched yet, an open question had better wait for them than get a guess."""
ROW = 0.3
"""What is left of the claim where the best passage is a spreadsheet's rows."""
CHOSEN = 4
"""Where the user chose the documents, the odds that a question is about them are so many times better."""


def relevance(knowledge: Knowledge, leaves_rows: bool, request: Request) -> Relevance | None:
    if request.attached:
        return Relevance(ATTACHED, reason="attached")
    if request.is_draft and knowledge.status.state != "ready":
        return Relevance(0)
    try:
        if not request.waits:
            knowledge.wait_briefly()
    except Busy:
        return None if is_courtesy(request.text) else Relevance(UNSEEN, reason="indexing")
    coverage = knowledge.coverage(
        abridged(request.text), rerank=not request.is_draft, documents=request.documents, user=request.user
    )
    if not (best := coverage.passage):
        return None
    covered = coverage.probability * (ROW if leaves_rows and best.is_row else 1)
    covered /= covered + (1 - covered) / (CHOSEN if request.documents else 1)
    source = Source(source=best.source, place=best.place, text=best.text, score=covered)
    return Relevance(covered, source, coverage.elliptical)
