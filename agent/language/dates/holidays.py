"""Holidays and lunar dates. The libraries that know them are imported when one is asked for."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any

from agent.language.dates.days import InMonth, Lean, Month, Year, occurrence
from agent.language.dates.errors import DateError
from agent.text import Language, toml_beside

LUNAR_YEARS = range(1900, 2101)
EASTER_YEARS = range(1583, 4100)


@cache
def listed() -> dict[str, dict[str, Any]]:
    return toml_beside(__file__, "holidays.toml")


@dataclass(frozen=True)
class Holiday:
    key: str
    year: Year | None = None
    side: int = 0
    """1 for "next Easter", -1 for "last Easter"."""

    def name(self, language: Language) -> str:
        return str(listed()[self.key][language])

    @property
    def country(self) -> str | None:
        """Whose date this is, where other countries have a day of the same name."""
        return listed()[self.key].get("country")

    def on(self, today: date, lean: Lean) -> date:
        if self.year:
            return _dates(self.key, self.year.of(today))[0]
        since = today + timedelta(self.side)
        lean = "back" if self.side < 0 else "ahead" if self.side else lean
        found = occurrence(lambda n: _dates(self.key, since.year + n), since, lean, reach=2)
        if found is None:
            raise DateError("no_such_day")
        return found


@dataclass(frozen=True)
class LunarDay:
    month: int
    day: int
    year: Year | None = None

    def on(self, today: date, lean: Lean) -> date:
        if self.year:
            found = next(iter(_from_lunar(self.year.of(today), self.month, self.day)), None)
        else:
            # The last lunar months fall in the next calendar year, so the search begins a year early.
            first = today.year - (lean != "back")
            found = occurrence(lambda n: _from_lunar(first + n, self.month, self.day), today, lean, reach=8)
        if found is None:
            raise DateError("no_such_day")
        return found


def write_lunar(day: date, language: Language) -> dict[str, object]:
    """The parts of a day's date in the Chinese calendar, for a sentence in this language."""
    from lunar_python import Solar

    _require(day.year, LUNAR_YEARS)
    lunar = Solar.fromYmd(day.year, day.month, day.day).getLunar()
    if language == "en":
        month = abs(lunar.getMonth())
        return {"month": f"leap month {month}" if lunar.getMonth() < 0 else f"month {month}", "day": lunar.getDay()}
    year = lunar.getYearInGanZhi() + lunar.getYearShengXiao()
    return {"year": year, "month": lunar.getMonthInChinese(), "day": lunar.getDayInChinese()}


@lru_cache(maxsize=1024)
def _dates(key: str, year: int) -> list[date]:
    """A holiday's dates in a calendar year: one as a rule, but the Islamic year is shorter."""
    rule = listed()[key]
    days = _by_rule(rule, year)
    if not days:
        raise DateError("year_not_listed", year=year)
    return [day + timedelta(rule.get("plus", 0)) for day in days]


def _by_rule(rule: dict[str, Any], year: int) -> list[date]:
    match rule:
        case {"date": [month, day]}:
            return [date(year, month, day)]
        case {"weekday": [month, weekday, nth]}:
            return [InMonth(Month(month, Year(year)), nth, counting=weekday).on(date.min, "ahead")]
        case {"easter": method}:
            from dateutil.easter import easter

            _require(year, EASTER_YEARS)
            return [easter(year, method)]
        case {"lunar": [month, day]}:
            _require(year, LUNAR_YEARS[1:])
            both = [*_from_lunar(year - 1, month, day), *_from_lunar(year, month, day)]
            return [found for found in both if found.year == year]
        case {"term": term}:
            from lunar_python import Lunar

            _require(year, LUNAR_YEARS)
            return [date.fromisoformat(Lunar.fromYmd(year, 6, 1).getJieQiTable()[term].toYmd())]
        case _:
            return _from_calendar(rule["listed"][0], rule["listed"][1], year)


def _from_calendar(country: str, name: str, year: int) -> list[date]:
    """The first day of each run of days that a country's calendar has under this name."""
    from holidays import country_holidays

    categories = ("public", "school") if country == "IL" else None
    calendar = country_holidays(country, years=year, language="en_US", categories=categories)
    days = {day for day in calendar for title in calendar.get_list(day) if title.split(" (")[0] == name}
    # A run that holds 1 January began in the year before.
    return sorted(day for day in days if day - timedelta(1) not in days and day.timetuple().tm_yday > 1)


@lru_cache(maxsize=1024)
def _from_lunar(year: int, month: int, day: int) -> list[date]:
    from lunar_python import Lunar, LunarMonth

    _require(year, LUNAR_YEARS)
    if day > LunarMonth.fromYm(year, month).getDayCount():
        return []
    return [date.fromisoformat(Lunar.fromYmd(year, month, day).getSolar().toYmd())]


def _require(year: int, known: range) -> None:
    if year not in known:
        raise DateError("year_not_listed", year=year)
