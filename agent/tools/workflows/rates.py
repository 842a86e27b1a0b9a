"""Finds counts in a question ("4 nights") and the one rate in a quote that fits them ("$165 per night")."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agent.language.dates.reading import grammar
from agent.language.grammar import Chart
from agent.language.patterns import folded
from agent.records import Record
from agent.text import language_of
from agent.tools.workflows.conditions import words

UNITS = ("night", "day", "week", "month", "year", "hour", "mile", "kilometre", "person")
DIGITS = re.compile(r"(?<![a-z\d.,])\d+(?:[.,]\d+)*")
# 1.250 and 1,25 mean different things in different countries, so they are not read.
PLAIN_DIGITS = re.compile(r"(?![1-9]\d{0,2}\.\d{3}$)(?:\d{1,15}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d{1,6})?")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
CLAUSE_END = re.compile(r"[;，；]|,\s|\band\b")


class Count(Record):
    number: str
    unit: str


@dataclass(frozen=True)
class Number:
    written: str
    """In plain digits; empty where it cannot be read for sure."""
    start: int
    end: int


@dataclass(frozen=True)
class Rate:
    number: str
    """Empty where the sentence gives a rate, but not as one plain number."""
    sentence: str


def counts(question: str) -> tuple[Count, ...]:
    """What a question wants an amount for. Empty if it wants none, or has a number that is no such count."""
    text = folded(question)
    if not words["asks_amount"].search(text) or words["not_counted"].search(text):
        return ()
    found = []
    for number in _numbers(text):
        counted = words["counted"].match(text, number.end)
        if not (counted and number.written and words["before_count"].search(text[: number.start])):
            return ()
        count = Count(number=number.written, unit=_unit(counted["unit"]))
        if count.unit == "year" and len(count.number) > 2:  # 1466年 names a year, and counts none.
            return ()
        found.append(count)
    return tuple(found) if any(count.number != "1" for count in found) else ()  # 一年多少 asks for the rate itself.


def subjects(question: str) -> list[str]:
    """What a question adds up: "the hotel plus meal allowance" is two things. Most ask about one."""
    parts = [part.strip(" ,，?？") for part in words["added"].split(folded(question))]
    named = [part for part in parts if _terms(part)]
    return named if len(named) > 1 else [question]


def subject_rate(subject: str, others: Sequence[str], wanted: Sequence[Count], passages: Iterable[str]) -> Rate | None:
    """The one rate that is about this subject, by the words that it does not share with the others."""
    units, own = sorted(count.unit for count in wanted), _terms(subject).difference(*map(_terms, others))
    own -= _terms(" ".join(words["amount_word"].findall(subject)))
    rates = [rate for text in passages for sentence in _sentences(text) for rate in _rates(sentence, units)]
    fitting = {rate.number: rate for rate in rates if own & _terms(rate.sentence)}
    return fitting.popitem()[1] if len(fitting) == 1 and all(fitting) else None


def fitting_rate(question: str, wanted: Sequence[Count], quote: str, passages: Iterable[str]) -> Rate | None:
    """The quote's rate for just these units, unless another in the passages could be meant as well."""
    units, asked = sorted(count.unit for count in wanted), _terms(question)
    sentences = _sentences(quote)
    quoted = [rate for sentence in sentences for rate in _rates(sentence, units)]
    best = max(quoted, key=lambda rate: len(asked & _terms(rate.sentence)), default=None)
    if not best or not best.number:
        return None
    shared = asked & _terms(best.sentence)
    if not shared and language_of(question) == language_of(best.sentence) and asked:
        return None
    if best.sentence not in sentences[0] and not shared > asked & _terms(sentences[0]):
        return None  # The sentence that answers best has no such rate, and this one is about something else.
    others = [rate for text in passages for sentence in _sentences(text) for rate in _rates(sentence, units)]
    rivals = (rate for rate in (*quoted, *others) if rate.number != best.number)
    return best if all(asked & _terms(rival.sentence) < shared for rival in rivals) else None


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(folded(text)) if sentence.strip()]


def _rates(sentence: str, units: list[str]) -> list[Rate]:
    """A sentence whose every number has a "per" of its own is several rates; otherwise it is one, or none."""
    clauses = [clause for clause in CLAUSE_END.split(sentence) if _numbers(clause)]
    if len(clauses) < 2 or not all(words["per"].search(clause) for clause in clauses):
        clauses = [sentence]
    return [rate for clause in clauses if (rate := _rate(clause, units))]


def _rate(clause: str, units: list[str]) -> Rate | None:
    per = {_unit(found["unit"]) for found in words["per"].finditer(clause)}
    numbers = _numbers(clause)
    # A rate for each person is the caller's own, unless the question counts people.
    if not numbers or sorted(per if "person" in units else per - {"person"}) != units:
        return None
    is_plain = len(numbers) == 1 and not words["qualified"].search(clause)
    is_scaled = words["scale"].match(clause, numbers[0].end)
    return Rate(numbers[0].written if is_plain and not is_scaled else "", clause)


def _unit(word: str) -> str:
    return next(unit for unit in UNITS if words[unit].fullmatch(word))


def _numbers(text: str) -> list[Number]:
    """Numbers in words count only beside a unit or a currency: 一线城市 and "no one" hold none."""
    found = [
        Number(digits[0].replace(",", "") if PLAIN_DIGITS.fullmatch(digits[0]) else "", *digits.span())
        for digits in DIGITS.finditer(text)
    ]
    chart, reached = Chart(grammar(), text), 0
    for index, token in enumerate(chart.tokens):
        if index >= reached and not token.text.isdecimal() and (matches := chart.matches("whole", index)):
            reached = max(matches)
            end = chart.tokens[reached - 1].end
            is_per = words["per"].match(text, token.start)  # 580元一晚
            if not is_per and (words["counted"].match(text, end) or words["currency"].match(text[end:].lstrip())):
                found.append(Number(str(matches[reached]), token.start, end))
    return sorted(found, key=lambda number: number.start)


def _terms(text: str) -> set[str]:
    """The words that say what a text is about: English ones by their stems, Chinese in pairs of characters."""
    kept = words["stop_word"].sub(" ", folded(text))
    return {word[:5].removesuffix("s") for word in re.findall("[a-z]{2,}", kept)} | set(
        re.findall(r"(?=([\u3400-\u9fff]{2}))", kept)
    )
