"""Makes a calendar file for a meeting. It books nothing and invites nobody."""

from datetime import UTC, datetime
from pathlib import Path

from agent import decorator
from agent.contract import Reading, Request, Tool, examples_in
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
from agent.language.patterns import MaskedText, folded
from agent.records import Result, Value
from agent.runtime.threads import in_thread
from agent.text import literal
from agent.tools.meeting import repeats
from agent.tools.meeting.calendar_file import calendar_file
from agent.tools.meeting.details import Details, UnsettledTime, say
from agent.tools.meeting.reading import LONGEST_MESSAGE, amended, is_change, is_command, read
from agent.tools.meeting.vocabulary import words

__all__ = ["amended", "build", "is_change", "is_command", "read"]

LONGEST_PLAIN = 200


def tool() -> Tool:
    return decorator.tool(
        answer,
        name="meeting",
        description="Schedule a meeting, call or appointment: makes a calendar (.ics) file with its title and time.",
        description_zh="安排会议、通话或约会：生成带标题和时间的日历（.ics）文件。",
        icon="📅",
        replays=True,
        examples=examples_in(Path(__file__).parent),
        timeout=None,
        showcase={
            "en": "Schedule a 30-minute meeting with Anna tomorrow at 3pm",
            "zh": "帮我安排明天下午3点的项目会议",
        },
        parse=parse,
    )


def parse(request: Request) -> Reading | None:
    text, earlier = request.text, request.earlier("meeting")
    if len(text) > LONGEST_PLAIN:
        return None
    if earlier and earlier.memo and "workflow" not in earlier.memo:  # A workflow takes the reply to its own question.
        goes_on = earlier.asks or is_change(text)
        if goes_on and (details := amended(Details.model_validate(earlier.memo), text, request.now)):
            return Reading(details.title, follows=True)
    if not words["command"].search(text.lower()):
        return None
    found = read(text, request.now, request.language)
    is_meeting = found.details.clock or words["sure_noun"].search(folded(text))
    is_plain = words["plain_title"].fullmatch(folded(found.rest)) and not words["not_plain"].search(folded(text))
    return Reading(found.details.title) if is_meeting and is_plain else None


async def answer(request: Request) -> Result:
    return await in_thread(_answer, request)  # The first call loads the calendar library.


def _answer(request: Request) -> Result:
    if len(request.text) > LONGEST_MESSAGE:
        return Result(tool="meeting", ok=False, text=say("too_long", request.language, limit=f"{LONGEST_MESSAGE:,}"))
    if words["calendar_work"].match(folded(request.text)):
        return Result(tool="meeting", ok=False, text=say("no_calendar", request.language))
    earlier = request.earlier("meeting")
    if words["not_wanted"].search(folded(request.text)) and not (earlier and earlier.memo.get("settled")):
        return Result(tool="meeting", ok=False, text=say("not_wanted", request.language))
    details = _details(request)
    memo = details.model_dump(mode="json")
    try:
        start = details.start(request.now)
    except UnsettledTime as question:
        return Result(tool="meeting", ok=False, asks=True, text=str(question), memo=memo)
    if details.condition and not (earlier and earlier.memo.get("settled")):
        text = say("conditional", request.language, condition=literal(details.condition))
        return Result(tool="meeting", ok=False, asks=True, text=text, memo=memo)
    end = details.end(start)
    return Result(
        tool="meeting",
        ok=True,
        text=_text(details, start, end, request.now),
        value=start.isoformat(),
        values=(Value(kind="moment", value=start.isoformat()), Value(kind="date", value=start.date().isoformat())),
        memo=memo,
        files=(calendar_file(details, start, end, request.now),),
    )


def _details(request: Request) -> Details:
    earlier = request.earlier("meeting")
    if earlier and earlier.memo:
        before = Details.model_validate(earlier.memo)
        if earlier.memo.get("settled"):  # A workflow has read the message already.
            return before
        if (request.follows or earlier.asks) and (details := amended(before, request.text, request.now)):
            return details
    details = read(request.text, request.now, request.language, request.recalled("date")).details
    if request.span and not details.condition:  # It may stand in a sentence that went to another tool.
        return details.model_copy(
            update={"condition": MaskedText(request.message[:LONGEST_MESSAGE]).take(words["condition"])}
        )
    return details


def _text(details: Details, start: datetime, end: datetime, now: datetime) -> str:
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
