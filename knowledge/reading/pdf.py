"""PDF. A page holds only placed characters, so paragraphs, headings and tables are read from its geometry."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median_low
from typing import Any

from knowledge.reading.sections import Block, Unreadable
from knowledge.reading.tables import rows
from knowledge.reading.text import LIST_ITEM, SENTENCE_END, WIDE, joined

Word = dict[str, Any]
UNMAPPED = re.compile(r"\(cid:\d+\)|[\ufffd\ue000-\uf8ff\x00-\x08]")
BROKEN_WORD = re.compile(r"\b([A-Za-z]+)-\n([a-z]+)")
PAGE_NUMBER = re.compile(r"[-– ]*(?:page |第 ?)?\d{1,3}(?: ?(?:of|/) ?\d+| ?页)?[-– ]*", re.IGNORECASE)
# Distances, as multiples of the type's size.
SPACE, COLUMN_GAP = 0.15, 1.2


@dataclass(frozen=True)
class Line:
    cells: tuple[str, ...]
    """Its text, split where a gap is wide enough to part columns."""
    left: float
    right: float
    top: float
    size: float
    bold: bool = False
    first_word: float = 0
    """The room that its start would have needed on the line above."""
    is_row: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def read_pdf(data: bytes) -> Iterator[Block]:
    pages = _without_running_lines(_pages(data))
    lines = [line for page in pages for line in page]
    whole = "\n".join(line.text for line in lines)
    _check_text(whole)
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = sizes.most_common(1)[0][0]
    words = set(re.findall("[a-z]+", BROKEN_WORD.sub(" ", whole).lower()))
    for number, page in enumerate(pages, start=1):
        yield from _blocks(page, f"page {number}", body_size, words)


def _pages(data: bytes) -> list[list[Line]]:
    import pdfplumber
    from pdfminer.pdfdocument import PDFEncryptionError
    from pdfplumber.utils.exceptions import PdfminerException

    try:
        with pdfplumber.open(io.BytesIO(data)) as document:
            pages = [_lines(page) for page in document.pages]
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise Unreadable("password") from None
        raise
    # A cut file may still open, with its later pages missing.
    if not pages or b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise Unreadable("damaged", suffix=".pdf")
    return pages


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """A header or footer that most pages repeat is kept on the first of them alone."""
    edges = [{line for line in (*page[:1], *page[-1:]) if len(line.cells) == 1} for page in pages]
    counts = Counter(line for edge in edges for line in edge)
    running = [line for line, count in counts.items() if count > max(2, len(pages) / 2)]
    for line in running:
        for page in [page for page in pages if line in page][1:]:
            page.remove(line)
    return pages


def _check_text(text: str) -> None:
    marked = UNMAPPED.sub("\ufffd", text)
    if len(re.findall(r"[^\W\d_]|\ufffd", marked)) < 2:
        raise Unreadable("scanned")
    letters = [word for word in marked.split() if word.isascii() and word.isalpha()]
    spelled_out = len(letters) > 30 and sum(len(word) == 1 for word in letters) > 0.7 * len(marked.split())
    if spelled_out or marked.count("\ufffd") > 0.2 * len("".join(marked.split())):
        raise Unreadable("scraps")


def _lines(page: Any) -> list[Line]:
    """A page's lines in the order in which they were written, which keeps columns of prose apart."""
    words = page.extract_words(use_text_flow=True, x_tolerance_ratio=SPACE, return_chars=True)
    tables = [table for table in page.find_tables() if len(table.rows) > 1 and len(table.columns) > 1]
    lines: list[Line] = []
    unread = set(tables)
    for table, run in groupby(words, key=lambda word: next((t for t in tables if _holds(t.bbox, word)), None)):
        if table is None:
            lines += map(_line, _on_one_line(list(run)))
        elif table in unread:
            unread.remove(table)
            lines += _ruled_rows(table)
    page.close()  # Its characters take far more memory than its text.
    if len(lines) > 1 and PAGE_NUMBER.fullmatch(lines[-1].text) and lines[-1].top > 0.88 * page.height:
        lines.pop()
    return lines


