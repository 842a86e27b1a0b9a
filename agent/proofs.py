"""Finds each figure and date of a model's text in words that can be trusted: a passage, the message or a result."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from agent.contract import Request
from agent.language.dates import DateError, When, scan
from agent.language.dates.days import InMonth
from agent.language.quantities import quantities
from agent.language.units import units
from agent.proposals import TURNS, Refused, say
from agent.records import Proof, Span
from knowledge.quoting.sentences import sentences

NO_FIGURE = re.compile(r"(?m)^\s*\d{1,2}[.)、](?!\d)|(?<=[A-Za-z_\]])\\?\[\d+\\?\]")
"""The number of a list's item, and a subscript."""
ISO_DATE = re.compile(r"(?<!\d)(\d{4})-(\d\d)-(\d\d)T?(?!-)")
DIGITS = re.compile(r"\d+")
FEW = 12
"""A number in words up to this, with no unit, only counts things in the text: "there are two"."""


@dataclass(frozen=True)
class TrustedText:
    """Words that a figure may come from."""

    text: str
    origin: Literal["passage", "message", "result"]
    source: int | None = None


@dataclass(frozen=True)
class Figure:
    span: Span
    meanings: frozenset[object]
    """42p is both 42 and 0.42, and "at 3" both 3:00 and 15:00."""
    unit: str = ""
    """A date's is its year."""

    def is_given_by(self, other: "Figure") -> bool:
        is_alike = self.unit == other.unit or not (self.unit and other.unit)
        return is_alike and not self.meanings.isdisjoint(other.meanings)


def proofs_of(text: str, grounds: Iterable[TrustedText], request: Request) -> list[Proof]:
    """A proof for each figure, from the first of the grounds, or else the conversation, that has it.

    Raises `Refused` where there is none. Its message leaves the figure out, since the user must not see that.
    """
    blanked = NO_FIGURE.sub(lambda found: " " * len(found[0]), text)
    unproved, proofs = [figure for figure in figures(blanked) if not _only_counts(figure, text)], []
    for ground in (*grounds, *_conversation(request)):
        for start, end in sentences(ground.text) if unproved else ():
            words = ground.text[start:end]
            given = [*figures(words), *(_days_meant(words, request) if ground.origin == "message" else ())]
            for figure in [figure for figure in unproved if any(map(figure.is_given_by, given))]:
                proofs.append(Proof(span=figure.span, origin=ground.origin, words=words, source=ground.source))
                unproved.remove(figure)
    if unproved:
        raise Refused(say("unproved_figure", request.language))
    return sorted(proofs, key=lambda proof: proof.span)


def shifted(proofs: Iterable[Proof], by: int) -> tuple[Proof, ...]:
    """For a text that gets so many characters before it."""
    return tuple(proof.model_copy(update={"span": (proof.span[0] + by, proof.span[1] + by)}) for proof in proofs)


def figures(text: str) -> Iterator[Figure]:
    """Each reader gets what those before it have left, so that no digit goes unread."""
    for read in (_iso_dates, _dates_and_times, _amounts, _digits):
        for figure in list(read(text)):
            start, end = figure.span
            text = text[:start] + " " * (end - start) + text[end:]
            yield figure


def _iso_dates(text: str) -> Iterator[Figure]:
    for found in ISO_DATE.finditer(text):
        yield Figure(found.span(), frozenset({("day", int(found[2]), int(found[3]))}), found[1])


def _dates_and_times(text: str) -> Iterator[Figure]:
    for said, span in scan(text):
        if not isinstance(said, When) or said.length or said.offset:
            continue
        for day in (said.day, said.last):
            if isinstance(day, InMonth) and day.month.number:
                year = day.month.year and day.month.year.number
                yield Figure(span, frozenset({("day", day.month.number, day.day)}), str(year or ""))
        if clock := said.clock:
            hours = {clock.hour} if clock.sure else {clock.hour % 12, clock.hour % 12 + 12}
            yield Figure(span, frozenset(("time", hour, clock.minute) for hour in hours))


def _amounts(text: str) -> Iterator[Figure]:
    for quantity in quantities(text):
        (start, end), value, unit = quantity.span, quantity.value, quantity.unit
        meanings = {value * 100 if unit == "%" else value}
        if quantity.kind == "money":
            meanings, unit = {value, value * units()[unit].size}, units()[unit].pint
        yield Figure((start - (text[start - 1 : start] in tuple("$£€¥")), end), frozenset(meanings), unit)


def _digits(text: str) -> Iterator[Figure]:
    return (Figure(found.span(), frozenset({Fraction(int(found[0][:100]))})) for found in DIGITS.finditer(text))


def _only_counts(figure: Figure, text: str) -> bool:
    if DIGITS.search(text, *figure.span):
        return False
    return figure.meanings == {1} or (not figure.unit and figure.meanings <= set(range(FEW + 1)))


def _days_meant(words: str, request: Request) -> Iterator[Figure]:
    """The clock works out the user's "tomorrow"."""
    for said, span in scan(words):
        with suppress(DateError):
            for day in said.dates(request.now) if isinstance(said, When) else ():
                yield Figure(span, frozenset({("day", day.month, day.day)}), str(day.year))


def _conversation(request: Request) -> list[TrustedText]:
    """The user's words, and what tools have given. A model's earlier text proves nothing."""
    turns = request.history[-TURNS:][::-1]
    results = [*request.steps, *(result for turn in turns for result in turn.results)]
    given = [result.value for result in results if result.ok and result.value and result.values]
    given += [step.output for result in results for step in result.steps if step.status == "done"]
    said = [request.message, *(turn.query for turn in turns)]
    return [*(TrustedText(text, "message") for text in said), *(TrustedText(text, "result") for text in given)]
