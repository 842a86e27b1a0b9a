"""Cuts a request into pieces: days and times, places and zones, and the labelled words of vocabulary.toml."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from agent.language import places
from agent.language.dates import Clock, Duration, When, reading
from agent.language.dates.days import Month, Year
from agent.language.dates.meanings import MEANINGS, same, stretch
from agent.language.grammar import Chart, Grammar
from agent.text import toml_beside
from agent.tools.time import zones

IANA_NAME = re.compile(r"[A-Za-z]+(?:/[A-Za-z_-]+){1,2}")
DECORATION = re.compile(r"[()（）\[\]*\u200b-\u200d\u2300-\u23ff\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]")
"""Brackets, emphasis and emoji."""
NAME_BEFORE_TIME = re.compile(r"[A-Z]\w+ time (?:now|right now|zone|to|in)\b|^..(?:[现現]在)?[几幾][点點]")
"""Here even a name that is also an ordinary word is a place: "Charlotte time now", 大同现在几点."""
MILITARY_TIME = re.compile(r"(?i)(?:[01]\d|2[0-3])[0-5]\d ?(?:z|zulu|utc|gmt)\b")
NAME_OVERLAP = 3
"""How many tokens at either end of a name may be words of the vocabulary: "the" Hague, 那霸."""
BEFORE_A_PLACE = frozenset({"in", "near", "about", "to", "from", "between", "and", "vs", "在"})
"""Not "for" or "of": "time for yoga" is not about the town in Japan."""


class TimePiece(NamedTuple):
    label: str
    """MOMENT, PLACE, UNREAD, or a label of vocabulary.toml."""
    value: Any
    start: int
    end: int
    text: str


class Cues(NamedTuple):
    """See cues.toml."""

    cue: re.Pattern[str]
    aside: re.Pattern[str]
    sum: re.Pattern[str]
    sibling: re.Pattern[str]
    other_subjects: frozenset[str]
    initials: dict[str, str]


@cache
def cues() -> Cues:
    table = toml_beside(__file__, "cues.toml")
    cue, aside, sum_, sibling = (re.compile(table[name], re.ASCII) for name in ("cue", "aside", "sum", "sibling"))
    return Cues(cue, aside, sum_, sibling, frozenset(table["other_subjects"].split()), table["initials"])


@cache
def grammar() -> Grammar:
    named = zones.names()
    rules = {
        **reading.rules(),
        **toml_beside(__file__, "vocabulary.toml"),
        "zone_name": {pattern: pattern for pattern in named},
    }
    # Here "from March to June" has two ends to count between; it is not one run of days.
    rules["period"] = {meaning: patterns for meaning, patterns in rules["period"].items() if meaning != "through"}
    meanings: dict[str, Callable[..., Any]] = {pattern: partial(same, zone) for pattern, zone in named.items()}
    meanings |= {
        "offset": zones.offset,
        "padded": lambda value, **_: value,
        "times": lambda by=None, unit="day", sign=1: (by or stretch(1, unit)) * sign,
        "this_year": partial(MEANINGS["whole_year"], Year()),
        "this_month": partial(MEANINGS["whole_month"], Month(shift=0)),
        "this_week": partial(MEANINGS["whole_week"], 0),
    }
    return Grammar(rules, MEANINGS | meanings)


class Segmenter:
    """Finds the cut that leaves the fewest tokens unread, and of those the one with the fewest pieces."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.chart = Chart(grammar(), DECORATION.sub(" ", text))
        self.tokens = self.chart.tokens
        self._ending_at = {token.end: position + 1 for position, token in enumerate(self.tokens)}
        self._plain = self._cut(frozenset())

    @property
    def without_places(self) -> list[TimePiece]:
        return self._pieces(self._plain)

    def with_places(self) -> list[TimePiece]:
        """Names are looked up only around what the vocabulary left unread."""
        unread = [start for start, _, value in self._plain if value is None]
        if not unread:
            return self.without_places
        starts = frozenset(start - back for start in unread for back in range(NAME_OVERLAP + 1))
        return self._pieces(self._cut(starts, min(unread[-1] + NAME_OVERLAP, len(self.tokens) - 1)))

    def _cut(self, name_starts: frozenset[int], last_of_names: int = 0) -> list[tuple[int, int, Any]]:
        # For each position reached: the unread tokens and pieces so far, and the step that led there.
        best: dict[int, tuple[tuple[int, int], int, Any]] = {0: ((0, 0), 0, None)}
        for start in range(len(self.tokens)):
            if start not in best:
                continue
            unread, count = best[start][0]
            steps = list(self.chart.matches("piece", start).items())
            if start in name_starts:
                steps += self._names(start, last_of_names)
            for end, value in steps or [(start + 1, None)]:
                cost = unread + (value is None), count + 1
                if end not in best or cost < best[end][0]:
                    best[end] = cost, start, value
        cut, end = [], len(self.tokens)
        while end:
            _, start, value = best[end]
            cut.append((start, end, value))
            end = start
        return cut[::-1]

    def _names(self, start: int, last: int) -> Iterator[tuple[int, Any]]:
        position = self.tokens[start].start
        written = IANA_NAME.match(self.text, position)
        if written and written.end() in self._ending_at and (zone := zones.by_iana_name(written[0])):
            yield self._ending_at[written.end()], zone
        if country := self._initial(start):
            yield start + 1, places.find(country)
        before = [token.text for token in self.tokens[max(start - 2, 0) : start]]
        expected = before == ["in", "the"] or not BEFORE_A_PLACE.isdisjoint(before[-1:])
        expected |= bool(NAME_BEFORE_TIME.match(self.text, position))
        mention = places.longest(self.text[: self.tokens[last].end], position, expected=expected)
        if mention and mention.span[1] in self._ending_at:
            yield self._ending_at[mention.span[1]], mention.place

    def _initial(self, at: int) -> str | None:
        """The country that a character stands for, as one of the two in 中美时差."""
        for first in range(max(at - 1, 0), at + 1):
            words = [token.text for token in self.tokens[first : first + 4]]
            if words[2:4] == ["时", "差"] and all(word in cues().initials for word in words[:2]):
                return cues().initials[self.tokens[at].text]
        return None

    def _pieces(self, cut: list[tuple[int, int, Any]]) -> list[TimePiece]:
        pieces: list[TimePiece] = []
        for first, after, value in cut:
            label, start, end = _label(value), self.tokens[first].start, self.tokens[after - 1].end
            if MILITARY_TIME.match(self.text, start) and after == first + 1:
                label, value = "MOMENT", When(clock=Clock(*divmod(int(self.text[start:end]), 100)))
            if label == "OPENING":
                label = "FILLER" if all(piece.label in ("FILLER", "AND", "AGAIN") for piece in pieces) else "UNREAD"
            if self.text[start:end] == "us" and pieces and pieces[-1].label == "AHEAD":
                label = "HERE"  # "ahead of us"; anywhere else it is the country
            if label == "UNREAD" and pieces and pieces[-1].label == "UNREAD":
                start = pieces.pop().start
            pieces.append(TimePiece(label, value, start, end, self.text[start:end]))
        return pieces


def _label(value: object) -> str:
    match value:
        case str():
            return value
        case When():
            return "MOMENT"
        case None | Duration():
            return "UNREAD"
    return "PLACE"
