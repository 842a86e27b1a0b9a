"""Dates inside sentences: "checking in on 28 March and leaving on 4 April, how many nights is that?"

Each mention gets a role, learned from stories.*.txt: the `start` or the `end`, a `length`, a `pause`, the place that a
time is `from` or is wanted `to`. A reader for each kind of question must then use every one.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

from agent.contract import Offer, Request
from agent.language import dates
from agent.language.dates import Clock, DateError, Duration, When
from agent.language.dates.days import FromToday, InMonth
from agent.language.dates.holidays import Holiday
from agent.language.negation import is_hedged
from agent.language.patterns import folded
from agent.language.roles import ASIDE, NONE, QUESTION, STOP, Labelling, Tagger, labelled_beside, recombined
from agent.language.units import units
from agent.records import Span
from agent.text import toml_beside
from agent.tools.prefit import trained_roles
from agent.tools.time.conversation import ParsedTimeRequest
from agent.tools.time.pieces import Segmenter
from agent.tools.time.questions import TimeQuestion
from agent.tools.time.sentence import NOW
from agent.tools.time.zones import HERE, say

SURE, LEAST, UNFIT = 0.85, 0.3, 0.1
"""A reading needs this share of the probability, and this much in all. Unfit labellings weigh so little."""
MOST_MENTIONS, LONGEST_CHANGE, SHORTEST = 8, 60, 36
CUES = {name: re.compile(pattern, re.ASCII) for name, pattern in toml_beside(__file__, "cues.toml")["stories"].items()}
WANTS = {"age": "an_age", "between": "a_count", "count": "a_count"} | dict.fromkeys(
    ("time", "date", "conversion"), "a_moment"
)
UNITS = ("WORKDAYS", "WEEKS", "MONTHS", "HOURS", "MINUTES", "DAYS")


@dataclass(frozen=True)
class TimeMention:
    span: Span
    value: Any
    """A When, a Duration or a place; None for a number that is none of them."""

    @property
    def traits(self) -> tuple[str, ...]:
        match value := self.value:
            case When():
                kind = (
                    "offset"
                    if value.offset
                    else "run"
                    if value.length or value.last
                    else "day"
                    if value.day
                    else "clock"
                )
                return kind, f"{type(value.day).__name__} {bool(value.clock)}", f"year {_has_year(value)}"
            case Duration():
                return "length", f"by the clock {bool(value.seconds)}"
        return ("number" if value is None else "place",)


@lru_cache(maxsize=32)
def mentions(text: str) -> list[TimeMention]:
    found: list[TimeMention] = []
    for value, span in dates.scan(text):
        is_next = found and not text[found[-1].span[1] : span[0]].strip() and isinstance(found[-1].value, When)
        if is_next and isinstance(value, When) and value.part and (both := found[-1].value.merged(value)):
            found[-1] = TimeMention((found[-1].span[0], span[1]), both)  # "6:15 tomorrow" and "morning"
        elif value != NOW and not (
            is_next and isinstance(value, When) and isinstance(value.day, Holiday)
        ):  # 6月7号高考
            found.append(TimeMention(span, value))
    named = [piece for piece in Segmenter(text).with_places() if piece.label == "PLACE"]
    others = [TimeMention((piece.start, piece.end), piece.value) for piece in named]
    for other in (*others, *(TimeMention(number.span(), None) for number in re.finditer(r"\d+(?:[.:,]\d+)*", text))):
        if not any(each.span[0] < other.span[1] and other.span[0] < each.span[1] for each in found):
            found.append(other)
    return sorted(found, key=lambda mention: mention.span)


def training_examples(others: Sequence[str] = ()) -> list[str]:
    lines = [line for line in labelled_beside(__file__, others) if not line.startswith(NONE) or _asks(line)]
    return [*lines, *recombined(lines, [])]


@cache
def tagger() -> Tagger:
    return Tagger(trained_roles("time"))


def _asks(text: str) -> bool:
    return bool(CUES["asks"].search(folded(text)))


def story_in(request: Request) -> ParsedTimeRequest | None:
    """A part of a message is no story where the rest has a number, which may change the answer."""
    if request.span and not request.amends and re.search(r"\d", request.message.replace(request.text, "")):
        return None
    if retold := _retold(request):
        understood = _story(replace(request, message=retold, span=None, history=request.history[:-1]))
        return understood and replace(understood, follows=True)
    return _story(request)


def story_offers(request: Request) -> Iterator[Offer]:
    """Each likely labelling, with its mentions put into a plain question."""
    text = request.text
    if not _asks(text) or len(found := mentions(text)) > MOST_MENTIONS:
        return
    for labelling in tagger().labellings(text, found):
        said = {role: text[slice(*each.span)] for role, each in zip(labelling.roles, found, strict=False)}
        if f"offer_{labelling.asked}" in say.table:
            with suppress(KeyError):  # It lacks a role that the question needs.
                yield Offer(say(f"offer_{labelling.asked}", request.language, **said), labelling.probability)


def leans_on_the_rest(request: Request) -> bool:
    """After "the call is at 8pm in Beijing", "what time is it for me?" does not ask for the time now."""
    rest = request.message.replace(request.text, "") if request.span and not request.amends else ""
    is_mine = rest and CUES["for_me"].search(folded(request.text)) and not mentions(request.text)
    return bool(is_mine) and any(getattr(mention.value, "clock", None) for mention in mentions(rest[-300:]))


def _retold(request: Request) -> str | None:
    """The last story with one thing changed: "same call on April 3?", "now they say 20 days"."""
    before, text = request.earlier("time"), request.message
    if not (before and before.memo.get("is_story") and CUES["changing"].search(folded(text))):
        return None
    if len(text) > LONGEST_CHANGE or len(new := mentions(text)) != 1 or CUES["onward"].search(folded(text)):
        return None
    story = before.memo["said"][0]
    alike = [old for old in mentions(story) if _shape(old) == _shape(new[0])]
    if (
        not alike
        or new[0].value is None
        or (len(alike) > 1 and not CUES["end"].search(folded(text)) and _shape(new[0]))
    ):
        return None
    return f"{story[: alike[-1].span[0]]}{text[slice(*new[0].span)]}{story[alike[-1].span[1] :]}"


def _shape(mention: TimeMention) -> tuple[bool, ...]:
    """Empty for a place."""
    if isinstance(value := mention.value, When):
        return bool(value.day), bool(value.clock), bool(value.offset)
    return (bool(value and value.seconds),) if isinstance(value, Duration | None) else ()


def _story(request: Request) -> ParsedTimeRequest | None:
    text, plain = request.text, folded(request.text)
    if not _asks(text) or CUES["beyond"].search(plain) or len(found := mentions(text)) > MOST_MENTIONS:
        return None
    if is_hedged(plain) or _leaves_out_a_length(request, found):
        return None
    understood = _weighed(request, found)
    # What is too short to be a story, and leans on nothing, is the grammar's to refuse.
    is_short = not STOP.search(plain[:-1]) and len(text.encode()) < SHORTEST
    return None if understood and is_short and not understood.follows else understood


def _leaves_out_a_length(request: Request, found: Sequence[TimeMention]) -> bool:
    """After a quote of "14 days", a question about one day is hardly for that day itself."""
    is_quoted = any(
        value.is_quoted and value.unit in units() and not value.per for value in request.values("amount")[0]
    )
    return is_quoted and len(found) == 1 and not CUES["a_count"].search(folded(request.text))


def _weighed(request: Request, found: Sequence[TimeMention]) -> ParsedTimeRequest | None:
    doubt, mass, readings = 0.0, defaultdict[str, float](float), dict[str, ParsedTimeRequest]()
    for labelling in tagger().labellings(request.text, found):
        if labelling.asked == NONE:
            doubt += labelling.probability
        elif understood := _read(labelling, found, request):
            readings.setdefault(repr(understood.question), understood)
            mass[repr(understood.question)] += labelling.probability
        else:
            doubt += labelling.probability * UNFIT
    best = max(mass, key=mass.__getitem__, default=None)
    if not best or mass[best] < max(LEAST, SURE * (total := doubt + sum(mass.values()))):
        return None
    return replace(readings[best], probability=mass[best] / total)


def _read(labelling: Labelling, found: Sequence[TimeMention], request: Request) -> ParsedTimeRequest | None:
    roles, asides = Roles(request), []
    for role, mention in zip(labelling.roles, found, strict=True):
        if role == ASIDE and _could_matter(mention, roles.plain):
            return None
        if role == ASIDE:
            asides.append(request.text[slice(*mention.span)])
        else:
            roles.said[role].append(mention.value)
    with suppress(RolesDoNotFit, DateError):
        question = READERS[labelling.asked](roles)
        if not any(roles.said.values()) and CUES[WANTS[question.kind]].search(roles.plain):
            return ParsedTimeRequest(question, (request.text,), roles.follows, " … ".join(asides), is_story=True)
    return None


def _could_matter(mention: TimeMention, text: str) -> bool:
    """Any length of time could. So could what follows the question's first word: "how long did I work today?"."""
    if not isinstance(mention.value, When | None):
        return isinstance(mention.value, Duration)
    opening = max([0, *(stop.end() for stop in STOP.finditer(text, 0, mention.span[0]))])
    return bool(QUESTION.search(text, opening, mention.span[0]))


