"""What an expression says: a time or day that is yet to be resolved, or a length of time."""

import datetime as dt
from dataclasses import astuple, dataclass, fields, replace
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from agent.language.dates.days import Day, InMonth, Lean, Month, Weekday
from agent.language.dates.errors import DateError
from agent.language.dates.holidays import Holiday, LunarDay

FRIDAY = 4
LONGEST_IN_SECONDS = 10**13


@dataclass(frozen=True)
class Duration:
    """Months and days follow the calendar; seconds are time that really passes, whatever the clocks do."""

    months: int = 0
    days: int = 0
    seconds: int = 0
    workdays: int = 0

    @property
    def length(self) -> dt.timedelta:
        """With a month as 30 days, and cut off far beyond any calendar, where a timedelta would overflow."""
        seconds = 86_400 * (30 * self.months + self.days + self.workdays) + self.seconds
        return dt.timedelta(seconds=max(-LONGEST_IN_SECONDS, min(seconds, LONGEST_IN_SECONDS)))

    def __add__(self, other: "Duration") -> "Duration":
        return Duration(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, times: int) -> "Duration":
        return Duration(self.months * times, self.days * times, self.seconds * times, self.workdays * times)

    def after(self, day: dt.date) -> dt.date:
        """The day that many months, days and working days on. The seconds are left aside."""
        if self.months:
            day += relativedelta(months=self.months)
        return _workdays_on(day + dt.timedelta(self.days), self.workdays)


class DayPart(NamedTuple):
    """A part of the day, from one hour up to another."""

    name: str
    start: int
    end: int


@dataclass(frozen=True)
class Clock:
    hour: int
    """24 and above are in the night that follows the day."""
    minute: int = 0
    second: int = 0
    sure: bool = True
    """False for "at 3", which may be 3:00 or 15:00."""

    def during(self, part: DayPart) -> "Clock | None":
        """The reading that fits a part of the day: 8 in the evening is 20:00. None for 8am in the evening."""
        hours = [self.hour, self.hour + 24] if self.sure else [self.hour % 12 + half for half in (0, 12, 24)]
        if part.name == "morning" and self.hour == 12 and not self.sure:
            return self  # noon to some, midnight to others
        early, late = (6, 6) if part.name in ("morning", "night") else (4, 4)
        fitting = (hour for hour in hours if part.start - early <= hour < part.end + late)
        hour = min(fitting, key=lambda hour: abs(2 * hour - part.start - part.end), default=None)
        return None if hour is None else replace(self, hour=hour, sure=True)


@dataclass(frozen=True)
class When:
    """A day, a time of day or a run of days as it was said. Any part may be missing."""

    day: Day | None = None
    clock: Clock | None = None
    part: DayPart | None = None
    offset: Duration | None = None
    """How far from the day and the clock time, or from now."""
    length: Duration | None = None
    """Of a run of days that begins with `day`."""
    last: Day | None = None
    """Of a run of days whose end is named."""

    @property
    def timed(self) -> bool:
        """It names a moment, not just a day."""
        return bool(self.clock or (self.offset and self.offset.seconds))

    def within(self, period: "When") -> "When | None":
        """This day in the year or month that was said apart from it: "Easter" and "next year"."""
        if self.length or not isinstance(period.day, InMonth):
            return None
        month, is_year = period.day.month, period.length == Duration(months=12)
        match self.day:
            case Holiday() | LunarDay() if is_year:
                return replace(self, day=replace(self.day, year=month.year))
            case InMonth(month=Month(number=int(number))) if is_year:
                return replace(self, day=replace(self.day, month=Month(number, month.year)))
            case InMonth(month=Month(number=None)) if period.length == Duration(months=1):
                return replace(self, day=replace(self.day, month=month))
        return None

    def merged(self, other: "When") -> "When | None":
        if placed := self.within(other) or other.within(self):
            return placed
        said = {}
        for field in fields(self):
            ours, theirs = getattr(self, field.name), getattr(other, field.name)
            if ours and theirs and ours != theirs:
                return None
            said[field.name] = ours or theirs
        both = When(**said)
        if both.clock and both.part:
            clock = both.clock.during(both.part)
            return replace(both, clock=clock) if clock else None
        if both.clock == Clock(24) and isinstance(both.day, InMonth):
            return replace(both, clock=Clock(0))  # a date begins at its midnight, though "Friday at midnight" ends it
        return both

    def date(self, now: dt.datetime, lean: Lean = "ahead") -> dt.date:
        return self.moment(now, lean).date()

    def dates(self, now: dt.datetime, lean: Lean = "ahead") -> tuple[dt.date, dt.date]:
        """The first and the last day. Leaning ahead, a run of days that has begun starts today."""
        first = last = self.date(now, lean)
        if self.last:
            last = When(self.last).date(dt.datetime.combine(first, now.timetz()) if recurs(self.last) else now)
        elif self.length:
            last = When(offset=self.length + Duration(days=-1)).date(dt.datetime.combine(first, now.timetz()))
        return (now.date() if lean == "ahead" and first < now.date() <= last else first), last

    def moment(self, now: dt.datetime, lean: Lean = "ahead") -> dt.datetime:
        """In the zone of `now`, whose time of day stands in where no clock time was said.

        A time that the clocks skip or repeat is returned as it was said: see `is_skipped` and `is_repeated`.
        """
        offset, clock = self.offset or Duration(), self.clock
        try:
            day = offset.after(self.day.on(now.date(), lean) if self.day else now.date())
            moment = dt.datetime.combine(day, dt.time() if clock else now.time(), now.tzinfo)
            if clock:
                moment += dt.timedelta(hours=clock.hour, minutes=clock.minute, seconds=clock.second)
            if offset.seconds:
                moment = (moment.astimezone(dt.UTC) + dt.timedelta(seconds=offset.seconds)).astimezone(now.tzinfo)
        except DateError:
            raise
        except (OverflowError, ValueError) as error:
            raise DateError("out_of_range") from error
        return moment


def is_skipped(moment: dt.datetime) -> bool:
    """The clocks jump over this time when they go forward."""
    return _fold_gap(moment) < dt.timedelta()


def is_repeated(moment: dt.datetime) -> bool:
    """The clocks show this time twice when they go back."""
    return _fold_gap(moment) > dt.timedelta()


def _fold_gap(moment: dt.datetime) -> dt.timedelta:
    before, after = (moment.replace(fold=fold).utcoffset() or dt.timedelta() for fold in (0, 1))
    return before - after


def recurs(day: Day) -> bool:
    """In "Friday to Monday" the end is counted from the start; in "Friday to tomorrow" it is not."""
    match day:
        case InMonth(month=month):
            return month.shift is None and month.year is None
        case Weekday(weeks=None, side=0) | Holiday(year=None, side=0):
            return True
    return False


def _workdays_on(day: dt.date, count: int) -> dt.date:
    step = dt.timedelta(1 if count > 0 else -1)
    weeks = max(abs(count) - 1, 0) // 5
    day += step * 7 * weeks
    for _ in range(abs(count) - 5 * weeks):
        day += step
        while day.weekday() > FRIDAY:
            day += step
    return day
