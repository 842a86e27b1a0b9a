"""Reads a request for a meeting. Times and the place are taken out first, and what is left is the title."""

import re
from dataclasses import dataclass
from datetime import datetime

from agent.language import places
from agent.language.dates import When
from agent.language.patterns import READ, Unread, folded
from agent.text import Language
from agent.tools.meeting.details import Details, say
from agent.tools.meeting.times import clock_in, take_times, with_times
from agent.tools.meeting.words import words
from agent.tools.meeting.zones import take_zone

LONGEST_MESSAGE = 1000
LONGEST_REPLY = 80
WELL_KNOWN = 200_000
"""The population above which a name is taken for the town, and not for a room or a café."""


@dataclass(frozen=True)
class Read:
    details: Details
    rest: str
    """The words that were not a time, a place, a subject or a courtesy."""


def is_command(text: str) -> bool:
    """Whether it tells someone to set a meeting up, as "I have a meeting tomorrow" does not."""
    return bool(words["command"].search(plain := folded(text)) and words["verb"].search(plain))


def read(message: str, now: datetime, language: Language) -> Read:
    text = Unread(message)
    name = text.take(words["quoted"])
    zone = take_zone(text, now)
    whens, timing = take_times(text)
    unread = words["unread_time"].search(text.folded)
    doubt = say("unread", language, words=message[slice(*unread.span())].strip()) if unread else ""
    text.blot_all(words["opening"])
    location = text.take(words["place"]) or text.take(words["room"])
    name = name or text.take(words["named"])
    subject = _take_subject(text)
    rest = _rest(text)
    details = Details(
        language=language,
        title=name or _title(rest, subject, language),
        location=location,
        zone=_zone_of(location) if zone is None else zone,
        **timing,
    )
    details = with_times(details, whens, now)
    return Read(details.model_copy(update={"doubt": doubt, "needs_day": True}) if doubt else details, rest)


def amended(details: Details, message: str, now: datetime) -> Details | None:
    """The details with what a reply or a change ("make it 4pm") gives; None if it says anything but times."""
    if len(message) > LONGEST_REPLY:
        return None
    text = Unread(message)
    text.blot_all(words["change"])
    zone = take_zone(text, now)
    whens, timing = take_times(text)
    rest = words["reply_padding"].sub(" ", text.folded).strip()
    if rest and not any(when.clock for when in whens) and (clock := clock_in(rest)):
        whens, rest = [*whens, When(clock=clock)], ""
    if rest or not (whens or timing or zone is not None):
        return None
    changes = {"doubt": "", **timing, **({} if zone is None else {"zone": zone})}
    if any(when.timed for when in whens):
        changes |= {"all_day": False, "until": timing.get("until")}
    return with_times(details.model_copy(update=changes), whens, now)


def _zone_of(location: str) -> str | None:
    """A meeting in Tokyo is at Tokyo's time; one in "the Tokyo room" is not."""
    place = places.find(re.sub(r"(?i)^(?:the|our) | office$|办公室$|分公司$", "", location)) if location else None
    return place.zone if place and place.population > WELL_KNOWN else None


def _take_subject(text: Unread) -> str:
    found = words["subject"].search(text.folded)
    lead = text.typed[slice(*found.span("lead"))] if found else ""
    return lead + text.take(words["subject"])


def _rest(text: Unread) -> str:
    for name in ("padding", "loose_ends"):
        text.blot_all(words[name])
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