class RolesDoNotFit(Exception):
    """The roles do not make this kind of question."""


class Roles:
    """Each method takes its role's mentions away, so that what is left shows what no reader used."""

    def __init__(self, request: Request) -> None:
        self.request, self.plain, self.follows = request, folded(request.text), False
        self.said: dict[str, list[Any]] = defaultdict(list)

    def when(self, role: str) -> When | None:
        whens = self.said.pop(role, [])
        if not all(isinstance(each, When) for each in whens):
            raise RolesDoNotFit
        merged: When | None = NOW
        for each in whens:
            merged = merged and merged.merged(each)
        if merged is None or (merged.part and not merged.clock and not merged.day):
            raise RolesDoNotFit
        return (merged if merged.clock else replace(merged, part=None)) if whens else None

    def length(self, role: str) -> Duration | None:
        """ "In 6 weeks" and "for an hour" are lengths too."""
        lengths = []
        for each in self.said.pop(role, []):
            is_bare = isinstance(each, When) and not each.clock and (each.day is None or each.day == FromToday())
            length = (each.offset or each.length) if is_bare else each
            if not isinstance(length, Duration):
                raise RolesDoNotFit
            lengths.append(length * (-1 if length.length.days < 0 else 1))
        if len(set(lengths)) < len(lengths):  # said twice, or twice as long?
            raise RolesDoNotFit
        return sum(lengths, Duration()) if lengths else None

    def place(self, role: str) -> Any:
        places = self.said.pop(role, [HERE])
        if any(place != places[0] for place in places) or isinstance(places[0], When | Duration | None):
            raise RolesDoNotFit
        return places[0]

    def earlier(self, *, timed: bool = False) -> When:
        """The day or the moment that was last spoken of."""
        moments, self.follows = self.request.values("moment")[0], True
        if timed and moments:
            moment = datetime.fromisoformat(moments[-1].value).astimezone(self.request.now.tzinfo)
            said = dates.read(moment.date().isoformat())
            return replace(said, clock=Clock(moment.hour, moment.minute)) if isinstance(said, When) else NOW
        if timed or not isinstance(day := dates.read(self.request.recalled("date") or ""), When):
            raise RolesDoNotFit
        return day

    @property
    def unit(self) -> str:
        return next((unit for unit in UNITS if CUES[unit].search(self.plain)), "HOW_LONG")


