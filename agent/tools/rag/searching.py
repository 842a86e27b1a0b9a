"""Looks a request up in the documents, and gives quotes, the closest passages, an overview, or a plain no."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from agent.contract import Request
from agent.language import places
from agent.router.classify.ngrams import abridged
from agent.text import code
from agent.tools.rag import clauses, memory, reading, remarks, wording
from agent.tools.rag.clauses import Lookup
from agent.tools.rag.found import DocumentAnswer
from agent.tools.rag.memory import Memo
from agent.tools.rag.scope import MAX_SUMMED_UP, RequestScope, meant, scope_of
from agent.tools.rag.vocabulary import grammar, plain
from agent.tools.rag.wording import say
from knowledge import Document, Findings, Knowledge, Passage
from knowledge.search.retriever import FOUND, SURE
from knowledge.search.scopes import MAX_NAMES

COVERED = 0.25
"""Below a half, because the router had its own reasons to come here."""
POINTED_AT = 0.05
"""What will do where the user has said where to look."""
LIKE_AN_OVERVIEW = 0.55
OVERVIEW_SENTENCES = 6
MAX_SEARCHES = 3
MAX_PROVED = 2000
"""The search reads only part of a longer message, so no quote is proved to answer it."""
WELL_KNOWN = 100_000
"""A smaller place's name is more often an ordinary word, as 多久 is."""


def look_up(knowledge: Knowledge, request: Request) -> DocumentAnswer:
    scope = scope_of(knowledge, request)
    if scope.faults and not scope.chosen:
        return DocumentAnswer("\n\n".join(scope.faults))
    if not scope.documents:
        return DocumentAnswer(say("no_documents", request.language))
    cited = clauses.look_up(knowledge, request, scope)
    if cited and cited.is_ours:
        found = clauses.quoted(knowledge, request, cited)
    elif whole := reading.whole(scope.names, scope.documents, is_attached=bool(request.attached)):
        found = _overview(knowledge, request, scope, meant(whole, scope, request))
    else:
        found = _search(knowledge, request, scope, cited)
    return replace(found, preface="\n\n".join(filter(None, (*scope.faults, found.preface))))


def _overview(knowledge: Knowledge, request: Request, scope: RequestScope, files: Sequence[Document]) -> DocumentAnswer:
    if not (files := files or scope.documents[: len(scope.documents) == 1]):
        return DocumentAnswer(say("which_file", request.language, names=wording.names(scope.documents[:3])))
    shown, left_out = files[:MAX_SUMMED_UP], files[MAX_SUMMED_UP:]
    sentences = max(OVERVIEW_SENTENCES // len(shown), 3)
    quotes = [quote for file in shown for quote in knowledge.overview(file, sentences, user=request.user)]
    preface = say("not_summed_up", request.language, names=wording.names(left_out)) if left_out else ""
    memo = Memo(documents=tuple(file.id for file in files), confined=True)
    return DocumentAnswer(
        preface, quotes, (), memo, is_overview=True, to_read=list(dict.fromkeys(q.passage for q in quotes))
    )


def _search(knowledge: Knowledge, request: Request, scope: RequestScope, cited: Lookup | None) -> DocumentAnswer:
    question, earlier = reading.question(request.text, scope.names), memory.subject_before(request)
    before = memory.in_play(request)
    first = scope.chosen or [d for d in scope.documents if d.id in before.documents and (earlier or before.confined)]
    is_confined = bool(scope.chosen or (first and earlier and before.confined))
    is_pointed_at = is_confined or question.explicit or request.follows or request.forced or request.documents
    least = POINTED_AT if is_pointed_at else COVERED
    subject = (cited and cited.subject) or question.subject
    if len(request.text) > MAX_PROVED:  # The router has searched for the same words, so this costs little.
        subject = abridged(subject)

    def find(documents: Sequence[str] | None) -> Findings:
        findings = knowledge.find(subject, earlier=earlier, documents=documents, user=request.user)
        return findings if not cited or all(map(cited.admits, findings.passages[:1])) else Findings()

    def answers(findings: Findings) -> bool:
        return findings.covered >= least and is_proved(request, findings)

    findings = find([document.id for document in first[:MAX_NAMES]] or request.documents)
    if first and not is_confined and not answers(findings):
        findings = find(request.documents)
    best = [d for d in scope.documents if findings.covered >= least and d.name == findings.passages[0].source]
    stays = is_confined or (before.confined and any(document in first for document in best))
    documents = tuple(document.id for document in (first if stays else best))
    memo = Memo(
        subject=request.proposal or f"{earlier} {question.subject}".strip(), documents=documents, confined=stays
    )
    within = [document.id for document in first[:MAX_NAMES]] if is_confined else request.documents
    to_read = _to_read(knowledge, request, findings, within) if best or (request.proposal and not cited) else ()
    if answers(findings):
        noted = list(remarks.on_quotes(knowledge, request, findings, scope.documents))
        return DocumentAnswer("", findings.quotes, findings.passages, memo, remarks=noted, to_read=to_read)
    if scope.chosen and _is_like_an_overview(knowledge, question.subject):
        return _overview(knowledge, request, scope, scope.chosen)
    where = wording.names(first[:3]) if is_confined else ", ".join(map(code, (request.documents or ())[:3]))
    noted = list(remarks.on_no_answer(request, first if is_confined else best))
    unsure = say(("closest" if best else "not_covered") + "_in" * bool(where), request.language, name=where)
    return DocumentAnswer(
        "", (), findings.passages if best else (), memo, remarks=noted, unsure=unsure, to_read=to_read
    )


def _to_read(knowledge: Knowledge, request: Request, findings: Findings, within: Sequence[str] | None) -> list[Passage]:
    """The best passages of the message's own search, and of each that a model has worded, in turn."""
    worded = [line for line in request.proposal.splitlines() if line.strip() and line != request.text][:MAX_SEARCHES]
    rankings = [knowledge.search(line, FOUND, documents=within, user=request.user) for line in worded]
    in_turn = (passage for rank in zip_longest(*rankings, findings.passages) for passage in rank if passage)
    return list({passage.address: passage for passage in in_turn}.values())[:FOUND]


def is_proved(request: Request, findings: Findings) -> bool:
    """A rule for London is none for Paris, and no quote is the answer to "what's that per year?"."""
    if findings.proved < SURE or (request.history and grammar().reckoning.search(plain(request.text))):
        return False
    if len(request.text) > MAX_PROVED:
        return False
    read = " ".join(f"{quote.passage.source} {quote.passage.text}" for quote in findings.quotes).casefold()
    known = (each for each in places.mentions(request.text) if each.place.population >= WELL_KNOWN)
    asked = [(place, request.text[slice(*span)]) for place, span in known]
    return all(any(n.casefold() in read for n in (said, place.name("en"), place.name("zh"))) for place, said in asked)


def _is_like_an_overview(knowledge: Knowledge, text: str) -> bool:
    """People have more ways to ask for one than any list of words holds."""
    encoder = knowledge.retriever.encoder
    cosine = max(float(encoder.embed(example) @ encoder.embed(text)) for example in grammar().overview_examples)
    return encoder.similarity(cosine) >= LIKE_AN_OVERVIEW
