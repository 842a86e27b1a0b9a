"""A length of time from an earlier result, counted from a day in the message: "14 calendar days", then 3 March."""

from collections.abc import Iterator
from fractions import Fraction

from agent.contract import Offer, Request
from agent.language import dates
from agent.language.negation import is_hedged
from agent.language.patterns import folded
from agent.language.quantities import quantities
from agent.records import Value
from agent.tools.time.reading.conversation import ParsedTimeRequest
from agent.tools.time.reading.questions import question_of
from agent.tools.time.reading.sentence import NOW, sentence_of
from agent.tools.time.stories.mentions import CUES
from agent.tools.time.zones import say

LONGEST = 200
UNITS = ("day", "workday", "week", "month", "year")
LIKELY, OTHER_WAY, OLDER = 0.7, 0.2, 0.5


def proved(request: Request) -> ParsedTimeRequest | None:
    """The last result has one length, its sentence says which way it runs, and the message asks for its end."""
    lengths = list(filter(_is_length, request.values("amount")[0]))
    if len({(length.value, length.unit) for length in lengths}) != 1 or not (start := _start(request)):
        return None
    day, rest = start
    ways = _ways(lengths[0])
    if len(ways) != 1 or quantities(rest) or is_hedged(CUES["latest"].sub("", rest)) or not CUES["due"].search(rest):
        return None
    if CUES["qualified"].search(folded(lengths[0].context)):
        return None
    text = _restated(lengths[0], ways[0], day, request)
    question = question_of(sentence_of(text))
    return ParsedTimeRequest(question, (text,), follows=True, taken=(lengths[0],)) if question else None


def offers(request: Request) -> Iterator[Offer]:
    if not ((request.history or request.steps) and (start := _start(request))):
        return
    for back, values in enumerate(request.candidates()):
        for place, length in enumerate(filter(_is_length, values)):
            for way in _ways(length) or ("after", "before"):
                probability = LIKELY if way == (_ways(length) or ["after"])[0] else OTHER_WAY
                yield Offer(_restated(length, way, start[0], request), probability * OLDER ** (back + place / 2))


def _is_length(value: Value) -> bool:
    return value.unit in UNITS and not value.per and Fraction(value.value).denominator == 1


def _start(request: Request) -> tuple[str, str] | None:
    """The one day that a question for a date names, and the question without it."""
    plain = folded(request.text)
    if len(plain) > LONGEST or not (CUES["a_moment"].search(plain) or CUES["due"].search(plain)):
        return None
    found = [(said, span) for said, span in dates.scan(request.text) if said != NOW]
    days = [span for said, span in found if isinstance(said, dates.When) and said.day and not said.length]
    days = [span for span in days if any(map(str.isdecimal, plain[slice(*span)]))] or days
    if len(days) != 1:
        return None
    start, end = days[0]
    return request.text[start:end].removeprefix("on "), CUES["next_day"].sub("", f"{plain[:start]} {plain[end:]}")


def _ways(length: Value) -> list[str]:
    """Whether its own sentence counts it `after` something or `before`."""
    sentence = folded(length.context)
    ways = [way for way in ("before", "after") if CUES[way].search(sentence)]
    return ways[:1] if ways and CUES["before"].match(sentence.partition(folded(length.text))[2].lstrip()) else ways


def _restated(length: Value, way: str, day: str, request: Request) -> str:
    written = say(f"length_{length.unit}", request.language, count=length.value)
    return say(f"offer_{way}", request.language, length=written, day=day)
