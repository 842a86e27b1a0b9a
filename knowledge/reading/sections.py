"""What every reader gives, and how that is gathered under its headings."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from knowledge.common.phrases import refusal
from knowledge.reading.glyphs import as_seen

BULLET = "•"
UNTICKED, TICKED = "☐", "☒"
OCR = " (OCR)"
"""Ends the place of text that was read from a picture."""
MAX_SCANNED = 500
INDENT, COUNTED = "  ", re.compile(r"\d+[.)] ")
"""An inner list's "2." is indented, since nothing else tells it from the outer one's."""
CODE = "\t"
"""Begins each line of a command or a listing."""


class Unreadable(ValueError):
    """Why a file is refused, in words that follow its name: a key of refusals.toml, and its values."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(refusal(key, **values))


@dataclass(frozen=True)
class Section:
    """The paragraphs under one heading, on one page, slide or sheet."""

    text: str
    """Plain prose, with a blank line between paragraphs."""
    heading: str = ""
    """With the headings above it: "Travel › Hotels"."""
    place: str = ""
    """Such as "page 3", "slide 2" or "sheet Costs"."""


@dataclass(frozen=True)
class Block:
    """A paragraph or, with a level of 1 or more, a heading. An empty heading ends the one before it."""

    text: str
    level: int = 0
    place: str = ""
    is_code: bool = False
    indent: int = 0
    """How many numbered items it lies in."""

    @property
    def written(self) -> str:
        if not self.is_code:
            return INDENT * self.indent * bool(COUNTED.match(self.text)) + self.text.strip()
        return "\n".join(CODE + line.rstrip() for line in textwrap.dedent(self.text).strip("\n").rstrip().split("\n"))


Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a page's width and height."""


@dataclass(frozen=True)
class Layout:
    """Where a page's lines and cells stand, so that a quote can be marked on it. With none it could not be read."""

    page: int
    lines: tuple[tuple[str, Box], ...]
    turns: float = 0
    """The quarter turns to the left that make the page upright and level, as it is for these boxes."""


def unheard(done: int, pages: int) -> None:
    """Stands in where nobody follows the progress."""


@dataclass(frozen=True)
class ReadingJob:
    """What a reader of pages is told."""

    most_scanned: int = MAX_SCANNED
    turned: Callable[[int, int], None] = field(default_factory=lambda: unheard)


def labelled(label: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """A list's item or a term's definition: the blocks, with the marker or the term before the first."""
    is_counted = bool(COUNTED.match(f"{label} "))
    for block in blocks:
        if label and block.text.strip() and not block.level:
            yield from (
                [Block(label), block] if block.is_code else [replace(block, text=f"{label} {block.text.strip()}")]
            )
            label = ""
        else:
            yield replace(block, indent=block.indent + 1) if is_counted else block
    if any(map(str.isalpha, label)):
        yield Block(label)


def sections(blocks: Iterable[Block]) -> list[Section]:
    runs = groupby(_paragraphs(blocks), key=lambda paragraph: (paragraph.heading, paragraph.place))
    return [Section("\n\n".join(paragraph.text for paragraph in run), *key) for key, run in runs]


def _paragraphs(blocks: Iterable[Block]) -> Iterator[Section]:
    above: list[Block] = []
    kept = [block for block in blocks if block.level or block.text.strip()]
    for block, following in pairwise([*kept, Block("", level=1)]):
        if block.level:
            above = [*(heading for heading in above if heading.level < block.level), block]
        # A heading with nothing under it, such as a title slide's, would be lost unless it counted as text.
        bare = 0 < following.level <= block.level
        if block.text.strip() and (bare or not block.level):
            heading = " › ".join(" ".join(heading.text.split()) for heading in above if heading.text.strip())
            yield Section(as_seen(block.written), as_seen(heading), block.place)
