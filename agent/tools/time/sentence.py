"""A request's pieces without its courtesy words, and what can be asked of them."""

from collections.abc import Iterable

from agent.tools import places
from agent.tools.dates import When
from agent.tools.places import Place
from agent.tools.time.pieces import Piece
from agent.tools.time.zones import Here

NOW = When()
GLUE = frozenset({"IS", "WAS", "WHAT", "WHETHER", "AGAIN", "LATELY", "IN", "AND"})
"""Words that any question may hold."""


class Sentence:
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = _tidied([piece for piece in pieces if piece.label != "FILLER"])
        self.labels = [piece.label for piece in self.pieces]
        self.places = [piece for piece in self.pieces if piece.label == "PLACE"]
        self.moments = [piece for piece in self.pieces if piece.label == "MOMENT" and piece.value != NOW]
        self.says_now = any(piece.value == NOW for piece in self.pieces)

    def has(self, *labels: str) -> bool:
        return any(label in self.labels for label in labels)

    def only(self, *labels: str) -> bool:
        """It holds nothing but places, moments, glue and these."""
        return all(label in GLUE or label in labels or label in ("PLACE", "MOMENT") for label in self.labels)

    def before(self, piece: Piece) -> str:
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
    def asks_whether(self) -> bool:
        opening = next((piece for piece in self.pieces if piece.label not in ("AND", "AGAIN")), None)
        return self.has("WHETHER") or bool(opening and opening.label in ("IS", "WAS") and opening.text.isascii())


def _tidied(pieces: list[Piece]) -> list[Piece]:
    has_clock = any(piece.label == "MOMENT" and piece.value.clock for piece in pieces)
    tidy: list[Piece] = []
    for position, piece in enumerate(pieces):
        behind = [other.label for other in tidy[-2:]]
        ahead = [other.label for other in pieces[position + 1 : position + 3]]
        # 东京那边, "over there in Tokyo", "here in Berlin": the name says it all.
        named = behind[-1:] == ["PLACE"] and (piece.label == "THERE" or not piece.text.isascii())
        pointing = piece.text.lower().endswith("here") and ahead == ["IN", "PLACE"]
        if piece.label in ("HERE", "THERE") and (named or pointing) and not _is_other_end(piece, pieces):
            continue
        if piece.label == "HERE":
            piece = piece._replace(label="PLACE", value=Here())
        if behind == ["PLACE", "IN"] and not has_clock and (inner := _within(tidy[-2], piece)):
            del tidy[-1]
            tidy[-1] = tidy[-1]._replace(value=inner, end=piece.end)
        elif piece.label == "THIS_TIME":
            tidy += [piece, piece._replace(label="MOMENT", value=NOW)]
        else:
            tidy.append(piece)
    return tidy


def _is_other_end(piece: Piece, pieces: list[Piece]) -> bool:
    """In "3pm here in Tokyo", with no other place, Tokyo is where the time is wanted."""
    position = pieces.index(piece)
    after_clock = position and pieces[position - 1].label == "MOMENT" and pieces[position - 1].value.clock
    return bool(after_clock) and sum(other.label == "PLACE" for other in pieces) == 1


def _within(inner: Piece, outer: Piece) -> Place | None:
    """Portland in Maine."""
    if isinstance(inner.value, Place) and isinstance(outer.value, Place):
        return places.find(f"{inner.text}, {outer.text}")
    return None
