"""In a conversion, which zone the clock time is in and where it is wanted."""

from typing import NamedTuple

from agent.tools.time.reading.pieces import TimePiece
from agent.tools.time.reading.sentence import TimeSentence
from agent.tools.time.zones import HERE, Where

ASKING = frozenset({"TIME", "DATE", "WHEN", "WHAT"})


class ConversionZones(NamedTuple):
    source: Where
    targets: tuple[Where, ...]
    doubt: str = ""
    """EITHER_WAY for "what is 3pm in Tokyo", which some mean the other way round."""


def ends_of(said: TimeSentence) -> ConversionZones | None:
    clock = next(piece for piece in said.moments if piece.value.clock)
    source = _source(said, clock)
    targets = tuple(piece.value for piece in said.places if piece is not source)
    if len(targets) > 1 and not said.has("AND"):
        return None
    if source:
        return ConversionZones(source.value, targets or (HERE,)) if targets or source.value != HERE else None
    in_doubt = len(targets) == 1 and said.before(said.places[0]) == "IN" and said.places[0].start > clock.start
    return ConversionZones(HERE, targets, "EITHER_WAY" if in_doubt else "")


def _source(said: TimeSentence, clock: TimePiece) -> TimePiece | None:
    if marked := next((piece for piece in said.places if said.before(piece) == "FROM"), None):
        return marked
    candidates = [piece for piece in said.places if not _is_target(said, piece, clock)]
    leading = next((piece for piece in candidates[::-1] if piece.start < clock.start), None)
    trailing = next((piece for piece in candidates if piece.start > clock.start), None)
    if leading and not _is_asked_about(said, leading, clock):
        return leading
    if trailing and _belongs_to_clock(said, trailing, clock):
        return trailing
    # With one end named as the target, the other is the source wherever it stands: "3pm, EST to PST".
    return candidates[0] if len(candidates) == 1 and said.has("TO", "CONVERT") and len(said.places) == 2 else None


def _is_target(said: TimeSentence, place: TimePiece, clock: TimePiece) -> bool:
    """三点换成纽约时间 names the target after the verb, and "convert London 3pm" the source."""
    return said.before(place) in ("TO", "AND") or (said.before(place) == "CONVERT" and place.start > clock.start)


def _is_asked_about(said: TimeSentence, place: TimePiece, clock: TimePiece) -> bool:
    """Of a place before the clock time: "what time is it in Tokyo at 3pm", but not 东京下午三点是几点."""
    gap = said.between(place.end, clock.start)
    if gap & {"IF", "WHEN", *ASKING}:
        return not said.between(clock.end, said.pieces[-1].end) & {"TIME", "DATE"}
    if _is_supposed(said, place) or said.between(clock.end, said.pieces[-1].end) & ASKING:
        return False
    if place is not said.places[0] or any(said.before(other) == "TO" for other in said.places):
        return False
    introduced = "IN" in gap or clock.text.lower().startswith(("at ", "@")) or " at " in clock.text.lower()
    return introduced or (said.before(place) == "IN" and bool(said.between(0, place.start) & ASKING))


def _is_supposed(said: TimeSentence, piece: TimePiece) -> bool:
    """It stands in the "when" or "if" half of a question that has two."""
    return bool(said.between(0, piece.start) & {"IF", "WHEN"}) and said.has("TIME", "DATE")


def _belongs_to_clock(said: TimeSentence, place: TimePiece, clock: TimePiece) -> bool:
    """Of a place after the clock time: "3pm EST", but not "at 3pm, what time is it in Tokyo"."""
    gap = said.between(clock.end, place.start)
    if gap & ASKING:
        return False
    if len(said.places) > 1:
        return said.before(said.places[1]) != "AND" or not gap
    if not clock.text.isascii() and said.between(place.end, said.pieces[-1].end) & ASKING:
        return False  # 下午三点东京是几点
    asked_after = said.between(place.end, said.pieces[-1].end) & ASKING
    return not gap & {"IN", "IS"} or _is_supposed(said, clock) or bool(asked_after)
