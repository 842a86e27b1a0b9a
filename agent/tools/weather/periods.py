"""The days or hours that a question is about, counted in the place's own zone."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from agent.language import dates
from agent.language.dates import Duration, When
from agent.tools.weather.reading import WeatherQuestion

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
HOURS_AHEAD, DAYS_AHEAD = 12, 7
"""For "later" and "when will it stop?", which name no end."""
EARLIEST_HOUR = 7
"""Without am or pm, an earlier one is taken to be after noon."""


@dataclass(frozen=True)
class ForecastPeriod:
    """From the first day or hour to the last, both included, as the place's clocks show them."""

    unit: Literal["now", "hours", "days"]
    first: datetime
    last: datetime


def periods(question: WeatherQuestion, now: datetime) -> list[ForecastPeriod]:
    """`now` is in the place's zone. Raises a DateError for a day that does not exist."""
    if question.moment:
        hour = _hour(question.moment.astimezone(now.tzinfo))
        return [ForecastPeriod("hours", hour, hour)]
    days = [when for when in map(dates.read, question.days) if isinstance(when, When)]
    hours = [said for said in map(dates.read, question.hours) if said]
    if not days and not hours:
        return [_open_ended(question.outlook, now)]
    found = [_period(day, said, now) for day in days or [When()] for said in hours or [When()]]
    if question.outlook == "hourly" and (day := found[0]).unit == "days" and day.first == day.last:
        found[0] = ForecastPeriod("hours", max(day.first, _hour(now)), day.first + DAY - HOUR)
    return list(dict.fromkeys(found))


def _open_ended(outlook: str, now: datetime) -> ForecastPeriod:
    if outlook == "hourly":
        return ForecastPeriod("hours", _hour(now), _hour(now) + (HOURS_AHEAD - 1) * HOUR)
    if outlook == "week":
        return _days(now.date(), now.date() + (DAYS_AHEAD - 1) * DAY)
    return ForecastPeriod("now", _hour(now), _hour(now))


def _period(day: When, said: When | Duration, now: datetime) -> ForecastPeriod:
    if isinstance(said, Duration):
        if said.seconds:
            start = _hour(day.moment(now))
            return ForecastPeriod("hours", start, start + min(said.length, 2 * DAY))
        return _days(*replace(day, length=said).dates(now))
    when = day.merged(said) or replace(day, clock=said.clock, part=said.part)
    first, last = when.dates(now)
    if first != last or not (when.timed or when.part):
        return _days(first, last)
    if when.timed:
        hour = _hour(_moment(when, now))
        return ForecastPeriod("hours", hour, hour)
    assert when.part
    start, end = (datetime.combine(first, time()) + hour * HOUR for hour in (when.part.start, when.part.end - 1))
    if end < _hour(now) and not (when.day or when.offset):
        start, end = start + DAY, end + DAY
    return ForecastPeriod("hours", max(start, _hour(now)) if end >= _hour(now) else start, end)


def _moment(when: When, now: datetime) -> datetime:
    """With no day, or no am or pm, the reading that comes next."""
    clock, readings = when.clock, [when]
    if clock and not clock.sure and clock.hour < 12:
        after_noon = replace(when, clock=replace(clock, hour=clock.hour + 12))
        readings = [after_noon] if clock.hour < EARLIEST_HOUR else [when, after_noon]
    moments = [reading.moment(now) for reading in readings]
    if not (when.day or when.offset):
        moments.append(moments[0] + DAY)
    return next((moment for moment in moments if _hour(moment) >= _hour(now)), moments[0])


def _days(first: date, last: date) -> ForecastPeriod:
    return ForecastPeriod("days", datetime.combine(first, time()), datetime.combine(max(first, last), time()))


def _hour(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0, tzinfo=None)
