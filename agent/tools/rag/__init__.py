"""Answers from the user's documents, with the sentences that prove them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from agent.models.base import Model, ModelError
from agent.records import Result
from agent.text import code, literal
from agent.tools.base import Reading, Request, Tool, examples_beside
from agent.tools.rag import quoting, wording
from agent.tools.rag.writing import say, write
from knowledge import Document, Findings, Knowledge, Passage, Unavailable
from knowledge.status import Busy
from knowledge.users import LOCAL

COVERED = 0.25
"""Below a half, because the router had its own reasons to come here."""
MENTIONED = 0.6
"""The share of a subject's words that a passage must hold, where the user has said to look for them."""
JUST_ADDED = timedelta(minutes=30)
MAX_EARLIER = 300


@dataclass(frozen=True)
class Found:
    """What the documents gave: a result that quotes them, and what a model could write a better one from."""

    quoted: Result
    passages: Sequence[Passage] = ()
    earlier: str = ""


def tool(knowledge: Knowledge, model: Model) -> Tool:
    return Tool(
        name="rag",
        description="Questions about the user's own documents, notes, handbooks and uploads, and summaries of them.",
        icon="📚",
        answer=partial(answer, knowledge, model),
        parse=partial(parse, knowledge),
        prepare=wording.grammar,
        examples=examples_beside(__file__),
        showcase={"en": "How many days of annual leave do I get?", "zh": "出差住宿标准是每晚多少？"},
    )


def parse(knowledge: Knowledge, request: Request) -> Reading | None:
    """Claims a request that names a file, or that asks for the whole of the one just added."""
    if not wording.may_mean_a_file(request.text):
        return None
    try:
        documents = knowledge.documents(user=request.user)
    except Unavailable:
        return None
    if (whole := wording.whole(request.text, documents)) and (file := _meant(whole, documents, request)):
        return Reading(say("about_whole", request.language, name=file.name))
    if file := wording.question(request.text, documents).file:
        return Reading(say("about_file", request.language, name=file.name))
    return None


async def answer(knowledge: Knowledge, model: Model, request: Request) -> Result:
    try:
        found = await asyncio.to_thread(_look_up, knowledge, request)
    except (Unavailable, Busy) as error:
        return Result(tool="rag", ok=False, text=say("unavailable", request.language, cause=literal(str(error))))
    return await _written(model, request, found) if model.is_server and found.passages else found.quoted


def _look_up(knowledge: Knowledge, request: Request) -> Found:
    documents = knowledge.documents(user=request.user)
    if not documents:
        return _nothing(say("no_documents", request.language))
    if not (whole := wording.whole(request.text, documents)):
        return _search(knowledge, request, wording.question(request.text, documents))
    if file := _meant(whole, documents, request) or _only(documents):
        return _overview(knowledge, request, file)
    return _nothing(say("which_file", request.language, names=", ".join(code(d.name) for d in documents[:3])))


def _meant(whole: wording.Whole, documents: Sequence[Document], request: Request) -> Document | None:
    """A bare "this" is the newest file only while nothing else has been talked about since it came."""
    newest = next((document for document in documents if not document.in_folder and _owns(request, document)), None)
    if whole.file or not newest or not whole.vague:
        return whole.file or newest
    moved_on = request.history and request.history[-1].created > newest.added and not request.earlier("rag")
    return None if moved_on or request.now - newest.added > JUST_ADDED else newest


def _owns(request: Request, document: Document) -> bool:
    return document.shared == (request.user == LOCAL)


def _only(documents: Sequence[Document]) -> Document | None:
    return documents[0] if len(documents) == 1 else None


def _overview(knowledge: Knowledge, request: Request, file: Document) -> Found:
    passages = knowledge.overview(file, user=request.user)
    quotes = quoting.best_of_each(passages)
    text = f"{say('overview', request.language, name=code(file.name))}\n\n{quoting.as_list(quotes)}"
    return Found(_quoted(text, passages, quotes, ""), passages)


def _search(knowledge: Knowledge, request: Request, question: wording.Question) -> Found:
    earlier = _earlier(request)
    findings = knowledge.find(question.subject, earlier=earlier, within=question.file, user=request.user)
    covered = _is_covered(findings, asked_for=question.explicit or bool(earlier))
    if not (findings.passages and (covered or request.forced)):
        name = code(question.file.name) if question.file else ""
        return _nothing(say("not_in_file" if name else "not_covered", request.language, name=name))
    passages, quotes = quoting.cited(findings.passages, quoting.best_sentences(findings.passages))
    text = quoting.as_blocks(passages, quotes)
    subject = f"{earlier[:MAX_EARLIER]} {question.subject}".strip()
    if covered:
        others = [passage for passage in findings.passages if passage not in passages]
        return Found(_quoted(text, passages, quotes, subject), [*passages, *others], earlier)
    weak = _quoted(f"{say('weak', request.language)}\n\n{text}", passages, quotes, subject)
    return Found(weak.model_copy(update={"offers": "llm"}))


def _is_covered(findings: Findings, *, asked_for: bool) -> bool:
    return findings.probability >= COVERED or (asked_for and findings.mentioned >= MENTIONED)


def _earlier(request: Request) -> str:
    """What a follow-up leans on: the subject of the turn before."""
    if not (request.follows and request.history):
        return ""
    before = request.earlier("rag")
    return str((before and before.memo.get("subject")) or request.history[-1].query)


async def _written(model: Model, request: Request, found: Found) -> Result:
    try:
        reply = await write(model, request, found.passages, found.earlier)
    except (ModelError, Busy) as error:
        note = say("unwritten", request.language, cause=literal(str(error)))
        return found.quoted.model_copy(update={"text": f"{found.quoted.text}\n\n{note}"})
    # A reply that broke off is kept, and the quote finishes its job.
    text = f"{reply.text}\n\n{literal(reply.cause)}\n\n{found.quoted.text}" if reply.cause else reply.text
    more = quoting.sources(found.passages, quoting.best_of_each(found.passages))[len(found.quoted.sources) :]
    sources = found.quoted.sources + more
    return found.quoted.model_copy(update={"text": text, "sources": sources, "incomplete": reply.incomplete})


def _quoted(text: str, passages: Sequence[Passage], quotes: Sequence[quoting.Quote], subject: str) -> Result:
    value = "\n".join(quote.text for quote in quotes)
    sources = quoting.sources(passages, quotes)
    return Result(tool="rag", ok=True, text=text, value=value, sources=sources, memo={"subject": subject})


def _nothing(text: str) -> Found:
    return Found(Result(tool="rag", ok=True, text=text, offers="llm"))
