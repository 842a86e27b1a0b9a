"""Cuts a message into places, times, known words and unknown ones."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from agent.language import dates, places
from agent.language.dates.meanings import MEANINGS
from agent.language.dates.reading import rules
from agent.language.grammar import Chart, Grammar
from agent.text import HAN, toml_beside

# Hidden from the reader of dates, which would find 明天 in 嵩明天气 and miss the length in "10-day".
NOT_A_DATE = re.compile(r"天[气氣](?![温溫候象压壓])|(?<=\d)-(?=day)")


class WeatherPiece(NamedTuple):
    kind: str
    """A kind of vocabulary.toml, or `time`, `unknown`, or a place's: `city`, `region` or `country`."""
    start: int
    end: int
    place: places.Place | None = None


@cache
def _words() -> dict[str, Any]:
    return toml_beside(__file__, "vocabulary.toml")


@cache
def gate() -> re.Pattern[str]:
    return re.compile(_words()["gate"])


def has_verb(text: str) -> bool:
    return bool(re.search(_words()["verbs"], text))


@cache
def _grammar() -> Grammar:
    names = {number: str(rule).partition("|")[0] for number, rule in rules()["month_name"].items() if number.isdigit()}
    months = {number: name for number, name in names.items() if name != "may"}  # It is more often the verb.
    own = {"word": _words()["word"], "connector": _words()["connector"], "plain_month": months}
    return Grammar({**rules(), **own}, MEANINGS)


def cut(text: str) -> list[WeatherPiece]:
    """From left to right, always the longest piece: so 昆明天气 is 昆明 and 天气, with no 明天 in it."""
    chart = Chart(_grammar(), text)
    times = dict(mention.span for mention in dates.scan(NOT_A_DATE.sub(lambda found: " " * len(found[0]), text)))
    pieces: list[WeatherPiece] = []
    for index, token in enumerate(chart.tokens):
        if (pieces and token.start < pieces[-1].end) or not (token.text.isalnum() or token.text == "°"):
            continue
        kinds = chart.matches("word", index)
        words = [WeatherPiece(kind, token.start, chart.tokens[end - 1].end) for end, kind in kinds.items()]
        time = [WeatherPiece("time", token.start, times[token.start])] if token.start in times else []
        piece = max([*words, *time], key=_reach, default=WeatherPiece("unknown", token.start, token.end))
        pieces.append(_or_place(text, piece, pieces[-1].kind if pieces else ""))
    return list(_names_joined(text, pieces))


def _reach(piece: WeatherPiece) -> tuple[int, bool]:
    """Of two pieces that are as long, a time wins; but "now" is as good as no time at all."""
    return piece.end, piece.kind in ("time", "present")


def _or_place(text: str, piece: WeatherPiece, before: str) -> WeatherPiece:
    """The place that starts where the piece does, if that is the better reading."""
    mention = places.longest(text, piece.start, expected=before == "lead" or None)
    if mention is None or (before != "lead" and _is_chance(text[slice(*mention.span)], mention.place)):
        return piece
    is_capitalised = bool(before) and text[piece.start].isupper()
    is_weaker = piece.kind == "unknown" or (piece.kind == "free" and (is_capitalised or _is_town(mention, before)))
    if mention.span[1] > piece.end or (mention.span[1] == piece.end and is_weaker):
        return WeatherPiece(mention.place.kind, *mention.span, mention.place)
    return piece


def _is_chance(written: str, place: places.Place) -> bool:
    """Words that only happen to spell a name, or one of its other forms: "am I" is not Ami."""
    return written[0].islower() and " " in written and _spaces(written) != _spaces(place.english)


def _spaces(name: str) -> int:
    return name.lower().removesuffix(" city").count(" ")


def _is_town(mention: places.PlaceMention, before: str) -> bool:
    """An everyday word in lower case is a place only if a large one: "in nice", but not "in good"."""
    return before == "lead" and mention.place.population > 200_000


def _names_joined(text: str, pieces: list[WeatherPiece]) -> Iterator[WeatherPiece]:
    """Unknown words that stand together are one piece, with the known ones that seem to be part of the name."""
    waiting = list(reversed(pieces))
    while waiting:
        piece = waiting.pop()
        while waiting and (taken := _goes_on(text, piece, waiting[:-4:-1])):
            piece = WeatherPiece("unknown", piece.start, waiting[-taken].end)
            del waiting[-taken:]
        yield piece


def _goes_on(text: str, piece: WeatherPiece, following: list[WeatherPiece]) -> int:
    """How many of the following pieces belong to the same unknown name."""
    second = following[0]
    if text[piece.end : second.start].strip(" -'’·") or "unknown" not in (piece.kind, second.kind):
        return 0
    if piece.kind == second.kind or _is_one_name(text, piece, second):
        return 1
    for count, last in enumerate(following[1:], start=2):
        between = Chart(_grammar(), text[piece.end : last.start].replace("-", " "))
        connected = len(between.tokens) in between.matches("connector", 0)
        if connected and piece.kind == last.kind == "unknown" and text[last.start].isupper():
            return count
    return 0


def _is_one_name(text: str, first: WeatherPiece, second: WeatherPiece) -> bool:
    """Cold Spring, or 会泽: no Chinese name is one character long, so a lone one takes its neighbour."""
    known = second if first.kind == "unknown" else first
    if HAN.match(text, known.start):
        return second.end - first.start == 2 and known.kind in ("plain", "free") and text[known.start] not in "的吗了"
    capitals = text[first.start : first.end].istitle() and text[second.start : second.end].istitle()
    return capitals and known.start > 0 and known.kind.startswith(("free", "loose", "vague"))
