"""Takes a meeting's day, time, length, reminder and repetition out of a message.

Not every word of time is the meeting's. "Monday's launch" and "the 4 hour outage" are what it is about, and stay.
"""

import re
from datetime import datetime, timedelta
from typing import Any

from agent.language import dates
from agent.language.dates import Clock, DateError, DateMention, Duration, When
from agent.language.dates.days import FromToday, Weekday
from agent.language.dates.schedules import take_range, take_repetition
from agent.language.patterns import READ, MaskedText
from agent.records import Span
from agent.text import Language
from agent.tools.meeting.details import LONGEST, Details, say
from agent.tools.meeting.vocabulary import words

MOST_MONTHS = 120


def take_times(text: MaskedText, language: Language = "en") -> tuple[list[When], dict[str, Any]]:
    """The days and times as said, and the other details of time, which need no calendar."""
    found: dict[str, Any] = {}
    if (asked := words["reminder"].search(text.folded)) and (lead := length_in(asked[0])):
        text.mask(asked.span())
        found["reminder"] = lead.length
    if repetition := take_repetition(text, not_after=words["before_subject"]):
        found |= {"repeat": repetition.frequency, "day_of_month": None}
        if day := repetition.day:
            found |= {"day_of_month": (day.day, day.counting), "day": None, "needs_day": False}
    if text.mask_all(words["all_day"]):
        found["all_day"] = True
    start, until = take_range(text)
    whens = [When(clock=start)] if until and start else []
    found |= {"until": until, "length": None} if until else {}
    for said, span in _own(text, dates.scan(_for_scanning(text.folded)), found, language):
        text.mask(span)
        if isinstance(said, When):
            whens.append(said)
        elif "repeat" in found and not said.seconds and said.length <= timedelta(days=30 * MOST_MONTHS):
            found["repeats_for"] = said
        elif found.get("length") not in (None, said.length):
            found["doubt"] = say("two_lengths", language)
        else:
            found |= {"length": said.length, "until": until}
    return whens, found


def length_in(text: str) -> Duration | None:
    """The one length of time in a text, whichever way its words point."""
    said = [each for each, _ in dates.scan(_for_scanning(words["direction"].sub(";", text)))]
    return said[0] if len(said) == 1 and isinstance(said[0], Duration) else None


def _own(text: MaskedText, mentions: list[DateMention], found: dict[str, Any], language: Language) -> list[DateMention]:
    """The mentions that are about the meeting itself. One that may or may not be leaves a doubt in `found`."""
    subject = words["subject_clause"].search(text.folded)
    start, end = subject.span("it") if subject else (0, 0)
    own = [each for each in mentions if not (start <= each.span[0] < end or _is_attribute(text.folded, each.span))]
    inside = [mention for mention in mentions if start <= mention.span[0] < end]
    has_day = any(isinstance(said, When) and (said.day or said.offset) for said, _ in own)
    has_clock = any(isinstance(said, When) and said.timed for said, _ in own) or "until" in found
    trailing: list[DateMention] = []
    for said, span in reversed(inside):
        if _describes(text.folded, span, start, trailing[0].span[0] if trailing else end):
            break
        if isinstance(said, Duration) and not text.folded.endswith("for ", 0, span[0]):
            break
        if isinstance(said, When) and ((said.day and has_day) or (said.timed and has_clock)):
            break
        if isinstance(said, When) and has_clock and said.day and not isinstance(said.day, FromToday):
            found |= {"doubt": say("whose_day", language, words=text.typed[slice(*span)]), "needs_day": True}
            break
        trailing.insert(0, DateMention(said, span))
    return own + trailing


def _is_attribute(text: str, span: Span) -> bool:
    """As in "with the 24 hour support team" and "for Monday's launch"."""
    is_possessive = words["possessive"].match(text, span[1]) and words["noun"].search(text, 0, span[0])
    return bool(is_possessive or words["before_attribute"].search(text, 0, span[0]))


def _describes(text: str, span: Span, subject_start: int, following: int) -> bool:
    """Whether words of time inside the subject are a part of it: they open it, or more of it follows them."""
    is_led = span[0] == subject_start or words["determiner"].search(text, 0, span[0])
    return bool(is_led) or not words["after_subject"].match(text[span[1] : following])


def _for_scanning(text: str) -> str:
    text = words["not_a_time"].sub(lambda found: READ * len(found[0]), text)
    text = re.sub(r"(?<=\d)-(?=[mhd])", " ", text)  # 30-minute
    return words["after_length"].sub(lambda found: found[0].replace(" on", " ; ").replace(" from", " ; at"), text)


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
        has_passed = when.clock and when.clock.sure and when.moment(now) < now
        if isinstance(when.day, Weekday) and when.day == Weekday(when.day.weekday) and has_passed:
            first = last = first + timedelta(weeks=1)  # "Tuesday at 8am", said on a Tuesday at ten
        changes |= {"day": first if first == last else None, "needs_day": first != last}
    if when.part:
        changes["part"] = when.part
    if when.clock:
        changes["clock"] = when.clock
    return changes
