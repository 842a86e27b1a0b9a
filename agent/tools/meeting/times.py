"""Takes a meeting's day, time, length and repetition out of a message."""

import re
from datetime import datetime
from typing import Any

from agent.language import dates
from agent.language.dates import Clock, DateError, Duration, When
from agent.language.patterns import READ, Unread
from agent.tools.meeting.details import LONGEST, Details, say
from agent.tools.meeting.words import words

REPEATS = ("weekdays", "daily", "fortnightly", "monthly", "weekly")


def take_times(text: Unread) -> tuple[list[When], dict[str, Any]]:
    """The days and times as said, and the other details of time, which need no calendar."""
    found: dict[str, Any] = {}
    if repeat := _take_repeat(text):
        found["repeat"] = repeat
    if text.blot_all(words["all_day"]):
        found["all_day"] = True
    whens = []
    start, until = _take_range(text)
    if until:
        whens += [When(clock=start)] if start else []
        found |= {"until": until, "length": None}
    for said, span in dates.scan(_for_scanning(text.folded)):
        text.blot(span)
        if isinstance(said, Duration):
            found |= {"length": said.length} if until else {"length": said.length, "until": None}
        else:
            whens.append(said)
    return whens, found


def _take_repeat(text: Unread) -> str | None:
    for repeat in REPEATS:
        said = words[repeat].finditer(text.folded)
        if spans := [each.span() for each in said if not words["before_subject"].search(text.folded, 0, each.start())]:
            for span in spans:
                text.blot(span)
            return repeat
    return None


def _for_scanning(text: str) -> str:
    text = words["not_a_time"].sub(lambda found: READ * len(found[0]), text)
    text = re.sub(r"(?<=\d)-(?=[mhd])", " ", text)  # 30-minute
    return words["after_length"].sub(lambda found: found[0].replace(" on", " ; ").replace(" from", " ; at"), text)


def _take_range(text: Unread) -> tuple[Clock | None, Clock | None]:
    """The two ends of "2-3:30pm". A Chinese start is left in the text, with the day that leads it."""
    found = words["range"].search(text.folded) or words["range_zh"].search(text.folded)
    if not found or ((month := words["before_range"].search(text.folded, 0, found.start())) and not month["day"]):
        return None, None
    start, end = (
        clock_in(said) for said in (found.groupdict().get("start") or found.groupdict().get("after"), found["end"])
    )
    if end:
        text.blot(found.span())
    return start, end


def clock_in(text: str | None) -> Clock | None:
    """The clock time that a text is, where one is expected: so even a bare "3"."""
    when = text and (dates.read(f"at {text}") or dates.read(text))
    return when.clock if isinstance(when, When) else None


def with_times(details: Details, whens: list[When], now: datetime) -> Details:
    """The details with a new day or time in place of the old, or with a doubt that says why not."""
    when: When | None = When()
    for part in whens:
        when = when and when.merged(part)
    if when is None:
        return _doubting(details, say("two_times", details.language))
    if details.length is not None and not 0 < details.length.total_seconds() <= LONGEST.total_seconds():
        return details.model_copy(update={"length": None, "doubt": say("length", details.language, days=LONGEST.days)})
    try:
        return details.model_copy(update=_changes(when, details.here(now))) if whens else details
    except DateError as error:
        return _doubting(details.model_copy(update={"clock": when.clock}), error.text(details.language))


def _doubting(details: Details, doubt: str) -> Details:
    return details.model_copy(update={"doubt": doubt, "day": None, "needs_day": True})


def _changes(when: When, now: datetime) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    if when == When() or (when.timed and not when.clock):  # "now", "in two hours"
        moment = when.moment(now)
        return {"day": moment.date(), "needs_day": False, "clock": Clock(moment.hour, moment.minute)}
    if when.day or when.offset:
        first, last = When(when.day, offset=when.offset, length=when.length, last=when.last).dates(now)
        changes |= {"day": first if first == last else None, "needs_day": first != last}
    if when.part:
        changes["part"] = when.part
    if when.clock:
        changes["clock"] = when.clock
    return changes
