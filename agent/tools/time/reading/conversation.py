"""Reads a request in the light of the turn before: "there", "that day", "and in Tokyo?".

A result's memo keeps the words of the question and of its follow-ups. Reading them again rebuilds the question.
"""

import re
from dataclasses import dataclass, replace

from agent.contract import Request
from agent.language import places
from agent.language.dates import Duration, When
from agent.language.dates.days import FromToday
from agent.language.grammar import Chart
from agent.records import Value
from agent.tools.time.reading.pieces import Segmenter, TimePiece, grammar
from agent.tools.time.reading.questions import DATE_WORDS, UNITS, TimeQuestion, question_of
from agent.tools.time.reading.sentence import NOW, TimeSentence, sentence_of
from agent.tools.time.zones import HERE

ASKS_IN_FULL = re.compile(r"(?i)^wh|[几幾哪什]")
WEEKDAY = re.compile(r"week|星期|周|礼拜")
MOST_CHANGES = 30


@dataclass(frozen=True)
class ParsedTimeRequest:
    question: TimeQuestion
    said: tuple[str, ...]
    """The question's words, then those of the follow-ups that changed it."""
    follows: bool = False
    aside: str = ""
    """What the user said around the question."""
    is_story: bool = False
    mended: tuple[tuple[str, str], ...] = ()
    """Misspelt words, each with what it was taken for."""
    taken: tuple[Value, ...] = ()
    probability: float = 1
    note: str = ""


def understand(request: Request, pieces: list[TimePiece]) -> ParsedTimeRequest | None:
    said = TimeSentence(pieces)
    if follow_up := _follow_up(request, said):
        return follow_up
    if said.has("UNREAD"):
        return None
    if (days := request.values("date")[0]) and not days[-1].is_quoted and _asks_the_weekday(said):
        text = f"{days[-1].value} {request.text}"
        question = question_of(sentence_of(text))
        return ParsedTimeRequest(question, (text,), follows=True, taken=(days[-1],)) if question else None
    if said.has("THERE", "THAT") or _borrows_place(said):
        text = _spelled_out(request, said)
        said = sentence_of(text)
        question = question_of(said)
        return (
            ParsedTimeRequest(question, (text,), follows=text != request.text and bool(request.history))
            if question
            else None
        )
    question = question_of(said)
    return ParsedTimeRequest(question, (request.text,)) if question else None


def _asks_the_weekday(said: TimeSentence) -> bool:
    """A bare 星期几 or "which day of the week?" is about the day that was just given."""
    is_bare = not (said.places or said.moments or said.says_now) and said.only(*DATE_WORDS)
    return is_bare and bool(WEEKDAY.search(said.words(*DATE_WORDS)))


def _borrows_place(said: TimeSentence) -> bool:
    """ "And the date?" is about the same place; "and what is the date?" need not be."""
    ask = [piece for piece in said.pieces if piece.label not in ("AND", "AGAIN")]
    named = [piece for piece in said.places if piece.value != HERE]
    if said.has("DIFFERENCE", "AHEAD") and not (named or said.has("THERE")):
        return True
    is_bare = len(ask) == 1 < len(said.pieces) and ask[0].label in ("TIME", "TIME_WORD", "ZONE", *DATE_WORDS)
    return is_bare and not ASKS_IN_FULL.search(ask[0].text)


def _spelled_out(request: Request, said: TimeSentence) -> str:
    """The request with the earlier place and day written in."""
    mentioned = places.mentions(request.message[: request.span[0]][-200:]) if request.span else []
    place = mentioned[-1].place.label("en") if mentioned else None
    place = place or next((value.value for value in reversed(request.values("place")[0])), None)
    place = place or (request.recalled("place") if said.has("THERE") else None)
    day, text = request.recalled("date") if said.has("THAT") else None, request.text
    if _borrows_place(said):
        that = next((piece for piece in said.pieces if piece.label == "THAT"), None)
        if that and place and said.has("AHEAD"):
            return f"{text[: that.start]} {place} {text[that.end :]}"
        kept = text[: that.start] + text[that.end :] if that else text
        return f"{kept} in {place}" if place else text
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


def _follow_up(request: Request, said: TimeSentence) -> ParsedTimeRequest | None:
    earlier = before.memo.get("said") if (before := request.earlier("time")) else None
    if not earlier or len(earlier) > MOST_CHANGES:
        return None
    if renumbered := _with_another_number(request, said, earlier):
        return renumbered
    if not ((step := _step(request.text)) or _is_fragment(said) or _converts_anew(said)):
        return None
    if request.amends and (step or not (said.places or said.moments or said.distance)):
        return None
    first, *changes = earlier
    if not step:  # A change that this one overrides is dropped, so that the memo stays small.
        changes = [change for change in changes if _step(change) or _parts(sentence_of(change)) != _parts(said)]
    changes.append(request.text)
    question = question_of(TimeSentence(piece for piece in Segmenter(first).with_places() if piece.label != "THERE"))
    if (
        question
        and question.kind == "difference"
        and getattr(question.places[0], "zone", "") == str(request.now.tzinfo)
    ):
        question = replace(question, places=(question.source,), source=question.places[0])  # home stays
    for change in changes:
        moves = _step(change)
        question = question and (_stepped(question, moves) if moves else _changed(question, sentence_of(change)))
    if question is None or (_converts_anew(said) and question.kind != "conversion"):
        return None
    marked = (
        bool(step) or said.has("AGAIN", "AND", "IN", "THAT", "CONVERT") or request.text.rstrip().endswith(("?", "？"))
    )
    marked |= request.amends or (said.says_now and bool(said.places))  # "now Chicago"
    awaited = bool((result := request.earlier("time")) and result.asks)
    return ParsedTimeRequest(replace(question, sure=marked or awaited), (first, *changes), follows=True)


