"""Sets quotes out in Markdown, and numbers their sources in the order in which they are first cited."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from agent.records import Source, Span
from agent.text import Phrases, code, literal
from knowledge import Document, Passage, Quote
from knowledge.reading.sections import CODE

say = Phrases(Path(__file__).with_name("phrases.toml"))


class Citations:
    """Only what is cited gets a number, so each citation has a source and each source a citation."""

    def __init__(self) -> None:
        self._passages: dict[str, Passage] = {}
        self._marks: dict[str, set[Span]] = {}

    def cite(self, passage: Passage, marks: Sequence[Span] = ()) -> str:
        # A quote's passage may run on further than the search's did.
        if marks or passage.address not in self._passages:
            self._passages[passage.address] = passage
        self._marks.setdefault(passage.address, set()).update(marks)
        return f"[{list(self._passages).index(passage.address) + 1}]"

    @property
    def addresses(self) -> list[str]:
        return list(self._passages)

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(
            Source(
                source=p.source,
                place=p.place,
                text=p.text,
                score=p.score,
                marks=tuple(sorted(self._marks[address])),
                address=address,
                pages=p.pages,
            )
            for address, p in self._passages.items()
        )


def as_blocks(quotes: Sequence[Quote], citations: Citations) -> str:
    """A block quote for each passage, with its source under it. An ellipsis stands for what is skipped."""
    blocks = []
    for passage in dict.fromkeys(quote.passage for quote in quotes):
        own = sorted((quote for quote in quotes if quote.passage == passage), key=lambda quote: quote.spans)
        spans = sorted(span for quote in own for span in quote.spans)
        text, reached = own[0].article and f"{own[0].article} … ", None
        for start, end in spans:
            start -= passage.text.endswith(CODE, 0, start)
            between = "" if reached is None else passage.text[reached:start]
            skipped = "\n…\n" if passage.text.endswith("\n", 0, start) else " … "
            text += (skipped if between.strip() else between) + passage.text[start:end]
            reached = end
        blocks.append(f"{block(text)}\n\n{citations.cite(passage, spans)} {literal(origin(passage))}")
    return "\n\n".join(blocks)


def whole(passage: Passage, citations: Citations) -> str:
    return f"{block(passage.body)}\n\n{citations.cite(passage)} {literal(origin(passage))}"


def as_list(quotes: Sequence[Quote], citations: Citations) -> str:
    return "\n".join(f"- {literal(quote.text)} {citations.cite(quote.passage, quote.spans)}" for quote in quotes)


def block(text: str) -> str:
    """The text as a block quote, in which commands are code and nothing else is markup."""
    parts = []
    for is_code, lines in groupby(text.split("\n"), key=lambda line: line.startswith(CODE)):
        part = "\n".join(line.removeprefix(CODE) if is_code else literal(line.strip()) for line in lines)
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", part)), default=0))
        parts.append(f"{fence}\n{part}\n{fence}" if is_code else re.sub(r"(?<!\n)\n(?!\n)", "  \n", part.strip()))
    return "\n".join(f"> {line}" if line else ">" for line in "\n".join(filter(None, parts)).split("\n"))


def origin(passage: Passage | Source) -> str:
    return " · ".join(filter(None, (passage.source, passage.place)))


def names(documents: Sequence[Document]) -> str:
    return ", ".join(code(document.name) for document in documents)
