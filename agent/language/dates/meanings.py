"""What the rules in numbers.toml and expressions.toml mean. A function that returns None rejects the match."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from agent.language.dates.days import CountedFrom, Day, DayOrMonth, FromToday, InMonth, Month, Weekday, Year
from agent.language.dates.holidays import Holiday, LunarDay
from agent.language.dates.when import Clock, DayPart, Duration, When

T = TypeVar("T")

SECONDS = {"second": 1, "minute": 60, "quarter_hour": 900, "hour": 3600}
DAYS = {"day": 1, "week": 7, "fortnight": 14}
MONTHS = {"month": 1, "year": 12, "decade": 120}
PARTS = {
    "dawn": DayPart("dawn", 0, 6),
    "morning": DayPart("morning", 6, 12),
    "midday": DayPart("midday", 11, 14),
    "afternoon": DayPart("afternoon", 12, 18),
    "evening": DayPart("evening", 17, 22),
    "night": DayPart("night", 18, 24),
}
SATURDAY = 5
A_FEW_DAYS = Duration(days=3)
LONGEST_IN_YEARS = 1000
"""2026年 is a year, not a length of time."""


def same(value: T) -> T:
    return value


# Numbers


def total(ones: int = 0, tens: int = 0, hundreds: int = 0, thousands: int = 0, myriads: int = 0) -> int:
    return ones + 10 * tens + 100 * hundreds + 1000 * thousands + 10_000 * myriads


def integer(digits: str, thousandths: str = "") -> int | None:
    return int(digits + thousandths) if not thousandths or (len(thousandths) == 3 and len(digits) <= 3) else None


def year_number(digits: str) -> int | None:
    return int(digits) if len(digits) == 4 and int(digits) >= 1000 else None


# Lengths of time


def stretch(amount: int | Fraction, unit: str, half: int = 0) -> Duration | None:
    amount += Fraction(1, 2) if half else 0
    if unit in SECONDS:
        return Duration(seconds=round(amount * SECONDS[unit]))
    if unit in DAYS:
        days, rest = divmod(amount * DAYS[unit], 1)
        return Duration(days=int(days), seconds=round(rest * 86_400))
    count = amount * MONTHS.get(unit, 1)
    if count % 1 or (unit == "year" and amount >= LONGEST_IN_YEARS):
        return None  # half a month is no definite number of days
    return Duration(months=int(count)) if unit in MONTHS else Duration(workdays=int(count))


def summed(first: Duration, second: Duration | None = None) -> Duration | None:
    """The larger unit comes first, so that "in 2 hours and 5 hours" stays two things."""
    if second is None:
        return first
    return first + second if second.length < first.length else None


# Days


def in_month(day: int, month: Month | None = None, counting: int | None = None) -> InMonth | None:
    if day == 0 or day > 31:
        return None
    return InMonth(month or Month(shift=0 if day == -1 or counting is not None else None), day, counting)


def in_year(month: int, day: int, year: Year | None = None) -> InMonth | None:
    return in_month(day, Month(month, year or Year())) if 1 <= month <= 12 else None


def year_first(year: str, month: str, day: str) -> InMonth | None:
    return in_year(int(month), int(day), Year(int(year))) if len(year) == 4 else None


def year_last(first: str, second: str, year: str = "", day_first: int = 0) -> Day | None:
    a, b = int(first), int(second)
    if len(year) not in (0, 4) or not (1 <= min(a, b) <= 12 and max(a, b) <= 31):
        return None
    if a != b and max(a, b) <= 12 and not day_first:
        return DayOrMonth(a, b)
    day, month = (a, b) if b <= 12 else (b, a)
    return InMonth(Month(month, Year(int(year)) if year else None), day)


def falling_on(weekday: int, day: Day) -> InMonth | None:
    return replace(day, falls_on=weekday) if isinstance(day, InMonth) else None


def coming(length: Duration = A_FEW_DAYS) -> When | None:
    return None if length.seconds or not length.length else When(FromToday(), length=length)


# Clock times


def dial(hour: int | str, minute: int | str = 0, second: int | str = 0, early: int = 0) -> Clock | None:
    """Digits arrive as written, since "09:30" is surely the morning while "9:30" may not be."""
    if any(isinstance(part, str) and len(part) != 2 for part in (minute, second)):
        return None
    if int(minute) > 59 or int(second) > 59 or early > 59 or (int(hour), int(minute)) > (24, 0):
        return None
    sure = not 1 <= int(hour) <= 12 or str(hour).startswith("0")
    if early:
        # Ten to twelve in the morning is 11:50, and ten to one in the afternoon 12:50.
        return Clock((int(hour) - 1) % 24 or 12, 60 - early, sure=sure)
    return Clock(int(hour), int(minute), int(second), sure)


def with_meridiem(clock: Clock, meridiem: int) -> Clock | None:
    if clock.hour > 12:
        return clock if meridiem and clock.hour < 24 else None
    return replace(clock, hour=clock.hour % 12 + meridiem, sure=True)


def at(clock: Clock | None = None, part: str | None = None, half: int | None = None) -> When | None:
    part = part if half is None else ("morning", "night")[half]
    return When(clock=clock).merged(When(part=PARTS[part])) if part else When(clock=clock)


# Putting them together


def on(day: Day | None = None, days: int = 0, part: str | None = None, night: int | None = None) -> When:
    part = part if night is None else ("morning", "night")[night]
    return When(day or FromToday(days), part=PARTS[part] if part else None)


def moved(by: Duration, anchor: When | None = None, sign: int = 1) -> When:
    return replace(anchor or When(), offset=by * sign)


def same_day(year: Year | None = None, month: Month | None = None, weeks: int = 0) -> When:
    """This day next year, next month or next week."""
    return When(offset=Duration(months=12 * year.shift if year else (month and month.shift) or 0, days=7 * weeks))


MEANINGS: dict[str, Callable[..., Any]] = {
    **{meaning.__name__: meaning for meaning in (same, total, integer, stretch, summed, in_month, in_year)},
    **{meaning.__name__: meaning for meaning in (year_first, year_last, falling_on, coming)},
    **{meaning.__name__: meaning for meaning in (dial, with_meridiem, at, on, moved, same_day)},
    "decimal": lambda whole, digits: Fraction(f"{whole}.{digits}"),
    "halves": lambda whole: whole + Fraction(1, 2),
    "quarters": lambda whole: Fraction(whole, 4),
    "days": lambda amount: Duration(days=amount),
    "minutes": lambda amount: Duration(seconds=60 * amount),
    "hours_and_minutes": lambda hours, minutes: Duration(seconds=3600 * hours + 60 * minutes) if minutes < 60 else None,
    "four_digits": year_number,
    "spoken_year": lambda century, rest=0: 100 * century + rest if 15 <= century <= 21 else None,
    "year_by_figures": lambda a, b, c, d: total(d, c, b, a) if a else None,
    "calendar_year": Year,
    "calendar_month": Month,
    "month_number": lambda whole: whole if 1 <= whole <= 12 else None,
    "day_of_month": lambda number: number if 1 <= number <= 31 else None,
    "from_today": FromToday,
    "holiday": Holiday,
    "weekday": Weekday,
    "lunar": lambda month, day, year=None: LunarDay(month, day, year) if 1 <= day <= 30 else None,
    "whole_week": lambda weeks: When(Weekday(0, weeks), length=Duration(days=7)),
    "weekend": lambda weeks: When(Weekday(SATURDAY, weeks), length=Duration(days=2)),
    "whole_month": lambda month: When(InMonth(month, 1), length=Duration(months=1)),
    "whole_year": lambda year: When(InMonth(Month(1, year), 1), length=Duration(months=12)),
    "through": lambda first, last: When(first, last=last),
    "two_digits": lambda digits: int(digits) if len(digits) == 2 else None,
    "compact": lambda digits: dial(digits[:-2], digits[-2:]) if len(digits) in (3, 4) else None,
    "late_dial": lambda hour, minute: dial(hour, minute) if len(hour) == 2 else None,  # 14h30, where 1h30 is a length
    "noon": lambda: Clock(12),
    "midnight": lambda: Clock(24),
    "merged": lambda first, second=None: first.merged(second) if second else first,
    "hour_of": lambda clock, when: when.merged(When(clock=clock)) if when.part else None,
    "now": When,
    "weekday_from": lambda weekday, day, side=1: When(CountedFrom(Weekday(weekday, side=side), day)),
    "next_to": lambda anchor, sign: moved(Duration(days=1), anchor, sign),
}
