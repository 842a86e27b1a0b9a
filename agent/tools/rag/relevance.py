"""Tells the router whether a message is one for the documents."""

from agent.contract import Relevance, Request
from agent.records import Source
from agent.router.ngrams import abridged
from agent.router.words import is_courtesy
from agent.tools.rag import clauses
from agent.tools.rag.clauses.words import words
from agent.tools.rag.scope import scope_of
from knowledge import Knowledge, Passage
from knowledge.status import Busy

ATTACHED = 0.9
"""The chance that a message is about its attachment."""
CITED = 0.9
"""The chance that a question is about the clause whose number it gives."""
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
    cited = clauses.look_up(knowledge, request, scope_of(knowledge, request)) if clauses.may_cite(request) else None
    if cited and cited.is_ours and cited.clauses and not words().task.search(request.text):
        return Relevance(CITED, _source(cited.clauses[0].quote.passage, CITED))
    subject = (cited and cited.subject) or abridged(request.text)
    coverage = knowledge.coverage(subject, rerank=not request.is_draft, documents=request.documents, user=request.user)
    if not (best := coverage.passage):
        return None
    if cited and not cited.admits(best):
        return Relevance(0, _source(best, 0))
    covered = coverage.probability * (ROW if leaves_rows and best.is_row else 1)
    covered /= covered + (1 - covered) / (CHOSEN if request.documents else 1)
    return Relevance(covered, _source(best, covered), coverage.elliptical)


def _source(passage: Passage, score: float) -> Source:
    return Source(source=passage.source, place=passage.place, text=passage.text, score=score)
