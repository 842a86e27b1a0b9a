"""Writes a meeting as an iCalendar file."""

import re
from datetime import UTC, datetime, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

from agent.language.dates import is_repeated
from agent.records import File
from agent.tools.meeting import repeats
from agent.tools.meeting.details import Details

YEAR = timedelta(days=366)


def calendar_file(details: Details, start: datetime, end: datetime, now: datetime) -> File:
    from icalendar import Alarm, Calendar, Event, Timezone, vRecur

    event = Event()
    event.add("uid", str(uuid4()))
    event.add("dtstamp", now.astimezone(UTC))
    event.add("summary", _printable(details.title))
    calendar, span = Calendar(), (start.date() - YEAR, start.date() + (10 if details.repeat else 1) * YEAR)
    calendar.add("prodid", "-//Switchboard//Meeting//EN")
    calendar.add("version", "2.0")
    if details.repeat and start.utcoffset() and not (details.all_day or isinstance(start.tzinfo, ZoneInfo)):
        # A rule counts weekdays in the zone of its start, so even a bare offset must be one.
        zone = f"UTC{start:%z}"
        calendar.add_component(Timezone.from_tzinfo(start.tzinfo or UTC, zone, *span))
        for name, moment in (("dtstart", start), ("dtend", end)):
            event.add(name, moment.replace(tzinfo=None), {"TZID": zone})
    else:
        for name, moment in (("dtstart", start), ("dtend", end)):
            event.add(name, moment.date() if details.all_day else moment if details.repeat else _zoned(moment))
    if details.location:
        event.add("location", _printable(details.location))
    if details.repeat:
        times = repeats.count(details, start)
        event.add("rrule", vRecur.from_ical(repeats.rule(details, start) + (f";COUNT={times}" if times else "")))
    if details.reminder:
        alarm = Alarm()
        for name, value in {"action": "DISPLAY", "description": event["summary"], "trigger": -details.reminder}.items():
            alarm.add(name, value)
        event.add_component(alarm)
    calendar.add_component(event)
    calendar.add_missing_timezones(*span)
    name = "-".join(re.findall(r"\w+", details.title))[:60] or "meeting"
    return File(name=f"{name}.ics", media_type="text/calendar", content=calendar.to_ical().decode())


def _zoned(moment: datetime) -> datetime:
    """A bare offset has no name that a calendar knows, and a time that occurs twice is plain only in UTC."""
    return moment if isinstance(moment.tzinfo, ZoneInfo) and not is_repeated(moment) else moment.astimezone(UTC)


def _printable(text: str) -> str:
    """The format has an escape for a line break, and allows no other control character."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", "\n".join(text.splitlines()))
