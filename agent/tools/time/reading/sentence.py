"""A request's pieces without its courtesy words, and what can be asked of them."""

from collections.abc import Iterable

from agent.language import places
from agent.language.dates import Duration, When
from agent.language.dates.days import InMonth
from agent.language.places import Place
from agent.tools.time.reading.pieces import Segmenter, TimePiece
from agent.tools.time.zones import HERE

NOW = When()
GLUE = frozenset({"IS", "WAS", "WHAT", "WHETHER", "AGAIN", "LATELY", "IN", "AND"})
"""Words that any question may hold."""
COMPARING = frozenset({"DIFFERENCE", "DIFFER", "AHEAD", "AND", "VERSUS", "TO", "HERE"})
NEEDS_CONTEXT = ("EVENT", "SELF", "COMPASS")
"""These are unread unless the words beside them make them needless."""


class TimeSentence:
    def __init__(self, pieces: Iterable[TimePiece]) -> None:
        self.everything = list(pieces)
        worded = [piece for piece in self.everything if piece.label != "FILLER"]
        self.padding = [piece.text.lower() for piece in worded if piece.label == "PADDING"]
        self.pieces = _tidied([piece for piece in worded if piece.label != "PADDING"])
        self.labels = [piece.label for piece in self.pieces]
        self.places = [piece for piece in self.pieces if piece.label == "PLACE"]
        self.moments = [piece for piece in self.pieces if piece.label == "MOMENT" and piece.value != NOW]
        self.says_now = any(piece.value == NOW for piece in self.pieces)

    def has(self, *labels: str) -> bool:
        return any(label in self.labels for label in labels)

    def only(self, *labels: str) -> bool:
        """It holds nothing but places, moments, glue and these."""
        return all(label in GLUE or label in labels or label in ("PLACE", "MOMENT") for label in self.labels)

    def words(self, *labels: str) -> str:
        """The first piece with one of these labels, as written but in lower case."""
        return next((piece.text.lower() for piece in self.pieces if piece.label in labels), "")

    def before(self, piece: TimePiece) -> str:
        position = self.pieces.index(piece)
        return self.labels[position - 1] if position else ""

    def between(self, start: int, end: int) -> set[str]:
        """The labels of the pieces between two positions in the text."""
        return {piece.label for piece in self.pieces if start <= piece.start < end}

    @property
    def when(self) -> When | None:
        """All its days and times as one, or None if they contradict each other."""
        merged: When | None = NOW
        for piece in self.moments:
            merged = merged and merged.merged(piece.value)
        return merged

    @property
    def alone(self) -> TimePiece | None:
        """Its only piece, apart from words such as "what about"."""
        pieces = [piece for piece in self.pieces if piece.label not in ("AND", "AGAIN")]
        return pieces[0] if len(pieces) == 1 else None

    @property
    def distance(self) -> Duration | None:
        """A length of time that stands alone, as in "what about 6 weeks"."""
        return self.alone.value if self.alone and isinstance(self.alone.value, Duration) else None

    @property
    def breaks_off(self) -> bool:
        """ "What time is it in" lacks its place; "what zone is Denver in" does not."""
        last = self.pieces[-1].text.lower() if self.pieces else ""
        if any(map(_is_clock, self.pieces)) and self.places:  # a conversion without its other end
            return self.labels[-1] in ("TO", "FROM", "AND", "IN") or last.endswith(("成", " to", "于"))
        return last in ("and", "to", "from", "of", "for", "和") or (
            last in ("in", "at") and not (self.places or self.moments)
        )

    @property
    def asks_whether(self) -> bool:
        opening = next((piece for piece in self.pieces if piece.label not in ("AND", "AGAIN")), None)
        return self.has("WHETHER") or bool(opening and opening.label in ("IS", "WAS") and opening.text.isascii())


def sentence_of(text: str) -> TimeSentence:
    return TimeSentence(Segmenter(text).with_places())


