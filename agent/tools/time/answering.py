"""The tool's two entrances: the router's quick `parse`, and `answer`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC

from agent import proposals
from agent.contract import PROVED, Offer, Reading, Request
from agent.language import places
from agent.language.dates import DateError, Duration
from agent.language.places import Place
from agent.proposals import Refused
from agent.records import Result, Value
from agent.runtime.threads import in_thread
from agent.text import Language, literal
from agent.tools.time import calendars, checking, clocks
from agent.tools.time.context import TimeAnswer, TimeContext
from agent.tools.time.reading import deadlines
from agent.tools.time.reading.conversation import ParsedTimeRequest, understand
from agent.tools.time.reading.pieces import Segmenter, TimePiece, cues, grammar
from agent.tools.time.reading.questions import TimeQuestion, question_of
from agent.tools.time.reading.sentence import GLUE, NEEDS_CONTEXT, TimeSentence
from agent.tools.time.reading.spelling import respelled
from agent.tools.time.stories.solving import leans_on_the_rest, story_in, story_offers, tagger
from agent.tools.time.zones import Where, say

LONGEST_REQUEST = 300
LONGEST_FOLLOW_UP = 60
MOST_UNREAD = 40
"""Characters outside the vocabulary that may yet turn out to be the names of places."""

COUNT = re.compile(r"[\d.]+")
ANSWERS: dict[str, Callable[[TimeContext], TimeAnswer]] = {
    "time": clocks.time,
    "conversion": clocks.conversion,
    "difference": clocks.difference,
    "zone": clocks.zone,
    "clock_change": clocks.clock_change,
    "summer_time": clocks.summer_time,
    "date": calendars.day,
    "check": calendars.check,
    "fact": calendars.fact,
    "count": calendars.count,
    "between": calendars.between,
    "age": calendars.age,
    "left": calendars.left,
    "length": calendars.length,
}


def prepare() -> None:
    grammar()
    places.prepare()
    tagger()


def parse(request: Request) -> Reading | None:
    if len(request.text) > LONGEST_REQUEST:
        return None
    understood = deadlines.proved(request) or _by_grammar(request) or (None if request.span else story_in(request))
    if understood is None or not understood.question.sure:
        return None
    summary = say(f"read_{understood.question.kind}", request.language)
    return Reading(summary, follows=understood.follows, confidence=min(understood.probability, PROVED))


def suggest(request: Request) -> Iterator[Offer]:
    if len(request.text) <= LONGEST_REQUEST:
        yield from deadlines.offers(request)
        yield from story_offers(request)


def _by_grammar(request: Request) -> ParsedTimeRequest | None:
    may_follow = len(request.text) <= LONGEST_FOLLOW_UP and request.earlier("time") is not None
    if leans_on_the_rest(request) or not (may_follow or cues().cue.search(request.text.lower())):
        return None
    cutter = Segmenter(request.text)
    return understand(request, cutter.with_places()) if _is_worth_a_look_up(cutter.without_places, may_follow) else None


async def answer(request: Request) -> list[Result]:
    if not places.is_ready():
        await in_thread(prepare)
    if not request.proposal or parse(request):
        return reply(request)
    try:
        understood = await in_thread(checking.restated, request)
    except Refused as refusal:
        proposals.judge(request, "route", refused=str(refusal))
        *others, last = reply(request)
        note = proposals.say("note", request.language, cause=literal(str(refusal)))
        return [*others, last.model_copy(update={"text": f"{last.text}\n\n{note}"})]
    return [_result(request, understood, where) for where in understood.question.places]


def reply(request: Request) -> list[Result]:
    """One result for each place that was asked about."""
    if len(request.text) > LONGEST_REQUEST:
        return [_failed(say("too_long", request.language, limit=LONGEST_REQUEST))]
    pieces = Segmenter(request.text).with_places()
    understood = (
        story_in(replace(request, span=None))
        if leans_on_the_rest(request)
        else (
            deadlines.proved(request)
            or understand(request, pieces)
            or _without_sibling(request)
            or _despite_slips(request, pieces)
            or story_in(request)
        )
    )
    if understood is None:
        result = _not_understood(request, pieces)
        return [result.model_copy(update={"needs_model": not result.asks})]
    return [_result(request, understood, where) for where in understood.question.places]


def _without_sibling(request: Request) -> ParsedTimeRequest | None:
    text, found = cues().sibling.subn(" ", request.text)
    return _understood_as(request, text) if found and request.span else None


def _understood_as(request: Request, text: str) -> ParsedTimeRequest | None:
    return understand(replace(request, message=text, span=None), Segmenter(text).with_places())


def _despite_slips(request: Request, pieces: list[TimePiece]) -> ParsedTimeRequest | None:
    text, mended = respelled(request.text, pieces)
    understood = _understood_as(request, text) if mended else None
    return replace(understood, mended=tuple(mended.items())) if understood else None


def _is_worth_a_look_up(pieces: list[TimePiece], may_follow: bool) -> bool:
    if may_follow and any(isinstance(piece.value, Duration) for piece in pieces):
        return True
    unread = " ".join(piece.text for piece in pieces if piece.label == "UNREAD").lower()
    if len(unread) > MOST_UNREAD or not cues().other_subjects.isdisjoint(unread.split()):
        return False
    return may_follow or any(piece.label not in ("UNREAD", "FILLER", "PADDING", *GLUE) for piece in pieces)


def _result(request: Request, understood: ParsedTimeRequest, where: Where) -> Result:
    language = request.language
    memo: dict[str, object] = {"said": list(understood.said), "is_story": understood.is_story}
    ends = [end for end in (where, understood.question.source) if isinstance(end, Place)]
    values = [Value(kind="place", value=place.label("en"), origin="time") for place in ends[:1]]
    try:
        given = ANSWERS[understood.question.kind](TimeContext(understood.question, where, request.now, language))
    except DateError as error:
        return Result(tool="time", ok=False, text=error.text(language), values=tuple(values), memo=memo)
    except OverflowError:
        return _failed(DateError("out_of_range").text(language))
    values += _values(given, understood.question)
    notes = [say("mended", language, typed=typed, meant=meant) for typed, meant in understood.mended]
    notes += filter(None, [understood.note])
    notes += [say("aside", language, words=literal(understood.aside))] if understood.aside else []
    text, taken = "\n\n".join(given.paragraphs + notes), understood.taken
    return Result(tool="time", ok=given.ok, text=text, value=given.value, values=tuple(values), taken=taken, memo=memo)


def _values(given: TimeAnswer, question: TimeQuestion) -> Iterator[Value]:
    value = given.value or ""
    if given.day:
        yield Value(kind="date", value=given.day.isoformat(), origin="time")
    if "T" in value:
        yield Value(kind="moment", value=value, origin="time")
    elif COUNT.fullmatch(value):
        yield Value(
            kind="amount", value=value, unit="workday" if question.detail == "WORKDAYS" else given.unit, origin="time"
        )


def _not_understood(request: Request, pieces: list[TimePiece]) -> Result:
    said, language = TimeSentence(pieces), request.language
    if said.has("UNREAD"):
        return _failed(_unread(request.text, pieces, language))
    if said.has("THERE") and question_of(TimeSentence(piece for piece in pieces if piece.label != "THERE")):
        return Result(tool="time", ok=False, text=say("where", language), asks=True, memo={"said": [request.text]})
    return _failed(say("no_question", language, words=literal(request.text.strip())))


def _unread(text: str, pieces: list[TimePiece], language: Language) -> str:
    """Names the words as a place if, with a place in their stead, the rest would be a question."""
    unread = [piece for piece in pieces if piece.label in ("UNREAD", *NEEDS_CONTEXT)]
    first, last = unread[0], unread[-1]
    position = pieces.index(first)
    if position > 1 and pieces[position - 1].text in ",，" and pieces[position - 2].label == "PLACE":
        first = pieces[position - 2]  # "Springfield, Narnia"
    words = text[first.start : last.end]
    stand_in = TimePiece("PLACE", UTC, first.start, last.end, words)
    rest = TimeSentence([*pieces[: pieces.index(first)], stand_in, *pieces[pieces.index(last) + 1 :]])
    is_placed = rest.before(stand_in) in ("IN", "TO", "AND", "BETWEEN", "AGAIN") or not words.isascii()
    is_name = len(unread) == 1 and last.label == "UNREAD" and len(words) > 1 and not cues().aside.search(words)
    if is_placed and is_name and (question_of(rest) or rest.only()):
        return say("unknown_place", language, name=literal(words))
    return say("unread", language, words=literal(words))


def _failed(text: str) -> Result:
    return Result(tool="time", ok=False, text=text)
