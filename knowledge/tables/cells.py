"""Numbers, money, percentages and dates, typed as people write them. A whole column decides what a cell cannot."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple
from unicodedata import normalize

from dateutil import parser

from knowledge.reading.office.number_formats import UNCALCULATED, FormattedNumber
from knowledge.reading.tables import MergedAcross, MergedDown, has_prose
from knowledge.tables.schema import Column, Kind

MOST_LISTED, EXAMPLES = 500, 9
TYPED = 0.7
"""The share of a column's cells that must be numbers, or dates. Sums skip the rest, and say so."""
SAMPLE = 60
BLANK = frozenset({"", "-", "--", "–", "—", "n/a", "N/A", "null", "NULL", "NaN", "#N/A", "/", UNCALCULATED})
PLAIN = re.compile(r"-?\d{1,18}(?:\.\d{1,2}|\.\d{4,9})?", re.ASCII)
CODE = re.compile(r"0\d{2,}")
SIDE = re.compile(r"(?i)\s*(?<![a-z])([cd]r)\.?$")
NARROW = str.maketrans("０１２３４５６７８９．，－％（）", "0123456789.,-%()")
NUMBER = re.compile(
    r"(?P<open>\()?\s*(?P<sign>[-+−])?\s*(?P<before>[A-Z]{0,2}[$€£¥￥₹]|USD|EUR|GBP|CHF|CNY|RMB|JPY|AUD|CAD|kr\.?)?\s*"
    r"(?P<inner>[-−(])?(?P<digits>\d[\d.,' \xa0\u202f]{0,26}(?<=\d)|[.,]\d+)(?P<power>[eE][-+]?\d\d?)?"
    r"\s*(?P<scale>[kK万亿])?"
    r"\s*(?P<after>[%€$£元]|[\u3400-\u9fff]{1,2}|(?<=\s)[^\W\d_]{1,7}|kg|km|[cm]?m|ml|g|h|min)?\s*\)?(?P<last>-)?"
)
DECIMAL_COMMA = re.compile(r"\d,(?:\d{1,2}|\d{4,})(?![\d,.])|\d\.\d{3}[,.]\d|(?<![\d.,])0,\d")
DECIMAL_POINT = re.compile(r"\d\.(?:\d{1,2}|\d{4,})(?![\d,.])|\d,\d{3}[,.]\d|(?<![\d.,])0\.\d")
THOUSANDS = re.compile(r"\d\.\d\d0(?!\d)")
GROUPED = {
    point: re.compile(rf"(?:\d{{1,3}}(?:[^\d{point}]\d\d\d?)*[^\d{point}]\d{{3}}|\d{{0,18}})(?:[{point}]\d+)?")
    for point in ",."
}
SCALES = {"k": 1000, "K": 1000, "万": 10**4, "亿": 10**8}
SAME_UNIT = {"￥": "¥", "元": "¥", "CNY": "¥", "RMB": "¥", "USD": "$", "EUR": "€", "GBP": "£"}
YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)(?:(?:[-/.]|月 ?)(\d\d?)[日号]?(?:[ T].*)?|月|(?<=-\d\d))")
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?:,? .*)?")
NAMED_MONTH = re.compile(
    r"(?i)(?=.*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))(?=.*(?:\d{4}|-\d\d$)).{6,32}"
)
MONTH_AND_YEAR = re.compile(r"(?i)[a-z]{3,9}-\d\d")
BIRTH = re.compile(r"(?i)birth|born|\bdob\b|生日|出生")
YEARS_AHEAD = 10
DATE_HEADER, SERIAL = re.compile(r"(?i)(?<!to )\bdate$|日期$"), re.compile(r"[2-5]\d{4}")
EPOCH = date(1899, 12, 30)
"""A spreadsheet counts days from it, and may export a date as that count."""

Typed = dict[str, str]
"""For each different cell that could be typed, its plain number or its date in ISO 8601."""


