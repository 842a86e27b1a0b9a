"""Each literal of a model's query must come from the conversation or from a column."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from agent.contract import Request
from agent.language.dates import periods
from agent.language.numbers import NumberReader
from agent.proposals import grounds
from agent.tools.table.subject import period_of
from agent.tools.table.vocabulary import tokens
from knowledge.tables import Column, Schema

FIGURE = re.compile(r"\d+(?:\.\d+)?", re.ASCII)
STRUCTURE = frozenset(map(Decimal, (0, 1, 12, 100)))
"""Nothing, one, the months of a year, and a percentage's whole."""
LONGEST_READ = 600


class AllowedLiterals:
    def __init__(self, request: Request, tables: Collection[Schema], matching: Collection[str]) -> None:
        texts = [text[:LONGEST_READ] for text in grounds(request)]
        turns = request.values("amount", "date", "period")
        earlier = [value for values in turns for value in values]
        self._columns = [column for table in tables for column in table.columns]
        self._cells = {cell.casefold() for own in (matching, *(c.values for c in self._columns)) for cell in own}
        self._words = "\n".join([*texts, *(column.name for column in self._columns)]).casefold()
        named = [period for text in texts for period in periods(text, request.now)]
        named += filter(None, (period_of(value.value.split("/")) for value in earlier if value.kind != "amount"))
        days = {day for period in named for day in _ends(period.first, period.last)}
        self._days = {f"{day:%m-%d}" for day in days} | {"01-01", "12-31", f"{request.now:%m-%d}"}
        self._calendar = {Decimal(n) for day in days for n in (day.month, day.day, (day.month + 2) // 3)}
        self._years = {day.year - back for day in (*days, request.now.date()) for back in (0, 1)}
        self._years |= {year for column in self._columns for year in _years(column)}
        said = {number for text in texts for number in _numbers(text)}
        said |= {abs(Decimal(value.value)) for value in earlier if FIGURE.fullmatch(value.value.lstrip("-"))}
        shares = {share for number in said for share in (number / 100, 1 + number / 100, 1 - number / 100)}
        self._numbers = said | shares | STRUCTURE

    def holds(self, text: str, is_string: bool, is_compared: bool) -> bool:
        if FIGURE.fullmatch(text):
            number = Decimal(text)
            is_calendar = number in self._years or number in self._calendar
            is_cell = text in self._cells or any(text in (own.least, own.greatest) for own in self._columns)
            is_name = is_string and any(text == column.name for column in self._columns)
            return number in self._numbers or (is_compared and (is_calendar or is_cell)) or is_name
        if day := re.fullmatch(r"(\d{4})-(\d\d)(-\d\d)?", text):
            is_end = any(text in (column.least, column.greatest) for column in self._columns)
            return is_end or (int(day[1]) in self._years and f"{day[2]}{day[3] or '-01'}" in self._days)
        parts = [part for part in re.split("[%_]", text.casefold()) if any(map(str.isalnum, part))]
        return is_string and all(part in self._words or self._is_in_a_cell(part, is_compared) for part in parts)

    def _is_in_a_cell(self, part: str, is_compared: bool) -> bool:
        return any(part in cell for cell in self._cells) if is_compared else part in self._cells

    def has_figures_of(self, reading: str, sql: str) -> bool:
        """The model's own words may repeat the figures of the question and the query, and add none."""
        known = {Decimal(figure) for figure in FIGURE.findall(sql)} | self._numbers | self._calendar | self._years
        return all(Decimal(figure) in known for figure in FIGURE.findall(reading.replace(",", "")))


def _numbers(text: str) -> Iterator[Decimal]:
    words = [token.stem.replace(",", "") for token in tokens(text)]
    reader = NumberReader([*words, *[""] * 4])
    yield from (amount[0] for at in range(len(words)) if (amount := reader.cardinal(at)))
    yield from map(Decimal, filter(FIGURE.fullmatch, words))


def _ends(first: date, last: date) -> Sequence[date]:
    """The days by which a query can bound this period."""
    ends = [day for day in (first, last) if date.min < day < date.max]
    february = [date(2001, 2, 28)] * any(f"{day:%m-%d}" == "02-29" for day in ends)
    return [*ends, *february, *(day + timedelta(1) for day in ends[-1:]), *(day - timedelta(1) for day in ends[:1])]


def _years(column: Column) -> range:
    return range(int(column.least[:4]), int(column.greatest[:4]) + 2) if column.kind == "date" else range(0)
