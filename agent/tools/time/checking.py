"""A model may restate a request in words that the grammar proves. Its days, times and lengths must have been given."""

from collections.abc import Iterator
from fractions import Fraction

from agent import proposals
from agent.contract import Request
from agent.language import dates
from agent.language.dates import Duration, When
from agent.language.dates.days import InMonth
from agent.language.quantities import quantities
from agent.language.values import amounts_in
from agent.proposals import Refused
from agent.text import literal
from agent.tools.time.reading.conversation import ParsedTimeRequest
from agent.tools.time.reading.questions import question_of
from agent.tools.time.reading.sentence import sentence_of
from agent.tools.time.zones import say

RESTATING = (
    'Input: the request in plain English, with days as they were given and nothing worked out, such as "what date is '
    '14 days after 3 March 2027", "what date is 5 working days before 9 June", "days between 2 May and 9 June" or '
    '"convert 3pm on Monday in Tokyo to London time".'
)
LONGEST, LONGEST_GROUND = 300, 1500
Fact = tuple[object, ...]


def restated(request: Request) -> ParsedTimeRequest:
    """Raises `Refused` unless the grammar reads the whole proposal, and it has no figure of the model's own."""
    text, language = request.proposal, request.language
    if len(text) > LONGEST or not (question := question_of(sentence_of(text))):
        raise Refused(say("restatement_unread", language, words=text[:LONGEST]))
    given = {fact for ground in proposals.grounds(request) for fact in _facts(ground[:LONGEST_GROUND])}
    given |= {("number", Fraction(value.value)) for values in request.values("amount") for value in values}
    given |= {("year", request.now.year + shift) for shift in (-1, 0, 1)} | {
        ("day", request.now.month, request.now.day)
    }
    given |= {
        ("day", month, fact[2]) for fact in given if fact[:2] == ("day", None) for month in range(1, 13)
    }  # the 3rd
    for said, (start, end) in dates.scan(text):
        if any(given.isdisjoint(forms) for forms in _needed(said)):
            raise Refused(say("restatement_invented", language, words=text[start:end]))
    used = {fact for said, _ in dates.scan(text) for forms in _needed(said) for fact in forms}
    taken = [
        value for values in request.values("amount") for value in values if ("number", Fraction(value.value)) in used
    ]
    unused = [each.text for each in amounts_in(request.text) if ("number", each.value) not in used]
    unused += [request.text[slice(*span)] for said, span in dates.scan(request.text) if _is_unused_day(said, used)]
    note = say("by_model", language, words=literal(text))
    return ParsedTimeRequest(question, (text,), aside=", ".join(unused), taken=tuple(taken[:1]), note=note)


def _facts(text: str) -> Iterator[Fact]:
    yield from (("number", each.value) for each in quantities(text))
    yield from (("year", int(each.value)) for each in quantities(text))
    yield from (fact for said, _ in dates.scan(text) for forms in _needed(said) for fact in forms)


def _is_unused_day(said: When | Duration, used: set[Fact]) -> bool:
    return any(fact[0] == "day" and fact not in used for forms in _needed(said) for fact in forms)


def _needed(said: When | Duration) -> Iterator[list[Fact]]:
    """For each figure of an expression, the forms in which it may have been given: 14 days, or 2 weeks."""
    length = said if isinstance(said, Duration) else said.offset
    if length:
        sizes = ((length.months, 12), (length.days, 7), (length.workdays, 1), (Fraction(length.seconds, 60), 60))
        for size, larger in sizes:
            if size:
                yield [("number", abs(Fraction(size, by))) for by in (1, larger)]
    if isinstance(said, When) and said.clock:
        yield [("clock", said.clock.hour % 12, said.clock.minute)]
    if isinstance(said, When) and isinstance(day := said.day, InMonth):
        yield [("day", day.month.number, day.day)]
        if day.month.year and day.month.year.number:
            yield [("year", day.month.year.number)]
