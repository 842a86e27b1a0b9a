"""A page holds only placed text, so its paragraphs, headings and tables are read from its geometry."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from knowledge.reading.glyphs import as_seen
from knowledge.reading.sections import OCR, Block, Box, Layout
from knowledge.reading.tables import Table, is_label, tables
from knowledge.reading.text import LIST_ITEM, SENTENCE_END, WIDE, joined

UNMAPPED = re.compile(r"\(cid:\d+\)|[\ufffd\ue000-\uf8ff\x00-\x08]")
BROKEN_WORD = re.compile(r"\b([A-Za-z]+)-\n([a-z]+)")
PAGE_NUMBER = re.compile(
    r"[-–—－·|\s]*(?:共\s*\d+\s*页\W*)?(?:page |p\. ?|第\s*)?(\d{1,4})(?:\s*页)?"
    r"(?:[\s,，/(（]*(?:of|/|共)\s*\d+(?:\s*页[)）]?)?)?[-–—－·|\s]*",
    re.IGNORECASE,
)
MARGINS = 0.1, 0.85
"""Running lines stand above the one and below the other, in shares of a page's height."""
CLAUSE = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?(?= [A-Z(\u3400-\u9fff]|$)")
COLUMN_GAP = 1.2
"""As a multiple of the type's size."""
LARGE = 1.15
"""Type so many times the body's size is a heading's."""


@dataclass(frozen=True, slots=True)
class Line:
    cells: tuple[str, ...]
    """Its text, split where a gap is wide enough to part columns."""
    left: float
    right: float
    top: float
    bottom: float
    size: float
    bold: bool = False
    first_word: float = 0
    """The room that its start would have needed on the line above."""
    is_row: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.cells)


@dataclass
class PrintedPage:
    number: int
    width: float
    height: float
    lines: list[Line]
    is_scan: bool = False
    turns: float = 0
    is_unread: bool = False
    """It has typed lines, and pictures that were not read."""

    @property
    def place(self) -> str:
        return f"page {self.number}{OCR * self.is_scan}"

    def box(self, line: Line) -> Box:
        shares = (line.left / self.width, line.top / self.height, line.right / self.width, line.bottom / self.height)
        left, top, right, bottom = (round(share, 4) for share in shares)
        return left, top, right, bottom


def is_marker(text: str) -> bool:
    """A bullet, a tick box or a number, which stays with its item however wide the gap."""
    return bool(CLAUSE.fullmatch(text)) or not LIST_ITEM.sub("", UNMAPPED.sub("•", text) + " ", count=1).strip()


def page_blocks(pages: Sequence[PrintedPage]) -> Iterator[Block | Layout]:
    for page in pages:
        if page.lines or page.is_scan:
            lines = () if page.is_unread else tuple((line.text, page.box(line)) for line in page.lines)
            yield Layout(page.number, lines, page.turns)
    _drop_running_lines(pages)
    typed_size = _usual_size([line for page in pages if not page.is_scan for line in page.lines])
    words = {word for page in pages for word in _whole_words(page)}
    open_table: Table | None = None
    for page in pages:
        body_size = _usual_size(page.lines) if page.is_scan else typed_size
        runs = groupby(_aligned(page.lines, open_table), key=lambda line: line.is_row and len(line.cells))
        for number, (columns, run) in enumerate(runs):
            before, open_table = open_table if number == 0 else None, None
            if columns:
                for open_table in _tables([list(line.cells) for line in run], page.place, before):
                    yield from open_table.blocks()
                continue
            for paragraph in _paragraphs(list(run), body_size):
                text = _mended("\n".join(line.text for line in paragraph), words)
                yield Block(text, _level(text, paragraph[0], body_size), page.place)


def _whole_words(page: PrintedPage) -> list[str]:
    return re.findall("[a-z]+", BROKEN_WORD.sub(" ", "\n".join(line.text for line in page.lines)).lower())


def _usual_size(lines: Sequence[Line]) -> float:
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text) * bool(line.size)
    return max(sizes, key=sizes.__getitem__, default=0)


def _drop_running_lines(pages: Sequence[PrintedPage]) -> None:
    """Page numbers go. A header or footer that most pages repeat is kept once, at the start, without its number."""
    edges = [(page, line, _readings(line, page)) for page in pages for line in _edges(page)]
    counts = Counter(reading for _, reading in {(page.number, each) for page, _, own in edges for each in own})
    kept: dict[str, Line] = {}
    for page, line, readings in edges:
        reading = max(readings, key=counts.__getitem__)
        if len(page.lines) > 1 and PAGE_NUMBER.fullmatch(as_seen(line.text)):
            page.lines.remove(line)
        elif counts[reading] > max(1, len(pages) / 2):
            page.lines.remove(line)
            kept.setdefault(reading[0], replace(line, cells=(reading[0],)))
    pages[0].lines[:0] = [line for text, line in kept.items() if text]