def _has_year(when: When) -> bool:
    return isinstance(when.day, InMonth) and when.day.month.year is not None


def _one_day(when: When | None) -> When:
    if when is None or when.length or when.last:
        raise RolesDoNotFit
    return when


def _age(roles: Roles) -> TimeQuestion:
    born, on = _one_day(roles.when("start")), _one_day(roles.when("end") or NOW)
    if not _has_year(born) or roles.unit != "HOW_LONG" or (on == NOW and CUES["turning"].search(roles.plain)):
        raise RolesDoNotFit
    return TimeQuestion("age", start=born, when=on, lean="ahead")


def _between(roles: Roles) -> TimeQuestion:
    start, end, pause = roles.when("start"), roles.when("end"), roles.length("pause")
    if start and start.last and not end:
        start, end = When(start.day), When(start.last)
    if start and end and NOW not in (start, end):
        if bool(start.clock) != bool(end.clock) or (pause and not start.clock):
            raise RolesDoNotFit
        is_clock = start.clock and not (start.day and end.day) and roles.unit == "DAYS"
        detail = "HOW_LONG" if is_clock else roles.unit
        return TimeQuestion(
            "between", start=_one_day(start), when=_one_day(end), detail=detail, lean="ahead", pause=pause
        )
    if pause or CUES["not_from_now"].search(roles.plain):
        raise RolesDoNotFit
    if start and start != NOW:
        if not CUES["past"].search(roles.plain):
            raise RolesDoNotFit
        return TimeQuestion("count", when=_one_day(start), detail=roles.unit, lean="back")
    if not (end or CUES["pointing"].search(roles.plain)):  # "How long do we keep receipts?" is about no earlier day.
        raise RolesDoNotFit
    return TimeQuestion("count", when=_one_day(end or roles.earlier()), detail=roles.unit, lean="ahead")


