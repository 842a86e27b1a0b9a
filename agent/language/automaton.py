r"""The notation of every grammar's data files, and the automaton that it compiles to.

take away | 减去     words, Chinese characters and symbols, with alternatives
( ... )  [ ... ]    a group, and an optional group; \( is a bracket itself
<plus>              a pattern that has a name
{b:product}         a hole, called b, for something of a kind that the caller reads; {b=1} is one of the kind "=1"
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

T = TypeVar("T")
V = TypeVar("V")

NOTATION = r"<[a-z-]+>|\{[a-z_0-9:=-]+\}|\\."
WORD = r"[a-zμ]+|\d+|\*\*|//|\S"


@dataclass(slots=True)
class State(Generic[T]):
    """Where a match may go next, and what it means if it ends here."""

    words: dict[str, list["State[T]"]] = field(default_factory=dict)
    holes: list[tuple[str, str, "State[T]"]] = field(default_factory=list)
    meanings: list[T] = field(default_factory=list)

    def after(self, word: str) -> "State[T]":
        """The states that a word leads to, as one. They are joined on first use, since most never are used."""
        following = self.words[word]
        if len(following) > 1:
            following = self.words[word] = [sharing_holes(either(following))]
        return following[0]


def either(states: Iterable[State[T]]) -> State[T]:
    joined: State[T] = State()
    for state in states:
        for word, following in state.words.items():
            joined.words[word] = joined.words.get(word, []) + following
        joined.holes += state.holes
        joined.meanings += state.meanings
    return joined


def sharing_holes(state: State[T]) -> State[T]:
    """The state with like holes as one, so that a hole is tried once and not once for each rule."""
    alike: dict[tuple[str, str, bool], list[State[T]]] = {}
    for name, kind, following in state.holes:
        alike.setdefault((name, kind, bool(following.meanings)), []).append(following)
    holes = [(name, kind, sharing_holes(either(states))) for (name, kind, _), states in alike.items()]
    return State(state.words, holes, state.meanings)


class Compiler:
    """Compiles patterns, and gathers the words that they use."""

    def __init__(self, named: Mapping[str, str] | None = None, *, word: str = WORD, kind: str = "") -> None:
        """`word` cuts a pattern's text as messages are cut. A hole that names no kind has `kind`, or its own name."""
        self.named, self._piece, self._kind = named or {}, re.compile(f"{NOTATION}|{word}"), kind
        self.words: set[str] = set()

    def table(self, patterns: Iterable[tuple[str, T]]) -> State[T]:
        return sharing_holes(either(self._pattern(pattern, State(meanings=[meaning])) for pattern, meaning in patterns))

    def _pattern(self, pattern: str, then: State[T]) -> State[T]:
        return self._group(self._piece.findall(pattern), then)

    def _group(self, pieces: list[str], then: State[T]) -> State[T]:
        """Use up pieces from the right as far as an opening bracket, so each state is built after those it leads to."""
        choices, state = [], then
        while pieces and (piece := pieces.pop()) not in ("(", "["):
            if piece == "|":
                choices.append(state)
                state = then
            elif piece == ")":
                state = self._group(pieces, state)
            elif piece == "]":
                state = either([self._group(pieces, state), state])
            elif piece[0] == "<" and len(piece) > 1:
                state = self._pattern(self.named[piece[1:-1]], state)
            elif piece[0] == "{" and len(piece) > 1:
                name, _, kind = piece[1:-1].replace("=", ":=").partition(":")
                state = State(holes=[(name, kind or self._kind or name, state)])
            else:
                self.words.add(word := piece.removeprefix("\\"))
                state = State({word: [state]})
        return either([state, *reversed(choices)]) if choices else state


def _nothing(kind: str, at: int) -> Sequence[tuple[V, int]]:
    return ()


def matches(
    start: State[T],
    words: Sequence[str],
    at: int,
    fill: Callable[[str, int], Sequence[tuple[V, int]]] = _nothing,
    order: Callable[[int, int, T], Any] | None = None,
) -> list[tuple[int, T, dict[str, V]]]:
    """Each match's end, meaning and filled holes. `words` ends with an empty one.

    The longest comes first, and of equals the one that spells out most words: "square root" is not "square". A hole
    that may end its pattern takes all that it can. With an `order` on those three, every match is given in that order.
    """
    if not start.holes and words[at] not in start.words:
        return []
    found: list[tuple[int, int, T, dict[str, V]]] = []
    waiting: list[tuple[State[T], int, int, dict[str, V]]] = [(start, at, 0, {})]
    for state, here, spelt, filled in waiting:
        for meaning in state.meanings:
            found.append((here, spelt, meaning, filled))
        if words[here] in state.words:
            waiting.append((state.after(words[here]), here + 1, spelt + 1, filled))
        for name, kind, following in state.holes:
            for value, end in fill(kind, here):
                if following.meanings or following.holes or words[end] in following.words:
                    waiting.append((following, end, spelt, {**filled, name: value}))
                    if following.meanings and not order:
                        break
    if len(found) > 1:
        found.sort(key=lambda match: order(*match[:3]) if order else (-match[0], -match[1], match[2]))
    return [(end, meaning, filled) for end, _, meaning, filled in found]


def ends(start: State[T], words: Sequence[str], at: int) -> list[int]:
    """Where a pattern without holes may end, the furthest first."""
    found, state = [], start
    while words[at] in state.words:
        state, at = state.after(words[at]), at + 1
        if state.meanings:
            found.append(at)
    return found[::-1]
