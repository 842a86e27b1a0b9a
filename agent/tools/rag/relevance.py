"""Tells the router whether a message is one for the documents."""

from collections.abc import Sequence

from agent.contract import Relevance, Request
from agent.language.quantities import quantities
from agent.records import Source
from agent.router.classify.ngrams import LONGEST, abridged
from agent.router.stages.follow_ups import ELLIPTICAL
from agent.router.vocabulary import is_courtesy
from agent.tools.rag import clauses, memory
from agent.tools.rag.clauses.vocabulary import words
from agent.tools.rag.scope import scope_of
from knowledge import Coverage, Knowledge, Passage
from knowledge.common.status import Busy
from knowledge.search.retriever import ENOUGH, SURE
from knowledge.search.terms import phrases

POINTED = 0.7
"""The chance that a message is about the file or clause that it points at, though none of its words match."""
UNSEEN = 0.6
"""While the documents cannot be searched yet, an open question had better wait for them than get a guess."""
ROW = 0.3
"""What is left of the claim where the best passage is a spreadsheet's rows."""
CHOSEN = 4
"""Where the user chose the documents, the odds that a question is about them are so many times better."""
OWN, MAYBE_OWN = 0.5, 0.3
"""How likely a question must be about the user's own affairs for the answer to say so, and for a model to be asked."""
PLAINLY = 0.95


def relevance(knowledge: Knowledge, leaves_rows: bool, request: Request) -> Relevance | None:
    if request.is_draft and knowledge.status.state != "ready":
        return Relevance(POINTED * bool(request.attached), reason="attached")
    try:
        if not request.waits:
            knowledge.wait_briefly()
    except Busy:
        return None if is_courtesy(request.text) else Relevance(UNSEEN, reason="indexing")
    scope = scope_of(knowledge, request) if request.attached or clauses.may_cite(request) else None
    cited = scope and clauses.look_up(knowledge, request, scope)
    subject = (cited and cited.subject) or abridged(request.text)

    def coverage_in(documents: Sequence[str] | None) -> Coverage:
        return knowledge.coverage(subject, rerank=not request.is_draft, documents=documents, user=request.user)

    if scope and request.attached:
        covered = coverage_in([file.id for file in scope.chosen]).probability if scope.chosen else 0
        return Relevance(POINTED + (1 - POINTED) * covered, reason="attached")
    coverage = coverage_in(request.documents)
    if cited and cited.is_ours and cited.clauses and not words().task.search(request.text):
        covered = POINTED + (1 - POINTED) * coverage.probability
        return Relevance(covered, _source(cited.clauses[0].quote.passage, covered))
    if not (best := coverage.passage):
        return None
    if cited and not cited.admits(best):
        return Relevance(0, _source(best, 0))
    covered = coverage.probability * (ROW if leaves_rows and best.is_row else 1)
    covered /= covered + (1 - covered) / (CHOSEN if request.documents or memory.in_play(request).confined else 1)
    is_own = coverage.own >= OWN and phrases("ours").search(request.text)
    reason = "unanswered" if is_own and coverage.probability < ENOUGH else "relevant"
    follows, is_possible = _follows(knowledge, request, coverage), coverage.own >= MAYBE_OWN
    # With a figure in it, or a turn before it, a question may need a plan of steps.
    is_proved = covered >= PLAINLY and not (request.history or len(request.text) > LONGEST or quantities(request.text))
    return Relevance(covered, _source(best, covered), follows, reason, is_proved=is_proved, is_possible=is_possible)


def _follows(knowledge: Knowledge, request: Request, coverage: Coverage) -> float:
    """However short it is, a question stands by itself if it points at nothing and has a sure answer alone."""
    if not (before := memory.in_play(request)).subject:
        return 0
    if phrases("pointing").search(request.text) or request.is_draft or coverage.elliptical < ELLIPTICAL:
        return coverage.elliptical
    alone = knowledge.find(request.text, documents=request.documents, user=request.user)
    mixed = knowledge.find(request.text, earlier=before.subject, documents=request.documents, user=request.user)
    return 0 if alone.proved >= max(SURE, mixed.proved) else coverage.elliptical


def _source(passage: Passage, score: float) -> Source:
    return Source(source=passage.source, place=passage.place, text=passage.text, score=score)
