"""Finds the tables in a grid of cells, and writes each row as a paragraph with its columns' names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from knowledge.reading.office.number_formats import UNCALCULATED
from knowledge.reading.sections import Block
from knowledge.reading.text import joined
from knowledge.search.terms import vocabulary

FIGURE = re.compile(
    r"[-+(]?(?:[A-Z]{0,2}[$€£¥￥₹]|[A-Z]{3} )?\s?-?\d[\d.,:/' \xa0-]*(?:[%€)元]|[eE][-+]\d+|[CD]R|(?<= )\w{1,3})?"
    rf"|{re.escape(UNCALCULATED)}"
)
YEAR = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:-\d\d)?)?")
UNKNOWN = re.compile(r"[-–—?]+|(?i:n/?a|tb[acd]|none|null|nan|unknown|pending|free)|待定|暂无|免费")
UNIT = re.compile(rf"[(\[（].{{1,12}}[)\]）]|(?!(?:{UNKNOWN.pattern})$)[^\d\s]{{1,4}}")
UNTIDY = re.compile(r"\n|\0\s|\s\0")
MAX_SPAN = 200
"""The most rows or columns that one cell is spread over."""
PROSE = 70
"""A cell of so many letters is prose. A Chinese character counts for two."""
INDEXED_ROWS, INDEXED_CELLS, SAMPLE_ROWS, SAMPLE_CELLS = 300, 6000, 20, 300
FORM_ROWS = 40
"""A longer table is no form, whatever its first column holds."""

Row = list[str]


class MergedAcross(str):
    """A further column of a merged cell. Equal cells are all kept, but a merged one is told once."""


class MergedDown(str):
    """A further row of a merged cell. As a label it holds for each row, but as an amount it counts once."""


@dataclass(frozen=True)
class Table:
    titles: list[Row]
    """What stands above the header."""
    header: Row
    """Empty where it has none."""
    rows: list[Row]
    place: str = ""
    is_form: bool = False
    """Each row is labels and their values in turn."""
    lowest: Sequence[str] = ()
    """The last row of a header that has several."""

    def outline(self) -> "Table":
        """What is indexed as passages. A large table's rows are for queries alone, but for those with prose in them."""
        if not self.header or len(self.rows) <= min(INDEXED_ROWS, INDEXED_CELLS // len(self.header)):
            return self
        count = max(1, min(SAMPLE_ROWS, SAMPLE_CELLS // len(self.header)))
        return replace(self, rows=[*self.rows[:count], *filter(has_prose, self.rows[count:])])

    def blocks(self) -> Iterator[Block]:
        for row in self.titles:
            yield Block(_line([], row), place=self.place)
        for row in self.rows:
            yield Block(self.line(row), place=self.place)
        if not self.rows:
            yield Block(_line([], self.header), place=self.place)

    def line(self, row: Row) -> str:
        if not self.is_form:
            return _line(self.header, row)
        cells = _once(row)
        return "; ".join(_named(*pair) for pair in zip_longest(cells[::2], cells[1::2], fillvalue="") if any(pair))


def rows(grid: Iterable[Sequence[str]], place: str = "", *, headed: int = 0, sideways: bool = False) -> Iterator[Block]:
    return (block for table in tables(grid, place, headed=headed, sideways=sideways) for block in table.blocks())


def tables(
    grid: Iterable[Sequence[str]], place: str = "", *, headed: int = 0, sideways: bool = False
) -> Iterator[Table]:
    """Unless the format marks the header's rows (`headed`) or labels in a column (`sideways`), they are looked for."""
    for part in _stacked(list(map(_cleaned_row, grid))):
        if not headed and (form := _as_form(part, place, is_marked=sideways)):
            yield form
            continue
        start, end = (0, min(headed, len(part))) if headed else _header_rows(part)
        if end - start == 1 and _has_units(part[start : end + 2]):
            units = zip_longest(part[start], part.pop(end), fillvalue="")
            part[start] = [f"{name} ({own})" if (own := unit.strip("()[]（）-–")) else name for name, unit in units]
        heads = part[start:end]
        body, lowest = [row for row in part[end:] if row not in heads], heads[-1] if len(heads) > 1 else ()
        yield Table(part[:start], _names(heads), body, place, lowest=lowest)
        headed = 0


def has_prose(row: Row) -> bool:
    longest = max(row, key=len, default="")
    return len(longest) * (1 if longest.isascii() else 2) >= PROSE and (" " in longest or not longest.isascii())


def spread(lines: Iterable[Iterable[tuple[str, int, int]]]) -> list[Row]:
    """A grid from cells, each with the columns and rows that it spans, and its text in every place that it covers."""
    given = list(lines)
    grid: list[dict[int, str]] = [{} for _ in given]
    for top, line in enumerate(given):
        left = 0
        for text, across, down in line:
            while left in grid[top]:
                left += 1
            covered = dict.fromkeys(range(left, left + min(across, MAX_SPAN)), MergedAcross(text)) | {left: text}
            for row in grid[top : top + min(max(down, 1), MAX_SPAN)]:
                row.update(covered)
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def is_label(cell: str) -> bool:
    """Whether it is worded as the name of a field: "Start date", "Caterer:", 负责人."""
    text = re.sub(r"\s*[(（].*", "", cell).casefold()
    if not text or len(text) > 40 or text.endswith((":", "：")):
        return 0 < len(text) <= 40
    words = re.findall(r"[a-z]+", text)
    is_english = bool(words) and len(words) < 5 and {words[-1], words[-1].removesuffix("s")} & vocabulary("field", "en")
    return bool(is_english) or (len(text) < 9 and text.endswith(tuple(vocabulary("field", "zh"))))


def _cleaned_row(row: Sequence[str]) -> Row:
    """Most rows need nothing, and a large table has millions of cells."""
    return list(map(_cleaned, row)) if UNTIDY.search(f"\0{chr(0).join(row)}\0") else list(row)


def _cleaned(cell: str) -> str:
    text = joined(cell.splitlines()) if "\n" in cell else cell.strip()
    if text == cell:
        return cell  # It may be marked as merged.
    return MergedAcross(text) if isinstance(cell, MergedAcross) else text


def _once(row: Row) -> Row:
    return [cell for cell in row if not isinstance(cell, MergedAcross)]


def _named(name: str, cell: str) -> str:
    return f"{name.rstrip(':：')}: {cell}" if name and cell else name or cell


def _line(header: Row, row: Row) -> str:
    if header and len(row) > 2 and _width(row) == 1 and isinstance(row[-1], MergedAcross):
        return row[0]  # a heading across the table
    cells = list(zip_longest(header, row, fillvalue=""))
    kept = (
        pair
        for before, pair in zip([("", ""), *cells], cells, strict=False)
        if pair[1] and not (isinstance(pair[1], MergedAcross) and pair[0] == before[0])
    )
    return "; ".join(_named(*pair) for pair in kept)


def _names(heads: list[Row]) -> Row:
    """A header's rows as one: "2026" over "Sales" is "2026 Sales". A blank after a group's name is that group's."""
    for upper in heads[:-1]:
        upper += [""] * (len(heads[-1]) - len(upper))
        for at in range(1, len(heads[-1])):
            upper[at] = upper[at] or (upper[at - 1] if heads[-1][at] and heads[-1][at - 1] else "")
    return [" ".join(dict.fromkeys(filter(None, column))) for column in zip_longest(*heads, fillvalue="")]


def _has_units(top: list[Row]) -> bool:
    """Whether the row under the header has no label, and only such as "kg", "$" or a dash, each above a figure."""
    if len(top) < 3 or top[1][0]:
        return False
    triples = [each for each in zip_longest(*top, fillvalue="") if each[1].strip("-–")]
    return all(name and UNIT.fullmatch(unit) and FIGURE.fullmatch(below) for name, unit, below in triples)


def _stacked(table: list[Row]) -> Iterator[list[Row]]:
    """The tables on a sheet, without empty rows. Another begins after a gap, with words where figures stood."""
    part: list[Row] = []
    titles: list[Row] = []
    after_gap = False
    for row in table:
        if not any(row):
            part += titles if part and not after_gap else []  # a last row with only one cell
            titles, after_gap = titles if after_gap or not part else [], True
        elif row.count("") >= len(row) - 1 or (isinstance(row[1], MergedAcross) and _width(row) == 1):
            titles.append(row)  # It belongs to the table below it, if one begins.
        else:
            may_begin = after_gap or (titles and row in part[:3])
            if may_begin and _is_new_header(row, part):
                yield part
                part = []
            part += [*titles, row]
            titles, after_gap = [], False
    yield part + titles


def _is_new_header(row: Row, part: list[Row]) -> bool:
    above = next((earlier for earlier in reversed(part) if _width(earlier) > 1), [])
    over_figures = (cell for figure, cell in zip(above, row, strict=False) if FIGURE.fullmatch(figure))
    return any(over_figures) and not any(map(FIGURE.fullmatch, row))


def _width(row: Row) -> int:
    return sum(map(bool, _once(row)))


def _is_names(row: Row) -> bool:
    return not any(FIGURE.fullmatch(cell) and not YEAR.fullmatch(cell) for cell in row)


def _header_rows(table: list[Row]) -> tuple[int, int]:
    """From the first row of names that is about as wide as the table, so below any titles; none, if none is."""
    width = max(map(_width, table[:50]), default=0)
    for start, row in enumerate(table[:20]):
        end = start + 1
        while end < min(start + 3, len(table) - 1) and _groups(*table[end - 1 : end + 2]):
            end += 1
        wide = _width(row) > max(1, width / 2) or _width(row) == width - 1 > 1 or end - start > 1
        if wide and _is_names(row):
            return start, end
        if _width(row) == width > 1:
            break
    has_one_column = width == 1 and len(table) > 2 and all(FIGURE.fullmatch(max(row)) for row in table[1:20])
    return 0, int(has_one_column and _is_names(table[0]))


def _groups(upper: Row, lower: Row, data: Row) -> bool:
    """Whether a row names groups of the columns that the next one names."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    first = next((at for at, (above, _) in enumerate(pairs) if above), len(pairs))
    is_merged = any(
        isinstance(above, MergedAcross) and below and not isinstance(below, MergedAcross) for above, below in pairs
    )
    is_spaced = any(below and not above for above, below in pairs[first:])
    is_plain = not (upper[0] and lower[0]) or len(set(filter(None, lower))) < _width(lower)
    over_figures = [name for name, cell in zip(lower, data, strict=False) if FIGURE.fullmatch(cell)]
    has_gaps = len(set(upper) - {""}) < _width(lower)
    is_typed = (
        has_gaps
        and bool(over_figures)
        and all(len(name) > 1 and not UNKNOWN.fullmatch(name) for name in over_figures)
        and not any(map(FIGURE.fullmatch, lower))
    )
    is_title = first == 0 and _width(upper) == 1
    return (
        _is_names(lower) and _width(lower) > 1 and not is_title and (is_merged or is_typed or (is_spaced and is_plain))
    )


def _as_form(table: list[Row], place: str, *, is_marked: bool) -> Table | None:
    """A table whose labels run down its first column, and perhaps its third."""
    start = next((at for at, row in enumerate(table) if len(_once(row)) > 1 and _width(row) > 1), len(table))
    body = [_once(row) for row in table[start:]] if len(table) <= FORM_ROWS else []
    if is_marked or not body:
        return Table([], [], table, place, is_form=True) if is_marked else None
    first, width = body[0], max(len(row) - next((at for at, c in enumerate(reversed(row)) if c), 0) for row in body)

    def share(cells: Iterable[str]) -> float:
        flags = [is_label(cell) for cell in cells if cell]
        return sum(flags) / max(len(flags), 1)

    if share(first[1::2]) > 0.5 or any(map(YEAR.fullmatch, first[2:])):
        return None
    figures = [bool(FIGURE.fullmatch(row[1])) for row in body[1:] if len(row) > 1]
    is_mixed = width == 2 and 0 < sum(figures) <= len(figures) / 2
    columns = [share(row[at] for row in body if at < len(row)) for at in range(0, width, 2)]
    if (
        width % 2 == 0
        and (min(columns) >= 0.5 or is_mixed)
        and (len(body) > 2 or not (figures and all(figures)) or columns[0] == 1)
    ):
        return Table(table[:start], [], table[start:], place, is_form=True)
    if len(body) > 1 and columns[0] > 0.7 and not share(first[1:]) and not all(figures) and is_label(first[0]):
        names, *records = map(list, zip_longest(*table[start:], fillvalue=""))  # a record in each column
        return Table(table[:start], names, records, place)
    return None