def _edges(page: PrintedPage) -> Iterator[Line]:
    """The two highest lines and the two lowest, whenever they were written, if they are in a margin and in no table."""
    lines = sorted(page.lines, key=lambda line: line.top)
    ends = (lines[:2], lines[-2:])
    in_tables = [line for end in ends if len(end) == 2 and len(end[0].cells) == len(end[1].cells) > 1 for line in end]
    for line in dict.fromkeys((*ends[0], *ends[1])):
        if not (line.is_row or line in in_tables or MARGINS[0] < line.top / page.height < MARGINS[1]):
            yield line


def _readings(line: Line, page: PrintedPage) -> list[tuple[str, int | None]]:
    """Its text, and its text without each number that may be the page's, with how far that is from the page's place."""
    text = as_seen(line.text)
    is_paged = line.top > page.height / 2 or re.search(r"(?i)page|页|[|·]", text) or len(line.cells) > 1
    readings: list[tuple[str, int | None]] = [(text, None)]
    for found in PAGE_NUMBER.finditer(text) if is_paged else ():  # A heading such as "Step 2" on page 2 stays.
        ahead = int(found[1]) - page.number
        if ahead <= 0 or found[0].strip(" -") != found[1]:  # and so does "Invoice 1041" before "Invoice 1042"
            readings.append((joined([text[: found.start()], text[found.end() :]]), ahead))
    return readings


def _tables(grid: list[list[str]], place: str, before: Table | None) -> Iterator[Table]:
    """One that opens a page, with the columns of the one that closed the last, goes on under its header."""
    own = list(tables(grid, place))
    if not (before and before.header and len(before.header) == len(grid[0])):
        return iter(own)
    is_new = own[0].header and (own[0].header == before.header or sum(map(is_label, own[0].header)) > len(grid[0]) / 2)
    return iter(own if is_new else [Table([], before.header, grid, place)])


def _aligned(lines: list[Line], open_table: Table | None) -> Iterator[Line]:
    """The lines, marked as rows where several in a run have as many columns: a table without rules."""
    for number, (columns, group) in enumerate(groupby(lines, key=lambda line: len(line.cells))):
        run = list(group)
        goes_on = number == 0 and open_table and len(open_table.header) == columns
        is_table = columns > 1 and (len(run) > 1 or goes_on) and not run[0].cells[0].endswith((":", "："))
        yield from (replace(line, is_row=True) if is_table else line for line in run)


def _paragraphs(lines: list[Line], body_size: float) -> list[list[Line]]:
    steps = sorted(below.top - line.top for line, below in pairwise(lines) if below.top - line.top > line.size / 2)
    leading = steps[len(steps) // 4] if steps else 0
    paragraphs = [[lines[0]]]
    for line, below in pairwise(lines):
        margin = max(other.right for other in lines if abs(other.left - line.left) <= 4 * line.size)
        if _continues(line, below, margin, leading) or _is_wrapped_heading(line, below, body_size):
            paragraphs[-1].append(below)
        else:
            paragraphs.append([below])
    return paragraphs


def _continues(line: Line, below: Line, margin: float, leading: float) -> bool:
    if (
        abs(line.size - below.size) > 0.6
        or LIST_ITEM.match(below.text)
        or CLAUSE.match(below.text)
        or len(below.cells) > 1
    ):
        return False
    step = below.top - line.top
    ends = bool(SENTENCE_END.search(line.text))
    if below.text[0].islower() and not ends:
        return step < 3 * line.size  # It may also go on at the top of the next column.
    # Chinese has no small letters to show that a sentence goes on, and is often set with more room between lines.
    runs_on = not ends and bool(WIDE.match(line.text[-1]) or WIDE.match(below.text))
    is_close = 0 < step <= min(1.25 * leading, (4 if runs_on else 2.6) * line.size) or (runs_on and step < 0)
    is_full = line.right + below.first_word + (1 if ends else 4) * line.size >= margin > line.left + 12 * line.size
    is_indented = ends and below.left > line.left + line.size
    return is_close and is_full and line.bold == below.bold and not is_indented


def _is_wrapped_heading(line: Line, below: Line, body_size: float) -> bool:
    """Large type seldom fills its line, and may be centred."""
    is_alike = line.size == below.size >= LARGE * body_size and len(below.cells) == 1
    return is_alike and 0 < below.top - line.top < 1.35 * line.size and not below.text[0].isdigit()


def _mended(text: str, words: set[str]) -> str:
    """Lines as one. A hyphen at a line's end stays if the document has its sides as words, but not the whole."""

    def mend(broken: re.Match[str]) -> str:
        head, tail = broken[1].lower(), broken[2]
        is_compound = head + tail not in words and any(len(side) > 3 and side in words for side in (head, tail))
        return broken[1] + ("-" if is_compound else "") + tail

    return joined(UNMAPPED.sub("", BROKEN_WORD.sub(mend, text)).split("\n"))


def _level(text: str, line: Line, body_size: float) -> int:
    if len(text) > 120 or text.endswith((".", "。", ",", "，")) or not re.search(r"[^\W\d_]{2}", text):
        return 0
    if line.size >= LARGE * body_size:
        return 1 if line.size >= 1.5 * body_size else 2
    return 3 if line.bold and line.size >= body_size else 0
