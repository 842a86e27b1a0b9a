"""Reads a request in the light of the turn before: "there", "that day", "and in Tokyo?".

A result's memo keeps the words of the question and of its follow-ups. Reading them again rebuilds the question.
"""

import re
from dataclasses import dataclass, replace
from typing import Any

from agent.tools import places
from agent.tools.base import Request
from agent.tools.dates import Duration, When
from agent.tools.dates.days import FromToday, InMonth, Month
from agent.tools.dates.holidays import Holiday, LunarDay
from agent.tools.time.pieces import Cutter, Piece, cues
from agent.tools.time.questions import DATE_WORDS, UNITS, Question, question_of
from agent.tools.time.sentence import NOW, Sentence

CLAUSE = re.compile(r"(?:[^,.;!?，。；！？—]|(?<=\d)[.,](?=\d))+")
ASKS_IN_FULL = re.compile(r"(?i)^wh|[几幾哪什]")


@dataclass(frozen=True)
class Understood:
    question: Question
    said: tuple[str, ...]
    """The question's words, then those of the follow-ups that changed it."""
    follows: bool = False
    aside: str = ""
    """What the user said around the question."""


def understand(request: Request, pieces: list[Piece]) -> Understood | None:
    said = Sentence(pieces)
    if said.has("UNREAD"):
        return None
    if follow_up := _follow_up(request, said):
        return follow_up
    if said.has("THERE", "THAT") or _borrows_place(said):
        text = _spelled_out(request, said)
        said = _sentence(text)
        question = question_of(said)
        return (
            Understood(question, (text,), follows=text != request.text and bool(request.history)) if question else None
        )
    question = question_of(said)
    return Understood(question, (request.text,)) if question else None


def without_asides(request: Request) -> Understood | None:
    """The question in "I have to ring my aunt, what time is it in Lima?", if it names its own place or day."""
    text, asides = request.text, []
    for clause in CLAUSE.findall(text):
        said = _sentence(clause)
        names_nothing = not (said.places or [m for m in said.moments if m.value.clock] or re.search(r"\d", clause))
        if (
            said.has("UNREAD")
            and cues().aside.search(clause)
            and names_nothing
            and not said.has("TIME", "DATE", *UNITS)
        ):
            text = text.replace(clause, " ")
            asides.append(clause.strip())
    said = _sentence(text)
    question = question_of(said) if asides and (said.places or said.moments or said.says_now) else None
    return Understood(question, (text,), aside=" … ".join(asides)) if question and question.sure else None


def _sentence(text: str) -> Sentence:
    return Sentence(Cutter(text).with_places())


def _memo(request: Request, *tools: str) -> dict[str, Any]:
    return next((result.memo for tool in tools if (result := request.earlier(tool))), {})


def _borrows_place(said: Sentence) -> bool:
    """ "And the date?" is about the same place; "and what is the date?" need not be."""
    ask = [piece for piece in said.pieces if piece.label not in ("AND", "AGAIN")]
    is_bare = len(ask) == 1 < len(said.pieces) and ask[0].label in ("TIME", "TIME_WORD", "ZONE", *DATE_WORDS)
    return is_bare and not ASKS_IN_FULL.search(ask[0].text)


def _spelled_out(request: Request, said: Sentence) -> str:
    """The request with the earlier place and day written in."""
    mentioned = places.mentions(request.message[: request.span[0]][-200:]) if request.span else []
    place = mentioned[-1].place.label("en") if mentioned else _memo(request, "time", "weather").get("place")
    day, text = _memo(request, "time").get("day"), request.text
    if _borrows_place(said):
        return f"{text} in {place}" if place else text
    for piece in reversed(said.pieces):
        if piece.label == "THERE" and place:
            words = f"in {place}" if piece.text.isascii() and said.before(piece) not in ("AND", "TO", "IN") else place
        elif piece.label == "THAT" and day and not said.moments and not said.has("TIME"):
            words = day
        elif piece.text.lower() == "then" or piece.text == "当地":
            words = ""  # "what time is it then"; 当地时间 with no place before it is the user's own
        else:
            continue
        text = f"{text[: piece.start]} {words} {text[piece.end :]}"
    return text


