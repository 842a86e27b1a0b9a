"""The ways in which a message's quantities and earlier amounts go together, by their units alone.

Only a rate or a price with the very count that it is for is ever certain. The rest are offers.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from agent.contract import Request
from agent.language.patterns import folded
from agent.language.quantities import Quantity, QuantityFinder, WantedUnit, is_year
from agent.language.values import without_dates
from agent.records import Value
from agent.tools.calculator import carried
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.stories.certainty import named_rates, subject_of
from agent.tools.calculator.stories.vocabulary import cue
from agent.tools.calculator.stories.word_problem import Story, WordProblem, completed

LONGEST, MOST_QUANTITIES = 200, 3
FITS, LIKELY, FAIR, POSSIBLE = 0.95, 0.4, 0.2, 0.1
"""How often a pairing is what was meant: its units leave no other; the words point to it; it is usual; it can be."""
OLDER, LATER = 0.5, 0.9
"""What is left of that a turn further back, only shown, or with no unit; and for each later amount of a quote."""
Way = tuple[float, WordProblem]


def pairings(request: Request) -> Iterator[Story]:
    plain = folded(request.text)
    if len(plain) > LONGEST or not (cue("asks_amount").search(plain) or cue("addition").match(plain)):
        return
    if not (request.history or request.steps):
        return
    found = QuantityFinder(without_dates(request.text))
    own = [each for each in found.quantities if not is_year(each, plain)]
    if len(own) > MOST_QUANTITIES:
        return
    given = carried.latest(request)
    ways = [*_of_both(request, plain), *_of_rates_together(request, given, own)]
    for back, values in enumerate(request.candidates() if own or cue("period").search(plain) else ()):
        for place, value in enumerate(values):
            is_shown, is_bare = not back and value not in given, value.is_quoted and not (value.unit or value.per)
            weight = OLDER ** (back + is_shown + is_bare) * LATER**place
            ways += [(weight * probability, told) for probability, told in _ways(value, own, found)]
    for probability, told in ways:
        with suppress(CalculatorError):
            if story := completed(told):
                yield replace(story, follows=True, probability=probability)


def _ways(value: Value, own: Sequence[Quantity], found: QuantityFinder) -> Iterator[Way]:
    if not own and (value.per or not value.is_quoted):
        yield from _for_another_period(carried.as_quantity(value), found)
    elif own and (counts := _counts(value, own, found.plain)):
        yield from _of_rate(value, counts, [each for each in own if each not in counts])
    if len(own) == 1:
        yield from _of_two(carried.as_quantity(value), own[0], found.plain)
    elif sorted(each.unit for each in own) == ["", "%"] and value.unit != "%":  # so many of them, with so much off
        count, share = sorted(own, key=lambda each: each.unit)
        for role in ("down", "up"):
            price = replace(carried.as_quantity(value), per="")
            is_named = cue("pieces").match(found.plain, count.span[1]) and not value.is_quoted
            yield FITS if is_named else FAIR, WordProblem("total", (("each", price), ("count", count), (role, share)))


def _counts(rate: Value, own: Sequence[Quantity], plain: str) -> list[Quantity]:
    """What a rate is paid for: the "4 nights", and the "3 people". Plain money may be an unmarked rate."""
    if cue("not_counted").search(plain) or rate.unit == "%":
        return []
    people = [each for each in own if not each.unit and cue("people").match(plain, each.span[1])]
    measured = [each for each in own if each.kind in ("time", "length", "mass", "volume") and not each.per]
    fitting = [
        each for each in measured if each.unit in rate.per or not (rate.per or rate.unit in (each.unit, "workday"))
    ]
    return [*people, *fitting] if len(people) < 2 and len(fitting) < 2 else []


def _of_rate(value: Value, counts: Sequence[Quantity], others: Sequence[Quantity]) -> Iterator[Way]:
    rate, counted = carried.as_quantity(value), tuple(("count", count) for count in counts)
    units = {count.unit or "person" for count in counts}
    is_exact = units in (set(value.per), set(value.per) - {"person"})
    if not others:
        yield FITS if is_exact else LIKELY, WordProblem("total", (("each", rate), *counted))
    elif len(others) == 1 and others[0].kind in ("money", "number"):
        if others[0].per and others[0].value > rate.value:
            yield LIKELY + FAIR * is_exact, WordProblem("excess", (("before", rate), ("after", others[0]), *counted))
        elif not others[0].per:
            yield LIKELY if is_exact else POSSIBLE, WordProblem("total", (("each", rate), *counted, ("fee", others[0])))


def _of_rates_together(request: Request, values: Sequence[Value], own: Sequence[Quantity]) -> Iterator[Way]:
    """ "The hotel plus the meal allowance for 3 days"."""
    rates = named_rates(request, values)
    if len(own) == 1 and len(rates) > 1 and all(own[0].unit in rate.per for rate in rates):
        parts = (part for rate in rates for part in (("each", carried.as_quantity(rate)), ("count", own[0])))
        yield FITS, WordProblem("total", tuple(parts))


def _for_another_period(amount: Quantity, found: QuantityFinder) -> Iterator[Way]:
    """ "What's that per year?". Where the amount does not say what it is for, a month and a year are the usual pair."""
    said = cue("period").search(found.plain)
    period = found.wanted.per or (said and said.lastgroup)
    if (
        period
        and amount.kind in ("money", "number")
        and (cue("pointing").search(found.plain) or not subject_of(found.plain))
    ):
        if amount.per:
            yield FITS, WordProblem("total", (("amount", amount),), WantedUnit(per=period))
        elif other := {"year": "month", "month": "year"}.get(period):
            yield LIKELY, WordProblem("total", (("amount", replace(amount, per=other)),), WantedUnit(per=period))


def _of_two(old: Quantity, new: Quantity, plain: str) -> Iterator[Way]:
    if (old.unit == "%") != (new.unit == "%"):
        share, amount = (old, new) if old.unit == "%" else (new, old)
        yield LIKELY, WordProblem("part", (("amount", amount), ("rate", share)))
        yield from ((FAIR, WordProblem("total", (("amount", amount), (role, share)))) for role in ("up", "down"))
        return
    if old.per == new.per and (old.unit == new.unit or not (old.unit and new.unit)):
        is_adding = bool(cue("adding").search(plain))
        yield POSSIBLE if is_adding else LIKELY, WordProblem("difference", (("before", old), ("after", new)))
        yield LIKELY if is_adding else POSSIBLE, WordProblem("total", (("amount", old), ("amount", new)))
    is_priced = {old.kind, new.kind} & {"money", "number"} and (old.kind != new.kind or not new.unit)
    if is_priced and old.unit != "%" and not old.per and not cue("not_counted").search(plain):
        plain_old, plain_new = (replace(each, unit="", per="", noun=noun) for each, noun in ((old, "a"), (new, "b")))
        yield POSSIBLE, WordProblem("total", (("each", plain_old), ("count", plain_new)))


def _of_both(request: Request, plain: str) -> Iterator[Way]:
    """The last two results, compared."""
    if not ((pair := carried.both(request)) and cue("comparing").search(plain)):
        return
    (earlier, later), in_percent = map(carried.as_quantity, pair), bool(cue("percent").search(plain))
    yield POSSIBLE if in_percent else LIKELY, WordProblem("difference", (("before", earlier), ("after", later)))
    for first, second in ((earlier, later), (later, earlier)) if in_percent else ():
        yield LIKELY, WordProblem("change", (("before", first), ("after", second)))
        if first.value < second.value:
            yield FAIR, WordProblem("percent", (("piece", first), ("whole", second)))
