"""Words a meeting that has been made."""

from datetime import UTC, datetime

from agent.language.dates import (
    Duration,
    is_repeated,
    write_date,
    write_duration,
    write_moment,
    write_offset,
    write_time,
)
from agent.language.dates.wording import write_pattern
from agent.text import literal
from agent.tools.meeting import repeats
from agent.tools.meeting.details import Details, say


def described(details: Details, start: datetime, end: datetime, now: datetime) -> str:
    language = details.language
    lines = [say("all_day", language, date=write_date(start.date(), language))] if details.all_day else []
    lines = lines or _time_lines(details, start, end, now)
    if details.location:
        lines.append(say("location", language, location=literal(" ".join(details.location.split()))))
    if details.repeat:
        lines.append(_repetition(details, start))
    if details.reminder:
        lead = Duration(days=details.reminder.days, seconds=details.reminder.seconds)
        lines.append(say("reminder", language, length=write_duration(lead, language)))
    heading = say("made", language, title=literal(" ".join(details.title.split())))
    return "\n\n".join([heading, "\n".join(f"- {line}" for line in lines), say("not_booked", language)])


def _repetition(details: Details, start: datetime) -> str:
    language, key = details.language, details.repeat
    day, weekday = details.day_of_month or (start.day, None)
    if key == "monthly" and weekday is not None:
        key = "monthly_on_last_weekday" if day < 0 else "monthly_on_weekday"
    elif key == "monthly" and not 0 < day <= repeats.SHORTEST_MONTH:
        key = "monthly_at_the_end" if day < 0 else "monthly_or_last"
    nth = dict(enumerate(("first", "second", "third", "fourth"), 1)).get(day)
    line = say(key, language, day=day, nth=nth, weekday=write_pattern(start.date(), "EEEE", language))
    return say("times", language, line=line, count=count) if (count := repeats.count(details, start)) else line


def _time_lines(details: Details, start: datetime, end: datetime, now: datetime) -> list[str]:
    language = details.language
    zone = ", ".join(dict.fromkeys((getattr(start.tzinfo, "key", write_offset(start)), write_offset(start))))
    length = Duration(seconds=round((end.astimezone(UTC) - start.astimezone(UTC)).total_seconds()))
    lines = [
        say("starts", language, moment=write_moment(start, language), zone=literal(zone)),
        say(
            "lasts" if details.length or details.until else "lasts_by_default",
            language,
            length=write_duration(length, language),
        ),
    ]
    if (yours := start.astimezone(now.tzinfo)).utcoffset() != start.utcoffset():
        lines.insert(1, say("your_time", language, moment=write_moment(yours, language)))
    if details.is_guessed:
        lines.append(say("guessed", language, time=write_time(start)))
    if is_repeated(start):
        lines.append(say("repeated", language, time=write_time(start)))
    return lines