def _follow_up(request: Request, said: Sentence) -> Understood | None:
    earlier = _memo(request, "time").get("said")
    if not earlier or not _is_fragment(said):
        return None
    first, *changes = earlier
    # A change that this one overrides is dropped, so that the memo stays small in a long conversation.
    changes = [change for change in changes if _parts(_sentence(change)) != _parts(said)] + [request.text]
    question = question_of(Sentence(piece for piece in Cutter(first).with_places() if piece.label != "THERE"))
    for change in changes:
        question = question and _changed(question, _sentence(change))
    if question is None:
        return None
    marked = said.has("AGAIN", "AND", "IN", "THAT") or request.text.rstrip().endswith(("?", "？"))
    awaited = bool((result := request.earlier("time")) and result.asks)
    return Understood(replace(question, sure=marked or awaited), (first, *changes), follows=True)


def _is_fragment(said: Sentence) -> bool:
    """It has no question of its own."""
    if said.has("THAT") and said.places and not said.moments:
        return said.only("THAT", "TIME", "TIME_WORD", "CONVERT", "TO")  # "what time is that in Lima"
    if said.has("IS", "WAS", "WHAT", "WHETHER"):
        return False
    if said.has(*UNITS):
        return not (said.places or said.moments) and said.only(*UNITS, "THAT")
    words = ("TO", "FROM", "UNTIL", "SINCE", "IF", "THAT", *(("TIME_WORD",) if said.has("AGAIN", "AND") else ()))
    is_whole = said.has("TIME_WORD") and said.labels[0] not in ("AND", "AGAIN") and said.labels[-1] != "AGAIN"
    is_whole |= len(said.places) > 1 and (said.has("TO") or any(piece.value.clock for piece in said.moments))
    return bool(said.places or said.moments or said.says_now) and said.only(*words) and not is_whole


def _parts(said: Sentence) -> tuple[bool, ...]:
    when = said.when or NOW
    return bool(said.places), said.has("FROM"), bool(when.day or when.offset), bool(when.clock), said.has(*UNITS)


def _changed(question: Question, said: Sentence) -> Question | None:
    counts = question.kind in ("count", "between", "left", "length")
    if unit := next((unit for unit in UNITS if said.has(unit)), None):
        return replace(question, detail=unit) if counts else None
    if said.has("UNTIL", "SINCE") or (said.has("TO") and not said.places):
        if question.kind != "count":
            return None
        question = replace(question, lean="back" if said.has("SINCE") else "ahead")
    if said.places:
        wanted = tuple(piece.value for piece in said.places)
        if said.has("FROM") and question.kind not in ("conversion", "difference"):
            return None
        question = replace(question, source=wanted[0]) if said.has("FROM") else replace(question, places=wanted)
    if not said.moments:
        return replace(question, when=NOW) if said.says_now and not said.places and not counts else question
    return _at_another_time(question, said.when) if said.when else None


def _at_another_time(question: Question, when: When) -> Question | None:
    old = question.when
    if question.kind == "conversion" and not when.offset:
        clock = when.clock or old.clock
        if clock and old.clock and not clock.sure and old.clock.hour >= 12:
            clock = replace(clock, hour=clock.hour % 12 + 12, sure=True)  # "and at 4?" after 3pm
        return replace(question, when=When(when.day or old.day, clock)) if when.clock or not when.part else None
    if question.kind in ("time", "conversion"):
        if when.clock and not when.offset:
            return replace(question, kind="conversion", when=when)
        by_the_clock = when.offset or isinstance(when.day, FromToday)
        return replace(question, kind="time" if by_the_clock else "date", when=when)
    if question.kind in ("left", "length") and not when.length:
        return replace(question, kind="count", when=when, lean="ahead")
    if when.length and (moved := _in_another_year(old, when)):
        return replace(question, when=moved)
    return None if question.kind in ("zone", "summer_time") else replace(question, when=when)


def _in_another_year(old: When, year: When) -> When | None:
    """ "And next year?" after Easter."""
    if not (isinstance(year.day, InMonth) and year.length == Duration(months=12)) or old.length == year.length:
        return None
    match old.day:
        case Holiday() | LunarDay():
            return replace(old, day=replace(old.day, year=year.day.month.year))
        case InMonth(month=Month(number=int(number))):
            return replace(old, day=replace(old.day, month=Month(number, year.day.month.year), falls_on=None))
    return None
