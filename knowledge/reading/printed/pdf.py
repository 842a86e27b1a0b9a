"""PDF: each page's own text, or where it has none, what OCR finds in a picture of it."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median_low
from typing import TYPE_CHECKING, Any

from knowledge.reading.printed import ocr
from knowledge.reading.printed.layout import COLUMN_GAP, UNMAPPED, Line, PrintedPage, is_marker, page_blocks
from knowledge.reading.printed.pdf_marks import STRUCK, Word, characters, holds, with_values
from knowledge.reading.sections import Block, Layout, ReadingJob, Unreadable
from knowledge.reading.tables import MergedAcross
from knowledge.reading.text import WIDE, joined

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PAGES = 2000
SPACE = 0.15
"""As a multiple of the type's size."""
PICTURED, SPARSE = 0.4, 0.12
"""A page with more than this share in pictures, and less than that in type, may be a scan with a stamp or a footer."""
MISREAD = 1.1
"""OCR may find so many times the letters that are typed on a page, though its pictures hold none."""
OUTLINES = 50
"""So many curves and no text may be letters that were turned into shapes."""


def read_pdf(data: bytes, job: ReadingJob) -> Iterator[Block | Layout]:
    import pdfplumber

    count, pages, seen = _count(data), list[PrintedPage](), set[int]()
    scans: list[PrintedPage] = []
    with pdfplumber.open(io.BytesIO(data)) as document:
        for page in document.pages:
            lines = _lines(page)
            pages.append(PrintedPage(page.page_number, page.width, page.height, lines, _may_be_scan(page, lines, seen)))
            seen.update(image["stream"].objid for image in page.images if image["stream"].objid)
            page.close()  # Its characters take far more memory than its text.
            scans = [each for each in pages if each.is_scan]
            if sum(not _has_text(scan) for scan in scans) > job.most_scanned:
                raise Unreadable("too_many_scans", limit=job.most_scanned)
            job.turned(len(pages) - len(scans), count)
    # Pages with some text of their own come last. Past the limit they keep that, and are named as not read.
    for done, scan in enumerate(sorted(scans, key=_has_text), 1):
        found = ocr.scanned(picture(data, scan.number), scan.number) if done <= job.most_scanned else None
        pages[scan.number - 1] = _fuller(scan, found)
        job.turned(count - len(scans) + done, count)
    words = [word for page in pages for line in page.lines for word in line.text.split()]
    if sum(len(word) == 1 and word.isascii() and word.isalpha() for word in words) > max(30, 0.7 * len(words)):
        raise Unreadable("scraps")
    return page_blocks(pages)


def picture(data: bytes, number: int, longest_side: int = ocr.LONGEST_SIDE) -> "Image":
    import pypdfium2

    with closing(pypdfium2.PdfDocument(data)) as document:
        document.init_forms()
        page = document[number - 1]
        drawn: Image = page.render(scale=longest_side / max(page.get_size())).to_pil().convert("RGB")
        return drawn


def _count(data: bytes) -> int:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            count = len(document)
    except pypdfium2.PdfiumError as error:
        if re.search("password|security", str(error), re.IGNORECASE):
            raise Unreadable("password") from None
        raise
    if count > MAX_PAGES:
        raise Unreadable("too_many_pages", pages=count, limit=MAX_PAGES)
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:  # A cut file may still open, with its later pages missing.
        raise Unreadable("damaged", suffix=".pdf")
    return count


def _letters(lines: list[Line]) -> str:
    return UNMAPPED.sub("\ufffd", "".join("".join(line.text.split()) for line in lines))


def _is_garbled(lines: list[Line]) -> bool:
    return (letters := _letters(lines)).count("\ufffd") > 0.2 * max(len(letters), 20)


def _has_text(page: PrintedPage) -> bool:
    return bool(page.lines) and not _is_garbled(page.lines)


def _fuller(typed: PrintedPage, found: PrintedPage | None) -> PrintedPage:
    """Typed text is exact, so it stands unless OCR has found more."""
    if found and (not _has_text(typed) or len(_letters(found.lines)) > MISREAD * len(_letters(typed.lines))):
        return found
    return replace(typed, is_scan=False, is_unread=not (found and found.lines))


