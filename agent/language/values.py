"""The values that a quote carries: its amounts, rates, lengths of time and dates."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

from agent.language.dates import DateError, When, scan
from agent.language.dates.days import InMonth, Weekday
from agent.language.patterns import folded
from agent.language.quantities import Quantity, cue, is_label, is_year, quantities
from agent.language.units import units
from agent.records import Span, Value
from knowledge.quoting.sentences import sentences

MOST_VALUES, LONGEST_CONTEXT = 24, 400
LIST_MARKER = re.compile(r"^\W*(?:\d+(?:\.\d+)*[.)、）]|\d+(?:\.\d+)+(?= [a-z])|[(（]?[一二三四五六七八九十]+[、）)])")
EUROPEAN = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)|\d+,\d\d?(?!\d)")
"""1.250 and 1,25 mean different things in different countries, so they are not read."""
CLOCK = re.compile(r"(?i)[ap]\.?m|o.clock|[点时]|\d\d:\d\d")
DAYS_IN_CHINESE = re.compile(r"(?<=[\d一二两三四五六七八九十])(?=[个 ]{0,3}日)([个 ]*)日")


@lru_cache(maxsize=32)
def values_in(text: str, origin: str) -> tuple[Value, ...]:
    """Each with its own sentence, in the order written."""
    found = (value for start, end in sentences(text) for value in _of_sentence(text[start:end][:LONGEST_CONTEXT]))
    quoted = (value.model_copy(update={"origin": origin, "is_quoted": True}) for value in found)
    return tuple(dict.fromkeys(quoted))[:MOST_VALUES]


def _of_sentence(sentence: str) -> Iterator[Value]:
    for said, (start, end) in _dates(sentence):
        with suppress(DateError):
            if re.search(r"\d{4}", sentence[start:end]) and not (said.length or said.offset or said.clock):
                day = said.date(datetime.now(UTC)).isoformat()  # With its year, it is the same on any day.
                yield Value(kind="date", value=day, text=sentence[start:end], context=sentence)
    plain = folded(without_dates(sentence))
    workdays = [found.start() for found in cue("workdays").finditer(plain)]
    per_person = ("person",) if cue("per_person").search(plain) else ()
    for pattern in (LIST_MARKER, EUROPEAN, cue("per_person"), cue("padding")):
        plain = pattern.sub(lambda found: " " * len(found[0]), plain)
    for quantity in quantities(DAYS_IN_CHINESE.sub(r"\1天", plain)):
        start, end = quantity.span
        if any(start < at <= end + 1 for at in workdays):
            quantity = replace(quantity, unit="workday")
        if _is_amount(quantity, plain):
            start -= sentence[start - 1 : start] in tuple("$£€¥")
            yield _amount(quantity, sentence[start:end], per_person if quantity.kind == "money" else (), sentence)


def amounts_in(message: str) -> list[Quantity]:
    """The numbers that a reading of a message should account for: no dates, years or names, and no "one"."""
    text = folded(without_dates(message))
    said = (each for each in quantities(text) if each.value != 1)
    return [each for each in said if _is_amount(each, text) or (each.text.isascii() and each.text.isalpha())]


def without_dates(text: str) -> str:
    """The text with its days of the calendar and times of day blanked out, since their numbers measure nothing."""
    for _, (start, end) in _dates(text):
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _dates(text: str) -> list[tuple[When, Span]]:
    whens = [(said, span) for said, span in scan(text) if isinstance(said, When)]
    timed = [(said, span) for said, span in whens if said.clock and CLOCK.search(text, *span)]  # not "at 3.80"
    weekdays = [(said, span) for said, span in whens if isinstance(said.day, Weekday)]  # 周六 is no six
    dated = [(said, span) for said, span in whens if isinstance(said.day, InMonth) and said.day.month.number]
    return [*timed, *weekdays, *dated]


def _is_amount(quantity: Quantity, text: str) -> bool:
    """A number in words counts only with a unit: 一线城市 and "no one" hold none."""
    is_name = is_label(quantity, text) or is_year(quantity, text)
    return bool(quantity.unit or quantity.text[0].isdecimal()) and quantity.unit != ":" and not is_name


def _amount(quantity: Quantity, text: str, per: tuple[str, ...], sentence: str) -> Value:
    size, unit = quantity.value / quantity.per_size, quantity.unit
    if unit == "%":
        size *= 100
    elif quantity.kind == "money":  # cents as dollars
        size, unit = size * units()[unit].size, units()[unit].pint
    per += (quantity.per,) if quantity.per else ()
    return Value(kind="amount", value=str(size), unit=unit, per=per, text=text, context=sentence)
