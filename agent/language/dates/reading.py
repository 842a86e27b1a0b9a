"""Reads an expression that is a whole text, or finds those inside one."""

from collections import defaultdict
from datetime import datetime
from functools import cache
from typing import NamedTuple

from agent.language.dates import holidays, ranges
from agent.language.dates.meanings import MEANINGS
from agent.language.dates.when import Duration, When
from agent.language.grammar import Chart, Grammar, Rules
from agent.language.numbers import number_words
from agent.records import Span
from agent.text import toml_beside

# On their own inside a text, these are far more often ordinary words: "the sun", "the first", 冷一点.
ORDINARY = frozenset(
    {"sun", "sat", "wed", "mon", "lent", "a second", "the first", "the second", "on sun", "一点", "一时", "十一"}
)


class DateMention(NamedTuple):
    value: When | Duration
    span: Span


def rules() -> Rules:
    """The rules for numbers, days and times, which a larger grammar can build on."""
    tables = _number_words() | toml_beside(__file__, "numbers.toml") | toml_beside(__file__, "expressions.toml")
    return tables | {"holiday": {key: holiday["reads"] for key, holiday in holidays.listed().items()}}


def _number_words() -> dict[str, dict[str, list[str]]]:
    english, table = number_words()["english"], defaultdict[str, dict[str, list[str]]](lambda: defaultdict(list))
    for word, value in (english["ones"] | english["tens"] | number_words()["in-dates"]).items():
        if value:
            category = "ones" if value < 10 else "teen" if value < 20 else "tens"
            table[category][str(value if value < 20 else value // 10)].append(word)
    return {**table, "nth": {str(value): [word] for word, value in english["ordinals"].items() if 0 < value <= 31}}


@cache
def grammar() -> Grammar:
    return Grammar({**rules(), **toml_beside(__file__, "ranges.toml")}, MEANINGS | ranges.MEANINGS)


def read(text: str) -> When | Duration | None:
    chart = Chart(grammar(), text.strip().rstrip("?!？！。"))
    return chart.matches("expression", 0).get(len(chart.tokens))


def scan(text: str) -> list[DateMention]:
    """The expressions in a text, left to right, each as long as it can be."""
    chart = Chart(grammar(), text)
    found, start = [], 0
    while start < len(chart.tokens):
        matches = chart.matches("expression", start)
        end = max(matches, default=start + 1)
        span = chart.tokens[start].start, chart.tokens[end - 1].end
        if matches and text[slice(*span)].lower() not in ORDINARY:
            found.append(DateMention(matches[end], span))
        start = end
    return found


def periods(text: str, now: datetime) -> list[ranges.Period]:
    """The periods of the past that a text names, left to right."""
    return list(ranges.periods_in(Chart(grammar(), text), text, now))