def _may_be_scan(page: Any, lines: list[Line], seen: set[int]) -> bool:
    """A picture that was `seen` on an earlier page is a background."""
    area = page.width * page.height
    pictured = sum(image["width"] * image["height"] for image in page.images if image["stream"].objid not in seen)
    typed = sum((line.right - line.left) * (line.bottom - line.top) for line in lines)
    is_stamped = pictured > PICTURED * area and typed < SPARSE * area
    if not (is_stamped or _is_garbled(lines) or (not lines and (page.images or len(page.curves) > OUTLINES))):
        return False
    for image in page.images:
        ocr.check_pixels(image["srcsize"][0] * image["srcsize"][1])
    return True


def _lines(page: Any) -> list[Line]:
    """A page's lines in the order in which they were written, which keeps columns of prose apart."""
    from pdfplumber.utils.text import extract_words

    notes = page.annots
    words = extract_words(characters(page, notes), use_text_flow=True, x_tolerance_ratio=SPACE, return_chars=True)
    words = with_values(words, page, notes)
    tables = [table for table in page.find_tables() if len(table.columns) > 1]
    lines: list[Line] = []
    unread = set(tables)
    for table, run in groupby(words, key=lambda word: next((t for t in tables if holds(t.bbox, word)), None)):
        if table is None:
            lines += map(_line, _on_one_line(list(run)))
        elif table in unread:
            unread.remove(table)
            lines += _ruled_rows(table, [word for word in words if holds(table.bbox, word)])
    return _with_late_values([line for line in lines if line.is_row or line.cells])


def _ruled_rows(table: Any, words: list[Word]) -> Iterator[Line]:
    """With a merged cell's text in each place that it covers."""
    boxes = table.cells
    texts = {box: joined(_in_force(word["text"]) for word in words if holds(box, word)) for box in boxes}
    lefts, tops = (sorted({box[side] for box in boxes}) for side in (0, 1))
    for top in tops:
        row = [box for box in boxes if box[1] <= top < box[3]]
        covering = ((left, next((box for box in row if box[0] <= left < box[2]), None)) for left in lefts)
        cells = tuple(
            "" if not box else texts[box] if box[0] == left else MergedAcross(texts[box]) for left, box in covering
        )
        yield Line(cells, table.bbox[0], table.bbox[2], top, min(box[3] for box in row), size=0, is_row=True)


def _with_late_values(lines: list[Line]) -> list[Line]:
    """A flattened form draws its values after all its labels. Each goes back to the label on its left."""
    kept: list[Line] = []
    labels: list[int] = []
    for line in lines:
        is_beside = (at for at in labels if abs(kept[at].top - line.top) < line.size / 2 and kept[at].left < line.left)
        at = max(is_beside, key=lambda at: kept[at].left, default=None)
        if at is not None and len(line.text) < 60 and not line.text.endswith((":", "：", "_")):
            labels.remove(at)
            kept[at] = replace(kept[at], cells=(f"{kept[at].text.rstrip('_ ')} {line.text}",), right=line.right)
            continue
        if not line.is_row and len(line.text.rstrip("_")) < 45 and line.text.endswith((":", "：", "__")):
            labels.append(len(kept))
        kept.append(line)
    return kept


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
    cells, is_spread = [words[0]["text"]], sum(bool(WIDE.fullmatch(word["text"])) for word in words) > len(words) / 2
    for before, word in pairwise(words):
        if word["x0"] - before["x1"] > COLUMN_GAP * size and not (
            word.get("is_value") or (len(cells) == 1 and is_marker(cells[0]))
        ):
            cells.append(word["text"])
        elif is_spread:  # Chinese that is spread out to fill its line has no spaces.
            cells[-1] = joined([cells[-1], word["text"]])
        else:
            cells[-1] += " " + word["text"]
    first = words[0]
    return Line(
        tuple(map(_in_force, cells)) if any(map(_in_force, cells)) else (),
        left=first["x0"],
        right=words[-1]["x1"],
        top=median_low(word["top"] for word in words),
        bottom=median_low(word["bottom"] for word in words),
        size=size,
        bold=all("bold" in str(character["fontname"]).lower() for character in characters),
        first_word=size if WIDE.search(first["text"]) else first["x1"] - first["x0"],
    )


def _in_force(text: str) -> str:
    return " ".join(text.replace(STRUCK, "").split()) if STRUCK in text else text
