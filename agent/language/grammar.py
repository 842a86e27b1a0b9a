"""A chart parser for rules that are data: {category: {meaning: [pattern, ...]}}, in the notation of `automaton`.

`{month}` stands for anything of that category and passes its value on under that name, or under another:
`{day:ordinal}`. `{days=1}` passes a constant. `{digits}` is built in. A meaning is a whole number, the name of a
function that builds the value (None rejects the match), or a plain label.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from agent.language.automaton import Compiler, State, matches
from agent.text import simplified

Rules = Mapping[str, Mapping[str, list[str] | str]]

LETTER = r"[^\W\d_\u3007\u3400-\u9fff]"
# A word, a number or any other character. Apostrophes and the hyphen of "twenty-one" only separate.
TOKEN = re.compile(rf"{LETTER}+|\d+|(?!(?<={LETTER})-{LETTER})[^\s'’‘]")
DIGITS = "{digits}"
MOST_DIGITS = 12


class Token(NamedTuple):
    text: str
    """In lower case, simplified characters and ordinary width."""
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    if text.isascii():
        return [Token(found[0], *found.span()) for found in TOKEN.finditer(text.lower())]
    plain = simplified(text)
    found = TOKEN.finditer(plain if len(plain) == len(text) else text)
    return [Token(unicodedata.normalize("NFKC", each[0]).lower(), *each.span()) for each in found]


class Production(NamedTuple):
    """What one pattern of a rule builds, and its rank among those that match alike."""

    rank: int
    """Where two match the same words, the earlier one wins."""
    build: Callable[..., Any]


class Grammar:
    def __init__(self, rules: Rules, meanings: Mapping[str, Callable[..., Any]]) -> None:
        compiler = Compiler(word=TOKEN.pattern)
        self.tables = {category: compiler.table(_productions(table, meanings)) for category, table in rules.items()}
        self.words = compiler.words
        self.openers: dict[str, frozenset[str]] = {"digits": frozenset([DIGITS])}
        """The tokens that each category can begin with."""
        for category in rules:
            self._openers(category)

    def _openers(self, category: str) -> frozenset[str]:
        if category not in self.openers:
            self.openers[category] = frozenset(self._first(self.tables[category]))
        return self.openers[category]

    def _first(self, state: State[Production]) -> Iterator[str]:
        yield from state.words
        for _, kind, following in state.holes:
            yield from self._first(following) if kind.startswith("=") else self._openers(kind)


class Chart:
    """What a grammar finds in one text. Each category is tried once at each position, so the work is linear."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        self.grammar = grammar
        self.tokens = tokenize(text)
        self._words = [*(token.text for token in self.tokens), ""]
        self._classes = [DIGITS if word.isdecimal() and len(word) <= MOST_DIGITS else word for word in self._words]
        self._found: dict[tuple[str, int], list[tuple[Any, int]]] = {}

    def matches(self, category: str, start: int) -> dict[int, Any]:
        """The value of each match that begins at this token, under the position where it ends."""
        return {end: value for value, end in self._fill(category, start)}

    def _fill(self, category: str, start: int) -> Sequence[tuple[Any, int]]:
        if (openers := self.grammar.openers.get(category)) is None:
            return [(int(category.removeprefix("=")), start)]
        if self._classes[start] not in openers and self._words[start] not in openers:
            return ()
        if category == "digits":
            return [(self._words[start], start + 1)]
        if (known := self._found.get((category, start))) is None:
            best: dict[int, Any] = {}
            for end, production, holes in matches(
                self.grammar.tables[category], self._words, start, self._fill, _by_rank
            ):
                if end not in best and (value := production.build(**holes)) is not None:
                    best[end] = value
            known = self._found[category, start] = [(value, end) for end, value in best.items()]
        return known


def _by_rank(end: int, spelt: int, production: Production) -> tuple[int, ...]:
    return production.rank, -spelt, end


def _productions(
    table: Mapping[str, list[str] | str], meanings: Mapping[str, Callable[..., Any]]
) -> Iterator[tuple[str, Production]]:
    for rank, (meaning, patterns) in enumerate(table.items()):
        production = Production(rank, meanings.get(meaning) or _constant(meaning))
        yield from ((pattern, production) for pattern in ([patterns] if isinstance(patterns, str) else patterns))


def _constant(meaning: str) -> Callable[..., Any]:
    value = int(meaning) if meaning.lstrip("-").isdecimal() else meaning
    return lambda **_: value