def _holds(box: tuple[float, ...], word: Word) -> bool:
    left, top, right, bottom = box
    return bool(left <= (word["x0"] + word["x1"]) / 2 <= right and top <= (word["top"] + word["bottom"]) / 2 <= bottom)


def _ruled_rows(table: Any) -> Iterator[Line]:
    left, top, right, _ = table.bbox
    for row in table.extract(x_tolerance_ratio=SPACE):
        yield Line(tuple(cell or "" for cell in row), left, right, top, size=0, is_row=True)


def _on_one_line(words: list[Word]) -> list[list[Word]]:
    lines = [[words[0]]]
    for before, word in pairwise(words):
        if word["top"] < before["bottom"] - 2 and before["top"] < word["bottom"] - 2 and word["x0"] > before["x0"]:
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _line(words: list[Word]) -> Line:
    characters = [character for word in words for character in word["chars"]]
    size = round(median_low(character["size"] for character in characters), 1)
    cells = [words[0]["text"]]
    for before, word in pairwise(words):
        if word["x0"] - before["x1"] > COLUMN_GAP * size and not _is_bullet(cells):
            cells.append(word["text"])
        else:
            cells[-1] += " " + word["text"]
    first = words[0]
    return Line(
        tuple(cells),
        left=first["x0"],
        right=words[-1]["x1"],
        top=median_low(word["top"] for word in words),
        size=size,
        bold=all("bold" in str(character["fontname"]).lower() for character in characters),
        first_word=size if WIDE.search(first["text"]) else first["x1"] - first["x0"],
    )


def _is_bullet(cells: list[str]) -> bool:
    return len(cells) == 1 and not LIST_ITEM.sub("", UNMAPPED.sub("•", cells[0]) + " ", count=1).strip()


def _blocks(page: list[Line], place: str, body_size: float, words: set[str]) -> Iterator[Block]:
    for (is_row, _), group in groupby(_aligned(page), key=lambda line: (line.is_row, line.is_row and len(line.cells))):
        if is_row:
            yield from rows((line.cells for line in group), place)
            continue
        for paragraph in _paragraphs(list(group)):
            text = _mended("\n".join(line.text for line in paragraph), words)
            yield Block(text, _level(text, paragraph[0], body_size), place)


def _aligned(page: list[Line]) -> Iterator[Line]:
    """The lines, marked as rows where several in a run have as many columns: a table without rules."""
    for columns, group in groupby(page, key=lambda line: len(line.cells)):
        run = list(group)
        is_table = columns > 1 and len(run) > 1 and not run[0].cells[0].endswith((":", "："))
        yield from (replace(line, is_row=True) if is_table else line for line in run)


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    steps = sorted(below.top - line.top for line, below in pairwise(lines) if below.top - line.top > line.size / 2)
    leading = steps[len(steps) // 4] if steps else 0
    paragraphs = [[lines[0]]]
    for line, below in pairwise(lines):
        margin = max(other.right for other in lines if abs(other.left - line.left) <= 4 * line.size)
        if _continues(line, below, margin, leading):
            paragraphs[-1].append(below)
        else:
            paragraphs.append([below])
    return paragraphs


def _continues(line: Line, below: Line, margin: float, leading: float) -> bool:
    if abs(line.size - below.size) > 0.6 or LIST_ITEM.match(below.text) or len(below.cells) > 1:
        return False
    step = below.top - line.top
    ends = bool(SENTENCE_END.search(line.text))
    if below.text[0].islower() and not ends:
        return step < 3 * line.size  # It may also go on at the top of the next column.
    is_close = 0 < step <= min(1.25 * leading, 2.6 * line.size)
    is_full = line.right + below.first_word + (1 if ends else 4) * line.size >= margin > line.left + 12 * line.size
    is_indented = ends and below.left > line.left + line.size
    return is_close and is_full and line.bold == below.bold and not is_indented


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
    if line.size >= 1.15 * body_size:
        return 1 if line.size >= 1.5 * body_size else 2
    return 3 if line.bold and line.size >= body_size else 0
