"""The ways to name a day. Each becomes a date once today's date is known."""

from calendar import monthrange
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, date, timedelta
from typing import Literal, Protocol

from agent.language.dates.errors import DateError

Lean = Literal["ahead", "back", "near"]
"""Which occurrence of a recurring day is meant: the next, the last, or the next unless this year's has just gone."""

JUST_GONE = timedelta(days=90)
LEAP_GAP = 8
"""The most years between one 29 February and the next."""
WEEKDAY_GAP = 14
"""The most months between one Friday the 13th and the next."""


class Day(Protocol):
    def on(self, today: date, lean: Lean) -> date: ...


def occurrence(of: Callable[[int], Iterable[date]], today: date, lean: Lean, reach: int) -> date | None:
    """The first date from today on, or back. `of(n)` gives the dates that lie n years or months from now."""
    if lean == "back":
        return next(
            (day for n in range(0, -reach - 1, -1) for day in sorted(of(n), reverse=True) if day <= today), None
        )
    return next((day for n in range(reach + 1) for day in sorted(of(n)) if day >= today), None)


@dataclass(frozen=True)
class FromToday:
    """So many days from today: "tomorrow" is 1."""

    days: int = 0

    def on(self, today: date, lean: Lean) -> date:
        return today + timedelta(self.days)


@dataclass(frozen=True)
class Weekday:
    weekday: int
    """Monday is 0, and weeks begin with it."""
    weeks: int | None = None
    """In which week, counted from this one."""
    side: int = 0
    """1 for the first one after today, -1 for the last one before it."""

    def on(self, today: date, lean: Lean) -> date:
        gap = self.weekday - today.weekday()
        if self.weeks is not None:
            return today + timedelta(gap + 7 * self.weeks)
        if self.side < 0 or (lean == "back" and not self.side):
            return today - timedelta(-gap % 7 or 7)
        return today + timedelta(gap % 7 or 7 * self.side)


@dataclass(frozen=True)
class CountedFrom:
    """The Monday after Easter."""

    weekday: Weekday
    anchor: Day

    def on(self, today: date, lean: Lean) -> date:
        return self.weekday.on(self.anchor.on(today, lean), lean)


@dataclass(frozen=True)
class Year:
    number: int | None = None
    shift: int = 0

    def of(self, today: date) -> int:
        return today.year + self.shift if self.number is None else self.number


@dataclass(frozen=True)
class Month:
    """March, March 2027, next month, or with nothing set, any month."""

    number: int | None = None
    year: Year | None = None
    shift: int | None = None


@dataclass(frozen=True)
class InMonth:
    """A day by its place in a month: "3 March", or "the last Friday of May"."""

    month: Month
    day: int
    """-1 is the last. With `counting`, the first, second or last of those weekdays."""
    counting: int | None = None
    falls_on: int | None = None
    """The weekday that was said along with the date."""

    def on(self, today: date, lean: Lean) -> date:
        found = self._find(today, lean)
        if found is None:
            raise DateError("month_too_short", day=self.day) if self.counting is None else DateError("no_such_day")
        if self.falls_on not in (None, found.weekday()):
            raise DateError("wrong_weekday", date=found.isoformat())
        return found

    def _find(self, today: date, lean: Lean) -> date | None:
        number, year, shift = self.month.number, self.month.year, self.month.shift
        if shift is not None:
            return next(iter(self._in(today.year, today.month + shift)), None)
        if number is None:
            return occurrence(lambda n: self._fitting(today.year, today.month + n), today, lean, WEEKDAY_GAP)
        if year is not None:
            return next(iter(self._in(year.of(today), number)), None)
        since = max(today - JUST_GONE, today.replace(month=1, day=1)) if lean == "near" else today
        return occurrence(lambda n: self._in(since.year + n, number), since, lean, LEAP_GAP)

    def _fitting(self, year: int, month: int) -> list[date]:
        return [day for day in self._in(year, month) if self.falls_on in (None, day.weekday())]

    def _in(self, year: int, month: int) -> list[date]:
        """The day in this month, if it has one. The month may run over into other years."""
        year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
        if not MINYEAR <= year <= MAXYEAR:
            raise DateError("out_of_range")
        first, length = monthrange(year, month)
        days = range(1, length + 1) if self.counting is None else range(1 + (self.counting - first) % 7, length + 1, 7)
        chosen = days[-1:] if self.day == -1 else days[self.day - 1 : self.day]
        return [date(year, month, day) for day in chosen]


@dataclass(frozen=True)
class DayOrMonth:
    """3/4/2026, which half the world reads as March and half as April."""

    first: int
    second: int

    def on(self, today: date, lean: Lean) -> date:
        raise DateError("day_or_month", first=self.first, second=self.second)
