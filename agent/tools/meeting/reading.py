"""Reads a request for a meeting. Times and the place are taken out first, and what is left is the title."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from agent.language import places
from agent.language.dates import Clock, Duration, When, schedules
from agent.language.dates.meanings import PARTS
from agent.language.patterns import READ, MaskedText, folded
from agent.text import Language
from agent.tools.meeting.details import Details, UnsettledTime, say
from agent.tools.meeting.times import length_in, take_times, with_times
from agent.tools.meeting.vocabulary import words
from agent.tools.meeting.zones import take_zone

LONGEST_MESSAGE = 1000
LONGEST_REPLY = 80
WELL_KNOWN = 200_000
"""The population above which a name is taken for the town, and not for a room or a café."""


@dataclass(frozen=True)
class ParsedMeeting:
    details: Details
    rest: str
    """The words that were not a time, a place, a subject or a courtesy."""


def is_command(text: str) -> bool:
    """Whether it tells someone to set a meeting up, as "I have a meeting tomorrow" does not."""
    return bool(words["command"].search(plain := folded(text)) and words["verb"].search(plain))


def is_change(text: str) -> bool:
    return bool(words["change"].search(folded(text)) or words["shift"].search(folded(text)))


def read(message: str, now: datetime, language: Language, that_day: str | None = None) -> ParsedMeeting:
    """`that_day` is the day that was last spoken of, in ISO 8601."""
    text = MaskedText(message)
    name = text.take(words["quoted"])
    condition = text.take(words["condition"])
    zone = take_zone(text, now)
    if (pointed := words["that_day"].search(text.folded)) and that_day:
        text.mask(pointed.span())
    whens, timing = take_times(text, language)
    if pointed and that_day and not any(when.day for when in whens):
        timing["day"] = date.fromisoformat(that_day)
    unread = words["unread_time"].search(words["subject_clause"].sub(lambda it: " " * len(it[0]), text.folded))
    doubt = say("unread", language, words=message[slice(*unread.span())].strip()) if unread else ""
    text.mask_all(words["opening"])
    location = text.take(words["place"]) or text.take(words["room"])
    name = name or text.take(words["named"])
    subject = _take_subject(text)
    rest = _rest(text)
    meal = next(
        (part for name, part in PARTS.items() if name in words.table and words[name].search(folded(rest))), None
    )
    details = Details(
        language=language,
        title=name or _title(rest, subject, language),
        location=location,
        usual_part=meal,
        condition=condition,
        zone=_zone_of(location) if zone is None else zone,
        **timing,
    )
    details = with_times(details, whens, now)
    return ParsedMeeting(details.model_copy(update={"doubt": doubt, "needs_day": True}) if doubt else details, rest)


def amended(details: Details, message: str, now: datetime) -> Details | None:
    """The details with what a reply or a change ("make it 4pm") gives; None if it says anything but times."""
    if len(message) > LONGEST_REPLY:
        return None
    text = MaskedText(message)
    if words["go_ahead"].fullmatch(text.folded) and details.condition:
        return details.model_copy(update={"condition": ""})
    if (way := words["shift"].search(text.folded)) and (by := length_in(text.folded)):
        return _shifted(details, by, way.lastgroup or "", text, now)
    text.mask_all(words["change"])
    zone = take_zone(text, now)
    whens, timing = take_times(text, details.language)
    rest = words["reply_padding"].sub(" ", text.folded).strip()
    if rest and not any(when.clock for when in whens) and (clock := schedules.clock_in(rest)):
        whens, rest = [*whens, When(clock=clock)], ""
    if rest or not (whens or timing or zone is not None):
        return None
    changes = {"doubt": "", **timing, **({} if zone is None else {"zone": zone})}
    if any(when.timed for when in whens):
        changes |= {"all_day": False, "until": timing.get("until")}
    return with_times(details.model_copy(update=changes), whens, now)


def _shifted(details: Details, by: Duration, way: str, text: MaskedText, now: datetime) -> Details | None:
    """ "Make it an hour later" counts from the meeting, and not from now."""
    for name in ("change", "shift", "direction"):
        text.mask_all(words[name])
    try:
        start = details.start(now)
    except UnsettledTime:
        return None
    if not take_times(text)[1] or words["reply_padding"].sub("", text.folded).strip():
        return None
    by, length = by * (-1 if way in ("earlier", "shorter") else 1), details.end(start) - start
    if way in ("longer", "shorter"):
        return with_times(details.model_copy(update={"until": None, "length": length + by.length}), [], now)
    moved = When(offset=by).moment(start)
    changes = {"day": moved.date(), "until": None, "length": length if details.until else details.length}
    if moved.date() != start.date():
        changes["day_of_month"] = None
    return details.model_copy(update=changes | ({} if details.all_day else {"clock": Clock(moved.hour, moved.minute)}))


def _zone_of(location: str) -> str | None:
    """A meeting in Tokyo is at Tokyo's time; one in "the Tokyo room" is not."""
    place = places.find(re.sub(r"(?i)^(?:the|our) | office$|办公室$|分公司$", "", location)) if location else None
    return place.zone if place and place.population > WELL_KNOWN else None


def _take_subject(text: MaskedText) -> str:
    found = words["subject"].search(text.folded)
    lead = text.typed[slice(*found.span("lead"))] if found else ""
    return lead + text.take(words["subject"])


def _rest(text: MaskedText) -> str:
    for name in ("padding", "loose_ends"):
        text.mask_all(words[name])
    rest = re.sub(f"[{READ} ]+", " ", text.typed).strip(" \n,.;:!?，。；：！？")
    rest = re.sub(r"(?<=[\u3400-\u9fff，]) (?=[\u3400-\u9fff，])| (?=,)", "", rest)
    article = words["article"].match(folded(rest))
    return rest[article.end() :] if article else rest


def _title(rest: str, subject: str, language: Language) -> str:
    if not rest or re.fullmatch("开?个?会", folded(rest)):
        rest = say("untitled", language)
    elif re.match("(?i)(?:with|for) ", rest):  # "book an hour with Ann"
        rest = f"{say('untitled', 'en')} {rest}"
    title = say("titled", language, title=rest, subject=subject) if subject else rest
    return title[0].upper() + title[1:]
