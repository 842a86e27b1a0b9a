"""What a reader should know before trusting a quote, or the lack of one."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from agent.contract import Request
from agent.text import code, literal
from agent.tools.rag.wording import say
from knowledge import Document, Findings, Knowledge
from knowledge.quoting.sentences import sentences
from knowledge.reading.sections import OCR

MOST_PAGES = 12


def on_quotes(
    knowledge: Knowledge, request: Request, findings: Findings, documents: Sequence[Document]
) -> Iterator[str]:
    language, quoted = request.language, {quote.passage.source for quote in findings.quotes}
    if any(quote.passage.place.endswith(OCR) for quote in findings.quotes):
        yield say("from_a_picture", language)
    yield from (say("outdated", language, name=code(d.name)) for d in documents if d.outdated and d.name in quoted)
    if not findings.quotes:
        return
    first = findings.quotes[0]
    rivals = {p.source: p for p in reversed(findings.passages) if p.source != first.passage.source}
    own = next((document for document in documents if document.name == first.passage.source), None)
    said = first.passage.text[slice(*first.spans[0])]
    among = [document for document in documents if document.name in rivals and said not in rivals[document.name].text]
    for other in knowledge.copies(own, among, user=request.user) if own and among else ():
        text = rivals[other.name].text
        its = max((text[a:b] for a, b in sentences(text)), key=lambda each: SequenceMatcher(None, each, said).ratio())
        key = "newer_copy" if own and other.added > own.added else "older_copy"
        yield say(key, language, name=code(other.name), quoted=code(first.passage.source), words=literal(its))


def on_no_answer(request: Request, documents: Sequence[Document]) -> Iterator[str]:
    for document in [document for document in documents if document.unread][:3]:
        pages = ", ".join(map(str, document.unread[:MOST_PAGES])) + "…" * (len(document.unread) > MOST_PAGES)
        yield say("unread_pages", request.language, name=code(document.name), pages=pages)
