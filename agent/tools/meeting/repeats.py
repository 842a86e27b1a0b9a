"""How a meeting repeats, as iCalendar's RRULE."""

from datetime import datetime
from typing import TYPE_CHECKING

from dateutil.rrule import rrulestr

if TYPE_CHECKING:
    from agent.tools.meeting.details import Details

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
RULES = {
    "daily": "FREQ=DAILY",
    "weekdays": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "weekly": "FREQ=WEEKLY",
    "fortnightly": "FREQ=WEEKLY;INTERVAL=2",
    "monthly": "FREQ=MONTHLY",
}
SHORTEST_MONTH = 28


def rule(details: "Details", start: datetime) -> str:
    """A plain monthly rule would skip the months that lack its day."""
    day, weekday = details.day_of_month or (start.day, None)
    if details.repeat != "monthly":
        return RULES[details.repeat]
    if weekday is not None:
        return f"FREQ=MONTHLY;BYDAY={day}{WEEKDAYS[weekday]}"
    if SHORTEST_MONTH < day < 31:
        return f"FREQ=MONTHLY;BYMONTHDAY={','.join(map(str, range(SHORTEST_MONTH, day + 1)))};BYSETPOS=-1"
    return f"FREQ=MONTHLY;BYMONTHDAY={-1 if day == 31 else day}"


def first(details: "Details", start: datetime, now: datetime) -> datetime:
    """The first time that the meeting comes round, from this start on and still to come."""
    repeats = rrulestr(rule(details, start).replace(";INTERVAL=2", ""), dtstart=start)
    found: datetime = repeats.after(max(start, now), inc=True)
    return found


def count(details: "Details", start: datetime) -> int | None:
    """How often it takes place, where it ends."""
    if not details.repeats_for:
        return None
    end = datetime.combine(details.repeats_for.after(start.date()), start.timetz())
    return sum(each < end for each in rrulestr(rule(details, start), dtstart=start).between(start, end, inc=True))
