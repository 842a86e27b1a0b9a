"""Takes a range of clock times, or how often something repeats, out of a message."""

import re
from dataclasses import dataclass
from pathlib import Path

from agent.language.dates.days import InMonth
from agent.language.dates.reading import read
from agent.language.dates.when import Clock, When
from agent.language.patterns import MaskedText, Patterns
from agent.records import Span

words = Patterns(Path(__file__).with_name("schedules.toml"))
FREQUENCIES = ("weekdays", "daily", "fortnightly", "monthly", "weekly")


@dataclass(frozen=True)
class Repetition:
    frequency: str
    day: InMonth | None = None
    """Of a monthly one: "the first Monday of every month", "monthly on the 15th", 每月最后一个周五."""


def take_repetition(text: MaskedText, not_after: re.Pattern[str]) -> Repetition | None:
    """Words that follow a match of `not_after` are about something else."""

    def spans(frequency: str) -> list[Span]:
        said = words[frequency].finditer(text.folded)
        return [each.span() for each in said if not not_after.search(text.folded, 0, each.start())]

    named = words["day_of_month"].search(text.folded)
    if named and spans("monthly") and (day := _day_of_month(named[0])):
        found, taken = Repetition("monthly", day), [*spans("monthly"), named.span()]
    elif frequency := next(filter(spans, FREQUENCIES), None):
        found, taken = Repetition(frequency), spans(frequency)
    else:
        return None
    for span in taken:
        text.mask(span)
    return found


def _day_of_month(text: str) -> InMonth | None:
    said = read(f"{text} of January" if text.isascii() else f"1月{text}")
    if not (isinstance(said, When) and isinstance(said.day, InMonth)):
        return None
    return said.day if said.day.counting is None or said.day.day <= 4 else None  # Most months have no fifth Monday.


def take_range(text: MaskedText) -> tuple[Clock | None, Clock | None]:
    """The two ends of "2-3:30pm". A Chinese start is left in the text, with the day that leads it."""
    found = words["range"].search(text.folded) or words["range_zh"].search(text.folded)
    if not found or ((month := words["before_range"].search(text.folded, 0, found.start())) and not month["day"]):
        return None, None
    start, end = (
        clock_in(said) for said in (found.groupdict().get("start") or found.groupdict().get("after"), found["end"])
    )
    if end:
        text.mask(found.span())
    return start, end


def clock_in(text: str | None) -> Clock | None:
    """The clock time that a text is, where one is expected: so even a bare "3"."""
    when = text and (read(f"at {text}") or read(text))
    return when.clock if isinstance(when, When) else None
