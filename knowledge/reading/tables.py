"""Tables, as one paragraph a row; and the formats that hold nothing else, CSV and XLSX."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice, zip_longest
from typing import Any

from knowledge.reading.sections import Block, Unreadable
from knowledge.reading.text import decoded, joined

# Where two split equally well the first wins, since commas also stand in numbers and sentences.
DELIMITERS = "\t;|,"
FIGURE = re.compile(r"[-+(]?[$€£¥￥]?\s?\d[\d.,:/' -]*[%€)]?")
YEAR = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-\d\d)?)?")
UNIT = re.compile(r"[(\[（].{1,12}[)\]）]|(?![-–—?]|(?i:n/?a|tb[acd]|none)$)[^\d\s]{1,4}")


def rows(table: Iterable[Sequence[str]], place: str = "", *, headed: bool = False) -> Iterator[Block]:
    """Each row with its columns' names. Unless the format marks it (`headed`), the header is looked for."""
    cleaned = [[joined(cell.splitlines()) for cell in row] for row in table]
    for part in _stacked(cleaned):
        start = 0 if headed else _header_row(part)
        if _has_units(part[start : start + 3]):
            units = zip_longest(part[start], part.pop(start + 1), fillvalue="")
            part[start] = [f"{name} ({unit.strip('()[]（）')})" if unit else name for name, unit in units]
        for row in part[:start]:
            yield Block("; ".join(dict.fromkeys(filter(None, row))), place=place)
        for row in part[start + 1 :]:
            cells = zip_longest(part[start], row, fillvalue="")
            named = (f"{name.rstrip(':：')}: {cell}" if name else cell for name, cell in cells if cell)
            yield Block("; ".join(dict.fromkeys(named)), place=place)
        if start == len(part) - 1:
            yield Block("; ".join(filter(None, part[start])), place=place)


def _has_units(top: list[list[str]]) -> bool:
    """Whether the row under the header has no label, and only such as "kg" or "$", each above a figure."""
    if len(top) < 3 or top[1][0]:
        return False
    pairs = [(unit, below) for unit, below in zip_longest(top[1], top[2], fillvalue="") if unit]
    return all(UNIT.fullmatch(unit) and FIGURE.fullmatch(below) for unit, below in pairs)


def _stacked(table: list[list[str]]) -> Iterator[list[list[str]]]:
    """The tables on a sheet, without empty rows. Another begins after a gap, with words where figures stood."""
    part: list[list[str]] = []
    after_gap = False
    for row in table:
        if not any(row):
            after_gap = True
            continue
        if after_gap and part and not any(map(FIGURE.fullmatch, row)):
            above = next((earlier for earlier in reversed(part) if _width(earlier) > 1), [])
            if any(cell and FIGURE.fullmatch(figure) for figure, cell in zip(above, row, strict=False)):
                yield part
                part = []
        after_gap = after_gap and _width(row) == 1
        part.append(row)
    yield part


def _width(row: Sequence[str]) -> int:
    return len(set(row) - {""})


def _header_row(table: list[list[str]]) -> int:
    """The first row of names that is about as wide as the table, so below any titles; past the end if none is."""
    width = max(map(_width, table[:50]), default=0)
    for number, row in enumerate(table[:20]):
        wide = _width(row) > max(1, width / 2) or _width(row) == width - 1 > 1
        if wide and not any(FIGURE.fullmatch(cell) and not YEAR.fullmatch(cell) for cell in row):
            return number
        if _width(row) == width > 1:
            break
    return len(table)


def read_csv(data: bytes) -> Iterator[Block]:
    text = decoded(data)
    if stated := re.match(r"sep=(.)\n", text):  # Excel's way to name the delimiter
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _even_rows(text[:100_000], candidate))
    try:
        return rows(list(_cells(text, delimiter)))
    except csv.Error as error:
        raise Unreadable("bad_csv", cause=error) from None


def _cells(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _even_rows(text: str, delimiter: str) -> int:
    """How many rows this delimiter splits alike. `csv.Sniffer` is misled by titles and by decimal commas."""
    widths = Counter(len(row) for row in islice(_cells(text, delimiter), 200) if len(row) > 1)
    return max(widths.values(), default=0)


def read_xlsx(data: bytes) -> Iterator[Block]:
    from openpyxl import load_workbook

    # openpyxl warns of each feature that it could not write back, and nothing is written here.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {sheet.title: _grid(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}
    for title, grid in sheets.items():
        yield from rows(grid, f"sheet {title}")


def _grid(sheet: Any) -> list[list[str]]:
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()  # Many programs state a wrong size.
    grid = [[_shown(cell.value, cell.number_format or "") for cell in row] for row in sheet.iter_rows()]
    # A cell that is merged downwards belongs to each of its rows. The streaming reader does not list merges.
    with sheet._get_source() as source:
        merges = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', source.read())
    for left, top, _, bottom in (range_boundaries(merge.decode()) for merge in merges):
        for row in grid[top:bottom]:
            row.extend([""] * (left - len(row)))
            row[left - 1] = "".join(grid[top - 1][left - 1 : left])
    return grid


def _shown(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case datetime():
            return value.isoformat(" ", "seconds").removesuffix(":00")
        case time():
            return value.isoformat("seconds").removesuffix(":00")
        case int() | float():
            return _number(value, number_format)
    return str(value)


def _number(value: float, number_format: str) -> str:
    """A number with what its format adds to its meaning. Excel keeps 15 digits."""
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        return f"{value * 100:.15g}%"
    if re.fullmatch("00+", number_format):
        return f"{value:0{len(number_format)}.0f}"
    currency = re.search("[$€£¥￥]", number_format.replace("[$", "["))
    return (currency[0] if currency else "") + (str(value) if isinstance(value, int) else f"{value:.15g}")
