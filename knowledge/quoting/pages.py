"""Where a quote stands on its page."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

from knowledge.reading.glyphs import as_seen
from knowledge.reading.sections import Box, Layout

Lines = Sequence[tuple[str, Box]]
OVERLAP = 12
"""So many letters in common at the end of a page are no accident."""


@dataclass(frozen=True)
class MarkedPage:
    number: int
    jpeg: bytes
    marks: list[Box]


def packed(layouts: Sequence[Layout]) -> bytes:
    turned = {layout.page: layout.turns for layout in layouts if layout.turns}
    return json.dumps(
        {"turns": turned, **{str(each.page): each.lines for each in layouts}}, ensure_ascii=False
    ).encode()


def turns(layouts: bytes, page: int) -> float:
    return float(json.loads(layouts).get("turns", {}).get(str(page), 0))


def marks(layouts: bytes, page: int, quoted: Sequence[str]) -> list[Box]:
    """The boxes of the lines that hold some of the quoted words."""
    lines: Lines = json.loads(layouts).get(str(page), [])
    found = {number for text in quoted for part in text.splitlines() for number in _lines_of(part, lines)}
    return [lines[number][1] for number in sorted(found)]


def _lines_of(quote: str, lines: Lines) -> Iterator[int]:
    texts, wanted = [_letters(text) for text, _ in lines], _letters(quote)
    page, ends = "".join(texts), list(accumulate(map(len, texts)))
    start, _, size = SequenceMatcher(None, page, wanted, autojunk=False).find_longest_match()
    # A table's row is quoted with its columns' names, which do not stand in its line.
    cells = "".join(_letters(cell.partition(": ")[2] or cell) for cell in quote.split("; "))
    if size < len(wanted) and cells in texts:
        yield texts.index(cells)
    elif size and size >= min(len(wanted), OVERLAP):
        yield from (at for at, end in enumerate(ends) if start < end and end - len(texts[at]) < start + size)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", as_seen(text)).casefold()
