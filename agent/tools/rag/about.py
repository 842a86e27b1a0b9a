"""Answers about the documents themselves: which there are, where an answer came from, and its whole section."""

from itertools import groupby

from agent.contract import Request
from agent.models.history import shortened
from agent.records import Result
from agent.text import code, literal
from agent.tools.rag import memory
from agent.tools.rag.wording import Citations, origin, say, whole
from knowledge import Knowledge

MAX_LISTED = 50
MAX_HELD, HELD_TOKENS = 30, 500


def applies(kind: str, request: Request) -> bool:
    before = request.earlier("rag")
    return kind == "listing" or bool(before and before.sources)


def answer(kind: str, knowledge: Knowledge, request: Request) -> Result:
    return {"listing": _listing, "provenance": _provenance, "section": _section}[kind](knowledge, request)


def holdings(knowledge: Knowledge, request: Request) -> str:
    """Each document's name and outermost headings, for a routing model. Files of only tables are the table tool's."""
    tables = knowledge.tables(request.documents, user=request.user)
    with_prose = {table.name for table in tables if any(column.is_prose for column in table.columns)}
    searched = knowledge.searched(request.documents, user=request.user)
    documents = [each for each in searched if not each.has_tables or each.name in with_prose]
    outlines = knowledge.outlines(sorted(documents[:MAX_HELD], key=lambda each: each.name), user=request.user)
    lines = [f"{each.name}: {'; '.join(outline.headings) or outline.title}" for each, outline in outlines.items()]
    more = [f"and {len(documents) - MAX_HELD} more"] * (len(documents) > MAX_HELD)
    return "\n".join([*(shortened(line, HELD_TOKENS // len(lines)) for line in lines), *more])


def _listing(knowledge: Knowledge, request: Request) -> Result:
    language, documents = request.language, knowledge.searched(request.documents, user=request.user)
    if not documents:
        return Result(text=say("no_documents", language))
    kind = "listing_pinned" if request.documents else "listing_samples" if documents[0].sample else "listing"
    parts = [say(kind, language, count=len(documents))]
    listed = sorted(documents[:MAX_LISTED], key=lambda document: (document.collection or "", document.name.casefold()))
    for collection, members in groupby(listed, key=lambda document: document.collection):
        parts += [f"**{literal(collection)}**"] if collection else []
        parts.append("\n".join(f"- {code(document.name)}" for document in members))
    if len(documents) > MAX_LISTED:
        parts.append(say("listing_more", language, count=len(documents) - MAX_LISTED))
    return Result(text="\n\n".join(parts))


def _provenance(_: Knowledge, request: Request) -> Result:
    before = request.earlier("rag")
    assert before
    sources = tuple(source for source in before.sources if source.marks) or before.sources
    lines = [f"- {literal(origin(source))} [{number}]" for number, source in enumerate(sources, 1)]
    text = "\n".join([say("provenance", request.language), "", *lines])
    return Result(text=text, sources=sources, values=before.values, memo=before.memo)


def _section(knowledge: Knowledge, request: Request) -> Result:
    memo, citations = memory.last(request), Citations()
    found = knowledge.section(memo.addresses[0], user=request.user) if memo.addresses else None
    if not found:
        return Result(text=say("section_gone", request.language))
    passage, is_whole = found
    text = whole(passage, citations) + ("" if is_whole else f"\n\n{say('section_cut', request.language)}")
    return Result(text=text, value=passage.text, sources=citations.sources, memo=memo.model_dump(mode="json"))
