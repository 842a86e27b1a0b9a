"""Finds the clauses that a request refers to, in the documents that it means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agent.contract import Request
from agent.tools.rag import memory
from agent.tools.rag.clauses import intent
from agent.tools.rag.clauses.owners import Owner, holds, owner_in, preferred
from agent.tools.rag.clauses.references import ClauseRequest, Reference, citing, labels_in
from agent.tools.rag.clauses.vocabulary import CITED, words
from agent.tools.rag.scope import RequestScope
from knowledge import Document, Knowledge, Passage
from knowledge.clauses import Clause, Label, Outline
from knowledge.clauses.labels import DIVISIONS

ByReference = Mapping[Reference, Sequence[Clause]]


@dataclass(frozen=True)
class Lookup:
    """The clauses that a request cites, and what the documents have under those numbers."""

    cited: ClauseRequest
    found: ByReference
    documents: Sequence[Document]
    """Where they were looked for."""
    is_bare: bool
    """Nothing is asked but what they say."""
    is_ours: bool
    """It is about the user's documents, and not about "Article 5 of the NATO treaty" or "Chapter 11"."""
    elsewhere: str = ""
    """The name of a work that is not among the documents."""

    @property
    def clauses(self) -> list[Clause]:
        return [clause for clauses in self.found.values() for clause in clauses]

    @property
    def written(self) -> str:
        return ", ".join(reference.written for reference in self.found)

    @property
    def subject(self) -> str:
        """What to search for, where the number would only match a clause that is not meant: "section 8 vouchers"."""
        return self.cited.rest.replace(CITED, " ") if self.clauses and not self.is_bare else ""

    def admits(self, passage: Passage) -> bool:
        """Whether a search's passage may answer. It must speak of the work, and of the number if that is all."""
        if self.elsewhere and not holds(passage.text, self.elsewhere):
            return False
        return not self.is_bare or any(map(labels_in(passage.text).issuperset, (each.labels for each in self.found)))


def look_up(knowledge: Knowledge, request: Request, scope: RequestScope) -> Lookup | None:
    before = memory.last(request)
    if not (intent.may_cite(request) and (cited := citing(scope.names.rest, *before.labels[-1:]))):
        return None
    outlines = knowledge.outlines(scope.chosen or scope.documents, user=request.user)
    owner = None if scope.chosen else owner_in(cited.rest)
    called = _called(owner, cited, outlines) if owner else list(scope.chosen)
    if owner and not called and (owner.is_certain or cited.names(owner.name)):
        nothing = dict.fromkeys(cited.references, ())
        return Lookup(cited, nothing, (), cited.is_bare(owner.name), False, owner.name) if cited.is_worded else None
    name, last = owner.name if owner and called else "", [d for d in outlines if d.id in before.documents]
    if cited.is_same and not (called and set(called) != set(last) and cited.is_bare(name)):
        return None
    # After "rule 7", "and rule 9?" is of the same document.
    goes_on = any(not cited.is_worded or label.kind == cited.label.kind for label in before.labels)
    documents = called or (last if goes_on else []) or list(outlines)
    found = _found(cited, {document: outlines[document] for document in documents}, name, request)
    if called or (cited.is_worded and (request.forced or request.documents)):
        is_ours = intent.when_pointed_at(cited, name, is_found=any(found.values()))
    elif fits := [clause.fit for clauses in found.values() for clause in clauses]:
        is_ours = intent.when_found(cited, min(fits), request)
    else:
        is_numbered = any(outlines[document].is_numbered and not document.sample for document in documents)
        is_ours = is_numbered and intent.when_missing(cited, request)
    return Lookup(cited, found, documents, cited.is_bare(name), is_ours) if is_ours or cited.is_worded else None


def _called(owner: Owner, cited: ClauseRequest, outlines: Mapping[Document, Outline]) -> list[Document]:
    """The documents of that name, or else those with such a heading: "step 3 of descaling the kettle"."""
    if (called := owner.documents(outlines)) or cited.is_same or words().work.search(owner.name):
        return called
    return [d for d, outline in outlines.items() if _under(owner.name, _find(outline, cited.references[0]))]


def _found(cited: ClauseRequest, outlines: Mapping[Document, Outline], name: str, request: Request) -> ByReference:
    before, found = memory.last(request), {}
    last = [outline for document, outline in outlines.items() if document.id in before.documents]
    for reference in cited.references:
        placed, clauses = _beside(before.labels, reference, last)
        clauses = clauses if placed else [c for outline in outlines.values() for c in _find(outline, reference)]
        found[placed or reference] = _best(_under(name, clauses) or clauses, request)
    return found


def _beside(
    before: Sequence[Label], reference: Reference, outlines: Sequence[Outline]
) -> tuple[Reference | None, list[Clause]]:
    """After "Article II", "section 3" is that article's; after "Article II, Section 1", even if it has none."""
    [own, *more] = reference.labels
    outer = [label for label in before if label.kind not in (own.kind, "item", "paragraph", *DIVISIONS)]
    if more or not (outer and outlines) or own.kind in (*DIVISIONS, "article"):
        return None, []
    placed = Reference(reference.written, (*outer, own))
    clauses = [clause for outline in outlines for clause in outline.find(placed.labels)]
    return (placed, clauses) if clauses or own.kind == before[-1].kind else (None, [])


def _find(outline: Outline, reference: Reference) -> list[Clause]:
    """An article's paragraphs, as in 第十二条第二款, often have no numbers. Then it is quoted whole."""
    numbered = [label for label in reference.labels if label.kind != "paragraph"]
    return outline.find(reference.labels) or (outline.find(numbered) if len(numbered) < len(reference.labels) else [])


def _under(heading: str, clauses: list[Clause]) -> list[Clause]:
    return [clause for clause in clauses if heading and holds(clause.quote.passage.place, heading)]


def _best(clauses: list[Clause], request: Request) -> list[Clause]:
    """Those in the document that was last quoted; of them, those that fit best; and then those beside the quote."""
    before = request.earlier("rag")
    last = before.sources[0] if before and before.sources else None
    clauses = preferred(clauses, lambda clause: last and last.source == clause.quote.passage.source)
    best = min((clause.fit for clause in clauses), default=0)
    clauses = [clause for clause in clauses if clause.fit == best]
    return preferred(clauses, lambda clause: last and last.place == clause.quote.passage.place)
