"""The periods of the past that a text names. One with no year, such as "March", is left for its reader to place."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta

from agent.language.dates.days import Day, FromToday, InMonth, Year
from agent.language.dates.errors import DateError
from agent.language.dates.when import Duration, When
from agent.language.grammar import Chart
from agent.records import Span

LEAP_YEAR = 2000
"""It stands in for a year that was not said."""
DAY = timedelta(1)
YEARS = range(1950, 2050)
NO_PERIOD = re.compile(r"(?i)^(?:the )?(?:start|beginning|end) of|月份?[一二两三四五六七八九十底末初]+$|^\d\d?月\d+$")
"""The 一 of 3月一共 begins the next word, and "the end of 2024" is about that year."""
IN_A_FIGURE = re.compile(r"(?:[$£€#]|\d[.,]|\w-)\0\d|\d\0(?:[.,-]\d|[块元%])")
ORDINARY = re.compile(r"(?i)(?<!\bin )(?<!for )(?<!\bof )(?<!about )(?<!and )\0(?:may|mar)\0")
"""These two look at a text in which the match stands between NULs."""


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    has_year: bool = True
    span: Span = (0, 0)

    def in_year(self, year: int) -> "Period":
        """Moved so that its first bounded end lies in that year."""
        step = relativedelta(years=year - (self.last if self.first == date.min else self.first).year)
        first, last = (day if day in (date.min, date.max) else day + step for day in (self.first, self.last))
        return Period(first, last, span=self.span)

    @property
    def is_year(self) -> bool:
        return (self.first, self.last) == (date(self.first.year, 1, 1), date(self.first.year, 12, 31))


Said = Callable[[datetime], Period]
"""A period, once the time is known."""


def periods_in(chart: Chart, text: str, now: datetime) -> Iterator[Period]:
    start = 0
    while start < len(chart.tokens):
        following = start + 1
        for end, said in sorted(chart.matches("range", start).items(), reverse=True):
            left, right = chart.tokens[start].start, chart.tokens[end - 1].end
            marked = f"{text[:left]}\0{text[left:right]}\0{text[right:]}"
            if not (NO_PERIOD.search(text[left:right]) or IN_A_FIGURE.search(marked) or ORDINARY.search(marked)):
                with suppress(DateError, OverflowError):
                    yield replace(said(now), span=(left, right))
                following = end
                break
        start = following


def _months(year: int, nth: int, months: int) -> tuple[date, date]:
    first = date(year, (nth - 1) * months + 1, 1)
    return first, first + relativedelta(months=months, days=-1)


def months_of(year: Year | None = None, part: tuple[int, int] = (1, 12)) -> Said:
    return lambda now: Period(*_months(year.of(now) if year else LEAP_YEAR, *part), has_year=bool(year))


def one_day(day: Day) -> Said | None:
    if isinstance(day, InMonth) and day.month.number and not day.month.year:
        return lambda _: Period(own := day.on(date(LEAP_YEAR, 1, 1), "ahead"), own, has_year=False)
    is_fixed = isinstance(day, FromToday) or (isinstance(day, InMonth) and day.month.number)
    return (lambda now: Period(*When(day).dates(now, "near"))) if is_fixed else None


def recent(length: Duration) -> Said:
    return lambda now: Period((length * -1).after(now.date()) + DAY, now.date())


def from_to(first: Said, last: Said | None = None) -> Said:
    def period(now: datetime) -> Period:
        start, end = first(now), (last or first)(now)
        if start.has_year != end.has_year:
            year = (start if start.has_year else end).first.year
            start, end = (each if each.has_year else each.in_year(year) for each in (start, end))
        return replace(start, last=end.last)

    return period


def _open(ends: Callable[[Period], tuple[date, date]]) -> Callable[[Said], Said]:
    return lambda days: lambda now: Period(*ends(days(now)), has_year=days(now).has_year)


MEANINGS: dict[str, Callable[..., Any]] = {
    **{meaning.__name__: meaning for meaning in (months_of, one_day, recent, from_to)},
    "plausible_year": lambda digits: Year(int(digits)) if len(digits) == 4 and int(digits) in YEARS else None,
    "short_year": lambda digits: Year(2000 + int(digits)) if len(digits) == 2 and digits[0] == "2" else None,
    "part_of_year": lambda nth, months: (nth, months) if 0 < nth * months <= 12 else None,
    "run_of_days": lambda when: (lambda now: Period(*when.dates(now, "near"))) if when.length else None,
    "since": _open(lambda period: (period.first, date.max)),
    "after": _open(lambda period: (period.last + DAY, date.max)),
    "until": _open(lambda period: (date.min, period.last)),
    "before": _open(lambda period: (date.min, period.first - DAY)),
}


def span_of(label: str) -> tuple[str, str]:
    """The first and last day of "2025", "2025-Q2", "2025-03" or "2025-03-09", in ISO 8601."""
    year, part, day = [*label.split("-"), "", ""][:3]
    if day:
        return label, label
    first, last = _months(int(year), int(part.removeprefix("Q") or 1), 3 if "Q" in part else 1 if part else 12)
    return first.isoformat(), last.isoformat()


def label_of(first: str, last: str) -> str | None:
    """The inverse of `span_of`, where there is one."""
    labels = (first[:4], f"{first[:4]}-Q{(int(first[5:7]) + 2) // 3}", first[:7], first)
    return next((label for label in labels if span_of(label) == (first, last)), None)
