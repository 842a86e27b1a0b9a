"""Dates, times and lengths of time as each language writes them. Times are on the 24-hour clock."""

from datetime import date, datetime, time, timedelta
from functools import cache
from typing import TYPE_CHECKING

from agent.language.dates.errors import say
from agent.language.dates.when import Duration
from agent.text import Language

if TYPE_CHECKING:
    from babel import Locale

DATE_PATTERNS = {
    ("en", True): "EEEE d MMMM y",
    ("en", False): "EEEE d MMMM",
    ("zh", True): "y年M月d日EEEE",
    ("zh", False): "M月d日EEEE",
}


@cache
def _locale(language: Language) -> "Locale":
    from babel import Locale

    return Locale(language)


def write_pattern(day: date, pattern: str, language: Language) -> str:
    """A date by a CLDR pattern, such as "MMMM y"."""
    from babel.dates import format_date

    return format_date(day, pattern, _locale(language))


def write_date(day: date, language: Language, *, year: bool = True) -> str:
    """Saturday 7 March 2026, or 2026年3月7日星期六."""
    return write_pattern(day, DATE_PATTERNS[language, year], language)


def write_time(moment: datetime | time) -> str:
    return f"{moment:%H:%M}"


def write_moment(moment: datetime, language: Language, *, year: bool = True) -> str:
    """16:30 on Saturday 7 March 2026, or 2026年3月7日星期六 16:30."""
    return say("moment", language, time=write_time(moment), date=write_date(moment.date(), language, year=year))


def write_offset(moment: datetime) -> str:
    """UTC, UTC+9 or UTC-3:30."""
    total = round((moment.utcoffset() or timedelta()).total_seconds() / 60)
    hours, minutes = divmod(abs(total), 60)
    return f"UTC{'-' if total < 0 else '+'}{hours}{f':{minutes:02}' if minutes else ''}" if total else "UTC"


def write_duration(duration: Duration, language: Language) -> str:
    """1 hour 30 minutes, or 1小时30分钟. It has no sign."""
    years, months = divmod(abs(duration.months), 12)
    hours, seconds = divmod(abs(duration.seconds), 3600)
    counts = {"year": years, "month": months, "day": abs(duration.days), "workday": abs(duration.workdays)}
    counts |= {"hour": hours, "minute": seconds // 60, "second": seconds % 60}
    parts = [write_count(count, unit, language) for unit, count in counts.items() if count]
    return (" " if language == "en" else "").join(parts) or write_count(0, "minute", language)


def write_count(count: int, unit: str, language: Language) -> str:
    return say(unit, language, count=f"{count:,}", s="" if count == 1 else "s")