def _moved(roles: Roles, role: str, sign: int) -> TimeQuestion:
    when, length = roles.when(role), roles.length("length")
    if sign > 0 and CUES["in_time"].search(roles.plain):
        raise RolesDoNotFit
    if not when and CUES["that"].search(roles.plain):
        when = roles.earlier(timed=bool(length and length.seconds))
    when = _one_day(when or (NOW if CUES["from_now"].search(roles.plain) else None))
    if not (length or when.offset) or (length and length.seconds and when.day and not when.clock):
        raise RolesDoNotFit
    if when.clock and not when.clock.sure and when.clock.hour < 7:
        when = replace(when, clock=replace(when.clock, hour=when.clock.hour + 12))
    when = replace(when, offset=(when.offset or Duration()) + (length or Duration()) * sign)
    is_timed = when.offset and when.offset.seconds
    return TimeQuestion("time" if is_timed else "date", when=when, lean="near" if sign > 0 else "ahead")


def _zone(roles: Roles) -> TimeQuestion:
    when, source, target = roles.when("start"), roles.place("from"), roles.place("to")
    when = _one_day(when or (roles.earlier(timed=True) if source == HERE else None))
    if source == target or not when.clock or (target != HERE and CUES["for_me"].search(roles.plain)):
        raise RolesDoNotFit
    return TimeQuestion("conversion", (target,), when, source)


def _now(roles: Roles) -> TimeQuestion:
    if (place := roles.place("to")) == HERE or any(
        getattr(m.value, "clock", None) for m in mentions(roles.request.text)
    ):
        raise RolesDoNotFit
    return TimeQuestion("time", (place,))


READERS: dict[str, Callable[[Roles], TimeQuestion]] = {
    "age": _age,
    "between": _between,
    "later": lambda roles: _moved(roles, "start", 1),
    "earlier": lambda roles: _moved(roles, "end", -1),
    "zone": _zone,
    "weekday": lambda roles: TimeQuestion("date", when=_one_day(roles.when("start") or roles.earlier())),
    "now": _now,
}
