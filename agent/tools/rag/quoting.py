"""Chooses the sentences that answer a question, and sets them out with their sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.records import Source, Span
from agent.text import literal
from knowledge import Passage

MAX_SENTENCES = 3
LEAST = 0.03
"""A sentence with less than this share of the best one's score adds more noise than proof."""


@dataclass(frozen=True)
class Quote:
    """A sentence of the passage with this number, counted from 1."""

    number: int
    span: Span
    text: str


def best_sentences(passages: Sequence[Passage]) -> list[Quote]:
    scored = sorted(_scored(passages), key=lambda pair: -pair[0])
    quotes: dict[str, Quote] = {}
    for score, quote in scored:
        if score >= LEAST * scored[0][0]:
            quotes.setdefault(quote.text, quote)
    return list(quotes.values())[:MAX_SENTENCES]


def best_of_each(passages: Sequence[Passage]) -> list[Quote]:
    scored = sorted(_scored(passages), key=lambda pair: pair[0])
    return sorted({quote.number: quote for _, quote in scored}.values(), key=lambda quote: quote.number)


def sources(passages: Sequence[Passage], quotes: Sequence[Quote]) -> tuple[Source, ...]:
    return tuple(
        Source(
            source=passage.source,
            place=passage.place,
            text=passage.text,
            score=passage.score,
            marks=tuple(sorted({quote.span for quote in quotes if quote.number == number})),
        )
        for number, passage in enumerate(passages, 1)
    )


def cited(passages: Sequence[Passage], quotes: Sequence[Quote]) -> tuple[list[Passage], list[Quote]]:
    """Only the passages that are quoted, numbered in the order in which they first are."""
    numbers = list(dict.fromkeys(quote.number for quote in quotes))
    renumbered = [Quote(numbers.index(quote.number) + 1, quote.span, quote.text) for quote in quotes]
    return [passages[number - 1] for number in numbers], renumbered


def as_blocks(passages: Sequence[Passage], quotes: Sequence[Quote]) -> str:
    """A block quote for each passage, with its source under it. An ellipsis stands for what is skipped."""
    blocks = []
    for number, passage in enumerate(passages, 1):
        text, reached = "", None
        for start, end in sorted(quote.span for quote in quotes if quote.number == number):
            between = "" if reached is None else passage.text[reached:start]
            text += (" … " if between.strip() else between) + passage.text[start:end]
            reached = end
        lines = "  \n> ".join(literal(line.strip()) for line in text.splitlines() if line.strip())
        blocks.append(f"> {lines}\n\n[{number}] {literal(origin(passage))}")
    return "\n\n".join(blocks)


def as_list(quotes: Sequence[Quote]) -> str:
    return "\n".join(f"- {literal(quote.text)} [{quote.number}]" for quote in quotes)


def origin(passage: Passage | Source) -> str:
    return " · ".join(filter(None, (passage.source, passage.place)))


def _scored(passages: Sequence[Passage]) -> list[tuple[float, Quote]]:
    return [
        (sentence.score, Quote(number, sentence.span, passage.text[slice(*sentence.span)]))
        for number, passage in enumerate(passages, 1)
        for sentence in passage.sentences
    ]
