"""Writes a meeting as an iCalendar file."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from agent.language.dates import is_repeated
from agent.records import File
from agent.tools.meeting.details import Details

RULES: dict[str, dict[str, Any]] = {
    "daily": {"freq": "daily"},
    "weekdays": {"freq": "weekly", "byday": ["MO", "TU", "WE", "TH", "FR"]},
    "weekly": {"freq": "weekly"},
    "fortnightly": {"freq": "weekly", "interval": 2},
    "monthly": {"freq": "monthly"},
}
YEAR = timedelta(days=366)


def calendar_file(details: Details, start: datetime, end: datetime, now: datetime) -> File:
    from icalendar import Calendar, Event

    event = Event()
    event.add("uid", str(uuid4()))
    event.add("dtstamp", now.astimezone(UTC))
    event.add("summary", _printable(details.title))
    event.add("dtstart", start.date() if details.all_day else _zoned(start))
    event.add("dtend", end.date() if details.all_day else _zoned(end))
    if details.location:
        event.add("location", _printable(details.location))
    if details.repeat:
        event.add("rrule", RULES[details.repeat])
    calendar = Calendar()
    calendar.add("prodid", "-//Switchboard//Meeting//EN")
    calendar.add("version", "2.0")
    calendar.add_component(event)
    calendar.add_missing_timezones(start.date() - YEAR, start.date() + (10 if details.repeat else 1) * YEAR)
    name = "-".join(re.findall(r"\w+", details.title))[:60] or "meeting"
    return File(name=f"{name}.ics", media_type="text/calendar", content=calendar.to_ical().decode())


def _zoned(moment: datetime) -> datetime:
    """A bare offset has no name that a calendar knows, and a time that occurs twice is plain only in UTC."""
    return moment if isinstance(moment.tzinfo, ZoneInfo) and not is_repeated(moment) else moment.astimezone(UTC)


def _printable(text: str) -> str:
    """The format has an escape for a line break, and allows no other control character."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", "\n".join(text.splitlines()))
