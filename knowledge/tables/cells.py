"""Numbers, money, percentages and dates, typed as people write them. A whole column decides what a cell cannot."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

from dateutil import parser

from knowledge.reading.formats import Shown
from knowledge.tables.schema import Column, Kind

MOST_VALUES = 20_000
TYPED = 0.7
"""The share of a column's cells that must be numbers, or dates. Sums skip the rest, and say so."""
SAMPLE = 200
BLANK = frozenset({"", "-", "--", "–", "—", "n/a", "N/A", "NA", "null", "NULL", "NaN", "#N/A", "/"})
PLAIN = re.compile(r"-?\d{1,18}(?:\.\d{1,9})?", re.ASCII)
NARROW = str.maketrans("０１２３４５６７８９．，－％（）", "0123456789.,-%()")
NUMBER = re.compile(
    r"(?P<open>\()?\s*(?P<sign>[-+−])?\s*(?P<before>[A-Z]{0,2}[$€£¥￥₹]|USD|EUR|GBP|CHF|CNY|RMB|JPY|AUD|CAD|kr\.?)?\s*"
    r"(?P<inner>[-−(])?(?P<digits>\d[\d.,' \xa0\u202f]{0,26}(?<=\d)|[.,]\d+)(?P<power>[eE][-+]?(?:0?\d|1[0-5]))?"
    r"\s*(?P<scale>[kK万亿])?"
    r"\s*(?P<after>[%€$£元]|[\u3400-\u9fff]{1,2}|(?<=\s)[^\W\d_]{1,7}|kg|km|[cm]?m|ml|g|h|min)?\s*\)?(?P<last>-)?"
)
DECIMAL_COMMA = re.compile(r"\d,(?:\d{1,2}|\d{4,})(?![\d,.])|\d\.\d{3}[,.]\d|(?<![\d.,])0,\d")
DECIMAL_POINT = re.compile(r"\d\.(?:\d{1,2}|\d{4,})(?![\d,.])|\d,\d{3}[,.]\d|(?<![\d.,])0\.\d")
SCALES = {"k": 1000, "K": 1000, "万": 10**4, "亿": 10**8}
SAME_UNIT = {"￥": "¥", "元": "¥", "CNY": "¥", "RMB": "¥", "USD": "$", "EUR": "€", "GBP": "£"}
YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)(?:(?:[-/.]|月 ?)(\d\d?)[日号]?(?:[ T].*)?|月|(?<=-\d\d))")
YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?:,? .*)?")
NAMED_MONTH = re.compile(
    r"(?i)(?=.*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))(?=.*(?:\d{4}|-\d\d$)).{6,32}"
)

Typed = dict[str, str]
"""For each different cell that could be typed, its plain number or its date in ISO 8601."""


def typed(name: str, cells: Sequence[str]) -> tuple[Column, list[str | None], list[str | None]]:
    """The column, its cells as they stand, and their values. A blank cell is None in both."""
    counts = Counter(cells)
    for blank in BLANK:
        counts.pop(blank, None)
    kind: Kind = "text"
    filled, values, unit, doubt = counts.total(), Typed(), "", ""
    sample = [cell for cell, _ in zip(counts, range(SAMPLE), strict=False)]
    if sum(bool(_is_date(cell)) for cell in sample) > len(sample) / 2:
        kind, (values, doubt) = "date", _dates(counts)
    elif (
        sum(bool(isinstance(cell, Shown) or NUMBER.fullmatch(cell.translate(NARROW))) for cell in sample)
        > len(sample) / 2
    ):
        kind, (values, unit, doubt) = "number", _numbers(counts)
    if doubt or sum(map(counts.__getitem__, values)) < TYPED * max(filled, 1):
        kind, values = "text", {}
    return _described(name, cells, counts, kind, values, unit, doubt)


def _described(
    name: str, cells: Sequence[str], counts: Counter[str], kind: Kind, values: Typed, unit: str, doubt: str
) -> tuple[Column, list[str | None], list[str | None]]:
    # "Sales" and "sales" are one value, spelt as it mostly is.
    spellings = {cell.casefold(): cell for cell, _ in reversed(counts.most_common())} if kind == "text" else {}
    shown = {cell: spellings[cell.casefold()] if spellings else cell for cell in counts}
    different = dict.fromkeys(shown.values())
    ends = [end(values.values(), key=float if kind == "number" else str) if values else "" for end in (min, max)]
    is_whole = kind == "number" and all(float(value).is_integer() for value in values.values())
    listed = tuple(map("".join, different)) if len(different) <= MOST_VALUES and (is_whole or kind == "text") else ()
    column = Column(name, kind, len(different), counts.total(), listed, ends[0], ends[1], unit, is_whole, doubt)
    # Two cells that look alike may differ in the digits that their format hides.
    own = (
        [_exact(cell) or values.get(cell) for cell in cells]
        if values and isinstance(next(iter(values)), Shown)
        else None
    )
    return column, list(map(shown.get, cells)), own or (list(map(values.get, cells)) if values else [])


def _exact(cell: str) -> str | None:
    return f"{Decimal(f'{cell.number:.15g}'):f}" if isinstance(cell, Shown) and abs(cell.number) < 1e18 else None


def _numbers(cells: Collection[str]) -> tuple[Typed, str, str]:
    if all(type(cell) is str and PLAIN.fullmatch(cell) for cell in cells):
        return {cell: cell for cell in cells}, "", ""
    has_comma = any(map(DECIMAL_COMMA.search, cells)) and not any(map(DECIMAL_POINT.search, cells))
    point, values, units = "," if has_comma else ".", Typed(), set[str]()
    grouped = re.compile(rf"(?:\d{{1,3}}(?:[^\d{point}]\d\d\d?)*[^\d{point}]\d{{3}}|\d{{0,18}})(?:[{point}]\d+)?")
    for cell in cells:
        found = NUMBER.fullmatch(cell.translate(NARROW))
        if exact := _exact(cell):
            values[cell] = exact
        elif found and grouped.fullmatch(found["digits"]):
            digits = re.sub(rf"[^\d{point}]", "", found["digits"]).replace(",", ".") + (found["power"] or "")
            is_negative = found["open"] or found["inner"] or found["last"] or (found["sign"] or "+") != "+"
            values[cell] = f"{Decimal(digits) * SCALES.get(found['scale'], 1) * (-1 if is_negative else 1):f}"
        if found and cell in values and (unit := found["before"] or found["after"]):
            units.add(SAME_UNIT.get(unit, unit).removesuffix("s"))
    return values, next(iter(units), ""), "units" if len(units) > 1 else ""


def _is_date(cell: str) -> object:
    return YEAR_FIRST.fullmatch(cell) or YEAR_LAST.fullmatch(cell) or NAMED_MONTH.fullmatch(cell)


def _dates(cells: Collection[str]) -> tuple[Typed, str]:
    split = [found for cell in cells if (found := YEAR_LAST.fullmatch(cell))]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in split)
    month_first = any(int(found[3]) > 12 for found in split)
    if day_first == month_first and any(int(found[1]) != int(found[3]) for found in split):
        return {}, "order"
    values = {}
    for cell in cells:
        with suppress(ValueError, OverflowError):
            if found := YEAR_FIRST.fullmatch(cell):
                values[cell] = date(int(found[1]), int(found[2]), int(found[3] or 1)).isoformat()
            elif _is_date(cell):
                day = parser.parse(cell, dayfirst=day_first, default=datetime(2000, 1, 1), ignoretz=True)
                values[cell] = day.date().isoformat()
    return values, ""