def _with_another_number(request: Request, said: TimeSentence, earlier: list[str]) -> ParsedTimeRequest | None:
    """ "Make that 45" is clear where the question had one number."""
    if not (said.alone and said.alone.text.isdecimal() and len(earlier) == 1):
        return None
    text, numbers = re.subn(r"\d+", said.alone.text, earlier[0])
    if numbers != 1 or not (question := question_of(sentence_of(text))) or not question.when.offset:
        return None
    return ParsedTimeRequest(replace(question, sure=request.amends or said.has("AND", "AGAIN")), (text,), follows=True)


def _converts_anew(said: TimeSentence) -> bool:
    """After a conversion, 那伦敦是几点 asks for the same moment, and not for the time there now."""
    labels = said.labels
    is_led = labels[:1] in (["AGAIN"], ["CONVERT"]) and not said.pieces[0].text.isascii()
    return is_led and labels[1:] in (["PLACE", "IS", "TIME"], ["PLACE", "IS", "WHAT"], ["PLACE", "TIME"])


def _step(text: str) -> Duration | None:
    """How far "and a week later?" moves on from the answer before. "In a week" counts from today, and is no step."""
    chart = Chart(grammar(), text)
    step: Duration | None = chart.matches("step", 0).get(len(chart.tokens))
    return step


def _stepped(question: TimeQuestion, step: Duration) -> TimeQuestion | None:
    when = question.when
    if question.kind in ("left", "length", "zone", "summer_time", "clock_change") or when.length:
        return None
    if question.kind in ("date", "check", "fact") and step.seconds:
        return None
    kind = "date" if question.kind == "check" else question.kind
    return replace(question, kind=kind, when=replace(when, offset=(when.offset or Duration()) + step))


def _is_fragment(said: TimeSentence) -> bool:
    """It has no question of its own."""
    if said.has("UNREAD"):
        return bool(said.distance)
    if said.has("THAT") and said.places and not said.moments:
        return said.only("THAT", "TIME", "TIME_WORD", "CONVERT", "TO")  # "what time is that in Lima"
    if said.has("IS", "WAS", "WHAT", "WHETHER") or said.padding:
        return False
    if said.has(*UNITS):
        return not (said.places or said.moments) and said.only(*UNITS, "THAT")
    leads = ("AND", "AGAIN", *(() if said.moments else ("CONVERT",)))  # 换成纽约时间
    words = ("TO", "FROM", "UNTIL", "SINCE", "IF", "THAT", "TIME_WORD", *leads)
    is_whole = said.has("TIME_WORD") and said.labels[0] not in leads and said.labels[-1] != "AGAIN"
    is_whole |= said.has("CONVERT") and said.labels[0] != "CONVERT"
    is_whole |= len(said.places) > 1 and (said.has("TO") or any(piece.value.clock for piece in said.moments))
    return bool(said.places or said.moments or said.says_now) and said.only(*words) and not is_whole


def _parts(said: TimeSentence) -> tuple[bool, ...]:
    when = said.when or NOW
    return bool(said.places), said.has("FROM"), bool(when.day or when.offset), bool(when.clock), said.has(*UNITS)


def _changed(question: TimeQuestion, said: TimeSentence) -> TimeQuestion | None:
    if said.distance:
        return _as_far_as(question, said.distance)
    counts = question.kind in ("count", "between", "left", "length")
    if question.kind == "between" and said.has("SINCE"):
        return None
    if unit := next((unit for unit in UNITS if said.has(unit)), None):
        return replace(question, detail=unit) if counts else None
    if said.has("FROM") and said.moments and not said.places and not said.has("TO", "UNTIL"):
        is_open = question.kind == "between" or (question.kind == "count" and question.lean == "ahead")
        return replace(question, kind="between", start=said.when) if is_open and said.when else None
    if question.kind != "between" and (said.has("UNTIL", "SINCE") or (said.has("TO") and not said.places)):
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


def _as_far_as(question: TimeQuestion, distance: Duration) -> TimeQuestion | None:
    """After "10 days ago", "what about 6 weeks?" goes back as well."""
    old = question.when.offset
    if not old or bool(old.seconds) != bool(distance.seconds):
        return None
    return replace(question, when=replace(question.when, offset=distance * (-1 if old.length.days < 0 else 1)))


def _at_another_time(question: TimeQuestion, when: When) -> TimeQuestion | None:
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
    if moved := old.within(when):
        return replace(question, when=moved)
    return None if question.kind in ("zone", "summer_time") else replace(question, when=when)
