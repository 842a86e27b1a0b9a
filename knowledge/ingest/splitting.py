"""Sections into passages. A passage is a paragraph, a list or an article, under its path of headings."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from knowledge.quoting.sentences import sentences
from knowledge.reading import Section
from knowledge.reading.sections import CODE, OCR
from knowledge.reading.text import LIST_ITEM, SENTENCE_END, WIDE, joined
from knowledge.search.terms import phrases, scaled

# Lengths are in characters of English.
MAX_PASSAGE = 1450
MAX_HEADING = 200
SHORT_PASSAGE = 200
"""Paragraphs are gathered until their passage is this long."""

ARTICLE = re.compile(
    r"第[\d一二三四五六七八九十百千零〇]+条(?:之[一二三四五六七八九十])?(?!的|规定|第)"
    r"|(?:(?:Article|Section|Clause|Rule|§) ?\d+[a-z]?(?:\.\d+)*|\d{1,2}(?:\.\d{1,2})+)"
    r"(?=[.:]?\s+(?:[A-Z(\u3400-\u9fff]))"
)
"""The number with which an article or a clause begins."""
PAGES = re.compile(rf"pages? (\d+)(?:–(\d+))?(?:{re.escape(OCR)})?")


@dataclass(frozen=True, slots=True)
class Chunk:
    """A passage as it is stored."""

    body: str
    heading: str = ""
    place: str = ""
    """Its page, slide or sheet."""
    continues: bool = False
    """It goes on with a paragraph, list or article that was too long for the chunk before."""

    @property
    def text(self) -> str:
        return f"{self.heading}\n\n{self.body}" if self.heading else self.body

    @property
    def pages(self) -> tuple[int, ...]:
        ends = _pages(self)
        return tuple(range(int(ends[0]), int(ends[-1]) + 1)) if ends else ()


def split(sections: Iterable[Section]) -> list[Chunk]:
    return list(_gathered(part for unit in _units(sections) for part in _parts(unit)))


def is_item(line: str) -> bool:
    """Of a list, or of a command or a listing."""
    return line.startswith(CODE) or bool(LIST_ITEM.match(line))


def leans_back(text: str) -> bool:
    """Whether a line or a sentence makes no sense without the one before: an item, or an exception."""
    return is_item(text) or bool(phrases("exception").match(text))


def _units(sections: Iterable[Section]) -> Iterator[Chunk]:
    """The paragraphs, each with those that belong to it."""
    unit: list[Chunk] = []
    for section in sections:
        heading = section.heading[-scaled(MAX_HEADING, section.heading) :]
        for text in filter(str.strip, section.text.split("\n\n")):
            paragraph = Chunk(text.strip("\n" if LIST_ITEM.match(text) else "\n "), heading, section.place)
            if unit and _runs_over_the_page(unit[-1], paragraph):
                unit[-1] = spanning(unit[-1], paragraph, joined([unit[-1].body, paragraph.body]))
            elif unit and _belongs(unit, paragraph):
                unit.append(paragraph)
            else:
                yield from _as_one(unit)
                unit = [paragraph]
    yield from _as_one(unit)


def _runs_over_the_page(before: Chunk, paragraph: Chunk) -> bool:
    turned = _is_next_to(before, paragraph) and _pages(before)[-1:] != _pages(paragraph)[:1]
    if not turned or SENTENCE_END.search(before.body[-8:]) or LIST_ITEM.match(paragraph.body):
        return False
    is_prose = "; " not in paragraph.body or ": " not in paragraph.body  # and not a table's row
    is_open = len(before.body) > scaled(60, before.body) or not paragraph.body[0].isupper()
    return is_prose and is_open and not ARTICLE.match(paragraph.body)


def _belongs(unit: list[Chunk], paragraph: Chunk) -> bool:
    if not _is_next_to(unit[-1], paragraph) or ARTICLE.match(paragraph.body):
        return False
    in_article = ARTICLE.match(unit[0].body) and (WIDE.match(unit[0].body) or not unit[0].body[0].isdigit())
    return bool(in_article) or unit[-1].body.endswith((":", "：")) or leans_back(paragraph.body)


def _is_next_to(before: Chunk, after: Chunk) -> bool:
    """A text goes on from page to page, but not from one slide or sheet to the next."""
    return before.heading == after.heading and (before.place == after.place or bool(_pages(before) and _pages(after)))


def _pages(chunk: Chunk) -> list[str]:
    found = PAGES.fullmatch(chunk.place)
    return [number for number in found.groups() if number] if found else []


def spanning(first: Chunk, last: Chunk, body: str) -> Chunk:
    """One chunk, whose place runs from the first's page to the last's."""
    pages = _pages(first) + _pages(last)
    mark = OCR * (OCR in first.place + last.place)
    return replace(
        first, body=body, place=f"pages {pages[0]}–{pages[-1]}{mark}" if len(set(pages)) > 1 else first.place
    )


def _as_one(unit: list[Chunk]) -> Iterator[Chunk]:
    """The paragraphs as lines of one chunk, or of as few as can hold them."""
    run: list[Chunk] = []
    size, continues = 0, False
    for paragraph in unit:
        if run and size + len(paragraph.body) > _room(paragraph):
            yield replace(spanning(run[0], run[-1], "\n".join(line.body for line in run)), continues=continues)
            run, size, continues = [], 0, True
        run.append(paragraph)
        size += len(paragraph.body) + 1
    if run:
        yield replace(spanning(run[0], run[-1], "\n".join(line.body for line in run)), continues=continues)


def _parts(unit: Chunk) -> Iterator[Chunk]:
    """A paragraph that no passage could hold comes in even parts, cut between sentences."""
    text, room, start = unit.body, _room(unit), 0
    even = len(text) / math.ceil(len(text) / room)
    for (_, end), (next_start, next_end) in pairwise(sentences(text) if len(text) > room else ()):
        if end - start >= even or next_end - start > room:
            yield replace(unit, body=text[start:end], continues=unit.continues or start > 0)
            start = next_start - text.endswith(CODE, 0, next_start)
    yield replace(unit, body=text[start:], continues=unit.continues or start > 0)


def _gathered(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """A line alone, such as a caption or a table's row, says too little to be found."""
    held = None
    for chunk in chunks:
        if held and _has_room_for(held, chunk):
            held = replace(held, body=f"{held.body}\n\n{chunk.body}")
            continue
        if held:
            yield held
        held = chunk
    if held:
        yield held


def _has_room_for(held: Chunk, chunk: Chunk) -> bool:
    alike = (held.heading, held.place) == (chunk.heading, chunk.place) and not ARTICLE.match(chunk.body)
    is_short = len(held.body) < scaled(SHORT_PASSAGE, held.body)
    return alike and is_short and not chunk.continues and len(held.body) + 2 + len(chunk.body) <= _room(chunk)


def _room(chunk: Chunk) -> int:
    return scaled(MAX_PASSAGE, chunk.body) - len(chunk.heading) - 2