class Cells(NamedTuple):
    """One column: its description, its cells as written, and their typed values."""

    column: Column
    texts: list[str | None]
    """As they stand. A blank cell is None here and in `values`."""
    values: list[str | None]

    def marked(self, **facts: Any) -> "Cells":
        return self._replace(column=replace(self.column, **facts))


def decimal_mark(cells: Collection[str]) -> str:
    """The one that these cells show, if they show one and not the other."""
    figures = [
        cell
        for cell in cells
        if not isinstance(cell, FormattedNumber) and NUMBER.fullmatch(cell) and not _is_date(cell)
    ]
    has_comma, has_point = (any(map(mark.search, figures)) for mark in (DECIMAL_COMMA, DECIMAL_POINT))
    return "" if has_comma == has_point else "," if has_comma else "."


def typed(name: str, cells: Sequence[str], mark: str = "") -> Cells:
    """`mark` is the decimal mark of the table, for a column that does not show its own."""
    counts = Counter(cells)
    for blank in BLANK:
        counts.pop(blank, None)
    kind: Kind = "text"
    values, unit, doubt = Typed(), "", ""
    sample = [cell for cell, _ in zip(counts, range(SAMPLE), strict=False) if cell != "NA"]
    if sample and DATE_HEADER.search(name) and all(map(SERIAL.fullmatch, counts)):
        kind, values = "date", {cell: str(EPOCH + timedelta(int(cell))) for cell in counts}
    elif sum(bool(_is_date(cell)) for cell in sample) > len(sample) / 2:
        kind, (values, doubt) = "date", _dates(counts, name)
    elif sum(map(_is_number, sample)) > len(sample) / 2 and not any(map(CODE.fullmatch, counts)):
        kind, (values, unit, doubt) = "number", _numbers(counts, mark)
    if doubt or sum(map(counts.__getitem__, values)) < TYPED * max(counts.total() - counts["NA"], 1):
        kind, values = "text", {}
    else:
        del counts["NA"]  # Among words it may be a region, or Namibia.
    shown = _spellings(counts) if kind == "text" else {cell: cell for cell in counts}
    column = _described(name, kind, [*dict.fromkeys(shown.values())], values)
    found = Cells(column, list(map(shown.get, cells)), _values(cells, values, column))
    return found.marked(filled=counts.total(), unit=unit, doubt="formulas" if UNCALCULATED in cells else doubt)


def _spellings(counts: Counter[str]) -> dict[str, str]:
    """Cells that differ only in case or width are one value, spelt as it mostly is."""
    keys = {cell: normalize("NFKC", cell).casefold() for cell in counts}
    usual = {keys[cell]: normalize("NFC", cell) for cell, _ in reversed(counts.most_common())}
    return {cell: usual[key] for cell, key in keys.items()}


def _described(name: str, kind: Kind, different: Sequence[str], values: Typed) -> Column:
    least, greatest = (end(values.values(), key=float if kind == "number" else str, default="") for end in (min, max))
    sizes = [abs(float(value)) for value in values.values()] if kind == "number" else []
    is_whole = kind == "number" and all(map(float.is_integer, sizes))
    is_float = any(size > 1e20 or (size < 1e-3 and round(size, 9) != size) for size in sizes)
    is_prose = sum(has_prose([cell]) for cell in different[:SAMPLE]) > min(len(different), SAMPLE) / 3
    count = 0 if kind != "text" and not is_whole else EXAMPLES if len(different) > MOST_LISTED else MOST_LISTED
    listed = () if is_prose else tuple(map("".join, different[:count]))
    column = Column(name, kind, len(different), 0, listed, least, greatest)
    return replace(column, is_whole=is_whole, is_float=is_float, is_prose=is_prose)


def _values(cells: Sequence[str], values: Typed, column: Column) -> list[str | None]:
    if column.kind != "number" or {*map(type, cells)} == {str}:
        return list(map(values.get, cells)) if values else []
    # A merged amount counts once, but a merged year holds for each row.
    is_years = column.is_whole and 1900 <= float(column.least) <= float(column.greatest) <= 2100
    repeats = () if is_years else (MergedDown, MergedAcross)
    # Two cells that look alike may differ in the digits that their format hides.
    return [None if isinstance(cell, repeats) else _exact(cell) or values.get(cell) for cell in cells]