def _tidied(pieces: list[TimePiece]) -> list[TimePiece]:
    """Without the words that only point at something which the sentence itself names."""
    needless = [_is_needless(pieces[:at], piece, pieces[at + 1 :]) for at, piece in enumerate(pieces)]
    has_clock = any(_is_clock(piece) for piece in pieces)
    tidy: list[TimePiece] = []
    for piece in (piece for piece, drop in zip(pieces, needless, strict=True) if not drop):
        if _labels(tidy[-2:]) == ["PLACE", "IN"] and not has_clock and (inner := _within(tidy[-2], piece)):
            tidy[-2:] = [tidy[-2]._replace(value=inner, end=piece.end)]
        elif _labels(tidy[-1:]) == ["PLACE"] and not piece.text.isascii() and (inner := _within(piece, tidy[-1])):
            tidy[-1] = tidy[-1]._replace(value=inner, end=piece.end)  # 美国的洛杉矶
        elif piece.label == "HERE" or (
            piece.label == "SELF" and _labels(tidy[-1:]) in (["VERSUS"], ["AND"], ["AHEAD"])
        ):
            tidy.append(piece._replace(label="PLACE", value=HERE))
        elif piece.label == "THIS_TIME":
            tidy += [piece, piece._replace(label="MOMENT", value=NOW)]
        else:
            tidy.append(piece._replace(label="UNREAD") if piece.label in NEEDS_CONTEXT else piece)
    return tidy


def _is_needless(before: list[TimePiece], piece: TimePiece, after: list[TimePiece]) -> bool:
    others = [*before, *after]
    match piece.label:
        case "HERE" | "THERE":
            return _place_is_named(before, piece, after)
        case "THAT" if _labels(before[-1:]) == ["ZONE"] or _labels(after[:2]) == ["MOMENT", "IS"]:
            return piece.text.lower() == "that"  # "the zone that Spain is in", "confirm that today is Monday"
        case "THAT":  # "three weeks from now, what date is that"
            return any(other.label == "MOMENT" and other.value != NOW for other in before)
        case "COMPASS":
            return any(_has_one_zone(other) for other in (after[:1] if piece.text.isascii() else before[-1:]))
        case "EVENT":  # "my exam is on 5 June", 10月18号结婚
            beside = [*before[-1:], *[other for other in after if other.label not in ("IS", "WAS", "IN")][:1]]
            asks_when = "WHEN" in _labels(others) and "THAT" not in _labels(after)
            return not asks_when and any(map(_is_definite, beside))
        case "SELF":
            return _says_where(after) or not {"EVENT", "ZONE"}.isdisjoint(_labels(after))
    return False


def _place_is_named(before: list[TimePiece], piece: TimePiece, after: list[TimePiece]) -> bool:
    """东京那边, "over there in Tokyo", "here in Berlin": the name says it all."""
    named = _labels([*before, *after]).count("PLACE")
    if before and _is_clock(before[-1]) and named == 1:
        return False  # in "3pm here in Tokyo", Tokyo is where the time is wanted
    if piece.text.lower().endswith("here") and _labels(after[:2]) == ["IN", "PLACE"]:
        return True
    if _labels(before[-1:]) == ["PLACE"] and (piece.label == "THERE" or not piece.text.isascii()):
        return True
    compares = any(_is_clock(other) or other.label in COMPARING for other in (*before, *after))
    return piece.label == "THERE" and "PLACE" in _labels(before) and named == 1 and not compares


def _says_where(after: list[TimePiece]) -> bool:
    """我在东京，几点了: the speaker's place is the one asked about."""
    rest = after[2:]
    is_only_place = "PLACE" not in _labels(rest) and not any(map(_is_clock, rest))
    return _labels(after[:2]) == ["IN", "PLACE"] and bool(rest) and is_only_place


def _has_one_zone(piece: TimePiece) -> bool:
    """Of a region or country. North Richmond need not be anywhere near Richmond."""
    return isinstance(piece.value, Place) and len(piece.value.zone_cities) == 1


def _labels(pieces: list[TimePiece]) -> list[str]:
    return [piece.label for piece in pieces]


def _is_clock(piece: TimePiece) -> bool:
    return piece.label == "MOMENT" and piece.value.clock is not None


def _is_definite(piece: TimePiece) -> bool:
    return _is_clock(piece) or (
        piece.label == "MOMENT" and isinstance(piece.value.day, InMonth) and not piece.value.length
    )


def _within(inner: TimePiece, outer: TimePiece) -> Place | None:
    """Portland in Maine."""
    if isinstance(inner.value, Place) and isinstance(outer.value, Place):
        return places.find(f"{inner.text}, {outer.text}")
    return None
