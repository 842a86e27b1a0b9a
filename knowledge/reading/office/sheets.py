"""XLSX. Its cells are read as they are stored, so that the cost follows the content and not the sheet's extent."""

import io
import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any
from zipfile import ZipFile

from lxml import etree

from knowledge.reading.grids import sheet_tables
from knowledge.reading.office.archive import attribute, is_on, of_kind, part, related, tag
from knowledge.reading.office.number_formats import UNCALCULATED, shown
from knowledge.reading.sections import Block, Unreadable
from knowledge.reading.tables import MAX_SPAN, MergedAcross, MergedDown, Table

MAX_CELLS = 30_000_000
"""Rows times the columns that hold anything."""
MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])')

Cells = dict[int, dict[int, str]]
"""By row and column."""


def read_xlsx(data: bytes) -> Iterator[Block | Table]:
    with ZipFile(io.BytesIO(data)) as archive:
        [main] = of_kind(archive, "", "officeDocument")
        book, reader = part(archive, main), SheetReader(archive, main)
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            kind, name = related(archive, main)[attribute(sheet, "id") or ""]
            if kind == "worksheet" and sheet.get("state", "visible") == "visible":
                yield from reader.read(name, f"sheet {sheet.get('name')}")


class SheetReader:
    def __init__(self, archive: ZipFile, main: str) -> None:
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        self._archive = archive
        self._strings = [_text(s) for name in of_kind(archive, main, "sharedStrings") for s in part(archive, name)]
        styles = part(archive, next(iter(of_kind(archive, main, "styles")), ""))
        own = {int(each.get("numFmtId")): each.get("formatCode") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
        # The ids from 27 to 58 that the list lacks are East Asian dates.
        formats = dict.fromkeys(range(27, 59), "yyyy-mm-dd") | BUILTIN_FORMATS | own
        struck = {at for at, font in enumerate(styles.iterfind("{*}fonts/*")) if is_on(font.find("{*}strike"))}
        self._formats: dict[str | None, str | None] = {
            str(at): None if int(xf.get("fontId", 0)) in struck else formats.get(int(xf.get("numFmtId", 0)), "")
            for at, xf in enumerate(styles.iterfind("{*}cellXfs/*"))
        }
        """By a cell's style; None where it is struck out."""
        book = part(archive, main)
        is_mac = attribute(book.find("{*}workbookPr"), "date1904") in ("1", "true")
        self._awaits_calculation = attribute(book.find("{*}calcPr"), "fullCalcOnLoad") in ("1", "true")
        self._formulas: dict[tuple[int, int], str | None] = {}
        """The stored result of each formula on the sheet at hand, by its row and column."""
        self._epoch = datetime(1904, 1, 1) if is_mac else datetime(1899, 12, 30)

    def read(self, name: str, place: str) -> Iterator[Block | Table]:
        cells: Cells = {}
        notes, top, self._formulas = [], 0, {}
        with self._archive.open(name) as source:
            wanted = ("{*}row", "{*}mergeCell", "{*}oddHeader", "{*}oddFooter")
            for _, element in etree.iterparse(source, tag=wanted, resolve_entities=False):
                if (kind := tag(element)) == "row":
                    top = int(element.get("r", top + 1))
                    if row := self._row(element, top):
                        cells[top] = row
                    element.clear()
                elif kind == "mergeCell":
                    _merge(cells, element.get("ref"))
                else:
                    notes.append(MARGIN_CODE.sub(" ", element.text or "").replace("&&", "&").strip())
        # A program that writes formulas without working them out stores 0 for each, and asks for a calculation.
        if self._awaits_calculation and set(self._formulas.values()) <= {"0", None}:
            for top, column in self._formulas:
                cells.setdefault(top, {})[column] = UNCALCULATED
        yield from sheet_tables(_grid(cells), place)
        for drawing in of_kind(self._archive, name, "drawing"):
            notes += map(_text, part(self._archive, drawing).iterfind(".//{*}txBody/{*}p"))
        yield from (
            Block(note, place=place) for note in notes if len(note.split()) > 2 or not re.match("(?i)page", note)
        )

    def _row(self, element: Any, top: int) -> dict[int, str]:
        row, column = {}, 0
        for cell in element:
            column = _column(address.rstrip("0123456789")) if (address := cell.get("r")) else column + 1
            if len(cell) and (format := self._formats.get(cell.get("s"), "")) is not None:
                kind, last = cell.get("t", "n"), cell[-1]
                text = _text(last) if kind == "inlineStr" else last.text if last.tag[-1] == "v" else None
                if cell[0].tag.endswith("}f"):
                    self._formulas[top, column] = text
                if not text and kind == "n" and (top, column) in self._formulas:
                    text = UNCALCULATED
                elif text and kind == "n":
                    text = shown(float(text), format, self._epoch)
                elif text and kind in ("s", "b"):
                    text = (self._strings if kind == "s" else ("FALSE", "TRUE"))[int(text)]
                if text:
                    row[column] = text
        return row


def _text(element: Any) -> str:
    """Without the runs that are struck out."""
    if len(element) == 1 and element[0].tag.endswith("}t"):
        return str(element[0].text or "")
    runs = (run for run in element.iterfind("{*}r") if not is_on(run.find("{*}rPr/{*}strike")))
    return (element.findtext("{*}t") or "") + "".join(run.findtext("{*}t") or "" for run in runs)


@cache
def _column(letters: str) -> int:
    return _column(letters[:-1]) * 26 + ord(letters[-1]) - ord("A") + 1 if letters else 0


def _merge(cells: Cells, address: str) -> None:
    corners = [(_column(letters), int(row)) for letters, row in re.findall(r"([A-Z]+)(\d+)", address)]
    (left, top), (right, bottom) = corners[0], corners[-1]
    if text := cells.get(top, {}).get(left):
        covered = dict.fromkeys(range(left, min(right + 1, left + MAX_SPAN)), MergedAcross(text))
        for row in range(top, bottom + 1) if bottom - top < len(cells) else ():
            if row in cells:
                cells[row] |= covered | {left: text if row == top else MergedDown(text)}


def _grid(cells: Cells) -> Iterator[list[str]]:
    """With one empty row or column for each gap."""
    filled = set().union(*cells.values())
    columns = sorted(filled | {column + 1 for column in filled})[:-1]
    if len(cells) * len(filled) > MAX_CELLS:
        raise Unreadable("too_many_cells", limit=MAX_CELLS)
    for top in sorted(cells):
        row = cells.pop(top)
        yield [row.get(column, "") for column in columns]
        if top + 1 not in cells:
            yield []