def _exact(cell: str) -> str | None:
    return f"{Decimal(f'{cell.number:.15g}'):f}" if isinstance(cell, FormattedNumber) else None


def _is_number(cell: str) -> bool:
    return isinstance(cell, FormattedNumber) or bool(NUMBER.fullmatch(SIDE.sub("", cell).translate(NARROW)))


def _numbers(cells: Collection[str], mark: str) -> tuple[Typed, str, str]:
    values = {cell: cell for cell in cells if type(cell) is str and PLAIN.fullmatch(cell)}
    if not (others := [cell for cell in cells if cell not in values]):
        return values, "", ""
    mark, units = decimal_mark(cells) or mark, set[str]()
    sides = {cell: side[1].lower() for cell in others if (side := SIDE.search(cell))}
    # Where only credits are marked, the rest are debits, and a credit takes from them.
    minus = "cr" if {*sides.values()} == {"cr"} and len(sides) < len(cells) else "dr"
    for cell in others:
        found = NUMBER.fullmatch((SIDE.sub("", cell) if cell in sides else cell).translate(NARROW))
        if value := _exact(cell) or (found and _number(found, mark, sides.get(cell) == minus)):
            values[cell] = value
            if found and (unit := found["before"] or found["after"]):
                units.add(SAME_UNIT.get(unit, unit).removesuffix("s"))
    # Whoever writes 980 beside 1.250 hardly means one and a quarter.
    is_open = (
        not mark and any(map(str.isdecimal, cells)) and any(type(c) is str and THOUSANDS.search(c) for c in others)
    )
    return values, next(iter(units), ""), "units" if len(units) > 1 else "mark" if is_open else ""


def _number(found: re.Match[str], mark: str, is_negative: bool) -> str | None:
    digits = found["digits"]
    point = "," if DECIMAL_COMMA.search(digits) else "." if DECIMAL_POINT.search(digits) else mark or "."
    if not GROUPED[point].fullmatch(digits):
        return None
    size = Decimal(re.sub(rf"[^\d{point}]", "", digits).replace(",", ".") + (found["power"] or ""))
    has_minus = found["open"] or found["inner"] or found["last"] or (found["sign"] or "+") != "+"
    return f"{size * SCALES.get(found['scale'], 1) * (-1 if is_negative or has_minus else 1):f}"


def _is_date(cell: str) -> object:
    return YEAR_FIRST.fullmatch(cell) or YEAR_LAST.fullmatch(cell) or NAMED_MONTH.fullmatch(cell)


def _dates(cells: Collection[str], name: str) -> tuple[Typed, str]:
    split = [found for cell in cells if (found := YEAR_LAST.fullmatch(cell))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in split)
    month_first = any(int(found[3]) > 12 for found in split)
    if day_first == month_first and any(int(found[1]) != int(found[3]) for found in split):
        return {}, "order"
    days, short = dict[str, date](), list[str]()
    for cell in filter(_is_date, cells):
        with suppress(ValueError, OverflowError):
            if found := YEAR_FIRST.fullmatch(cell):
                days[cell] = date(int(found[1]), int(found[2]), int(found[3] or 1))
            else:
                whole = f"1-{cell}" if MONTH_AND_YEAR.fullmatch(cell) else cell
                days[cell] = parser.parse(whole, dayfirst=day_first, default=datetime(2000, 1, 1), ignoretz=True).date()
                short += [cell] * (str(days[cell].year) not in cell)
    # Two digits are no year far ahead among birthdays, or among dates of the last century.
    if short and ((is_birth := BIRTH.search(name)) or min(days.values()).year < 2000):
        latest = date.today().year + (0 if is_birth else YEARS_AHEAD)
        days |= {cell: days[cell].replace(days[cell].year - 100) for cell in short if days[cell].year > latest}
    return {cell: day.isoformat() for cell, day in days.items()}, ""
