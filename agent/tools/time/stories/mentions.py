"""The days, times, lengths, places and other numbers in a story."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from agent.language import dates
from agent.language.dates import Duration, When
from agent.language.dates.days import InMonth
from agent.language.dates.holidays import Holiday
from agent.records import Span
from agent.text import toml_beside
from agent.tools.time.reading.pieces import Segmenter
from agent.tools.time.reading.sentence import NOW

CUES = {name: re.compile(pattern, re.ASCII) for name, pattern in toml_beside(__file__, "vocabulary.toml").items()}


@dataclass(frozen=True)
class TimeMention:
    span: Span
    value: Any
    """A When, a Duration or a place; None for a number that is none of them."""

    @property
    def traits(self) -> tuple[str, ...]:
        match value := self.value:
            case When():
                kind = (
                    "offset"
                    if value.offset
                    else "run"
                    if value.length or value.last
                    else "day"
                    if value.day
                    else "clock"
                )
                return kind, f"{type(value.day).__name__} {bool(value.clock)}", f"year {has_year(value)}"
            case Duration():
                return "length", f"by the clock {bool(value.seconds)}"
        return ("number" if value is None else "place",)


@lru_cache(maxsize=32)
def mentions(text: str) -> list[TimeMention]:
    found: list[TimeMention] = []
    for value, span in dates.scan(text):
        is_next = found and not text[found[-1].span[1] : span[0]].strip() and isinstance(found[-1].value, When)
        if is_next and isinstance(value, When) and value.part and (both := found[-1].value.merged(value)):
            found[-1] = TimeMention((found[-1].span[0], span[1]), both)  # "6:15 tomorrow" and "morning"
        elif value != NOW and not (
            is_next and isinstance(value, When) and isinstance(value.day, Holiday)
        ):  # 6月7号高考
            found.append(TimeMention(span, value))
    named = [piece for piece in Segmenter(text).with_places() if piece.label == "PLACE"]
    others = [TimeMention((piece.start, piece.end), piece.value) for piece in named]
    for other in (*others, *(TimeMention(number.span(), None) for number in re.finditer(r"\d+(?:[.:,]\d+)*", text))):
        if not any(each.span[0] < other.span[1] and other.span[0] < each.span[1] for each in found):
            found.append(other)
    return sorted(found, key=lambda mention: mention.span)


def has_year(when: When) -> bool:
    return isinstance(when.day, InMonth) and when.day.month.year is not None
