"""A small grammar engine. The rules are data: {category: {meaning: [pattern, ...]}}.

In a pattern, `(a|b)` is a choice and `[a]` is optional. `<month>` stands for anything of that category and passes
its value on under that name, or under another: `<day:ordinal>`. `<days=1>` passes a constant. `<digits>` is built in.
A meaning is a whole number, the name of a function that builds the value (None rejects the match), or a plain label.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agent.text import simplified

Rules = Mapping[str, Mapping[str, list[str] | str]]

LETTER = r"[^\W\d_\u3007\u3400-\u9fff]"
# A word, a number or any other character. Apostrophes and the hyphen of "twenty-one" only separate.
TOKEN = re.compile(rf"{LETTER}+|\d+|(?!(?<={LETTER})-{LETTER})[^\s'’‘]")
PATTERN_PART = re.compile(r"<[^>]+>|[()\[\]|]|[^<()\[\]|]+")
DIGITS = "<digits>"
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


class Ending(NamedTuple):
    rank: int
    """Where two rules match the same words, the earlier one wins."""
    build: Callable[..., Any]
    names: tuple[str, ...]
    constants: dict[str, int]


@dataclass(slots=True)
class Node:
    """A category's patterns, merged into a tree by their common beginnings."""

    words: dict[str, "Node"] = field(default_factory=dict)
    slots: dict[str, "Node"] = field(default_factory=dict)
    endings: list[Ending] = field(default_factory=list)


class Grammar:
    def __init__(self, rules: Rules, meanings: Mapping[str, Callable[..., Any]]) -> None:
        self.roots = {category: Node() for category in rules}
        self.words: set[str] = set()
        for category, table in rules.items():
            for rank, (meaning, patterns) in enumerate(table.items()):
                build = meanings.get(meaning) or _constant(meaning)
                for pattern in [patterns] if isinstance(patterns, str) else patterns:
                    for parts in _spelled_out(iter(PATTERN_PART.findall(pattern))):
                        self._add(self.roots[category], parts, rank, build)
        self.openers: dict[str, frozenset[str]] = {"digits": frozenset([DIGITS])}
        """The tokens that each category can begin with."""
        for category in rules:
            self._find_openers(category)

    def _add(self, node: Node, parts: tuple[str, ...], rank: int, build: Callable[..., Any]) -> None:
        names, constants = [], {}
        for part in parts:
            if not part.startswith("<"):
                self.words.add(part)
                node = node.words.get(part) or node.words.setdefault(part, Node())
            elif "=" in part:
                name, value = part[1:-1].split("=")
                constants[name] = int(value)
            else:
                name, _, category = part[1:-1].partition(":")
                names.append(name)
                node = node.slots.setdefault(category or name, Node())
        node.endings.append(Ending(rank, build, tuple(names), constants))

    def _find_openers(self, category: str) -> frozenset[str]:
        if category not in self.openers:
            root = self.roots[category]
            self.openers[category] = frozenset(root.words).union(*map(self._find_openers, root.slots))
        return self.openers[category]


class Chart:
    """What a grammar finds in one text. Each category is tried once at each position, so the work is linear."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        self.grammar = grammar
        self.tokens = tokenize(text)
        self._words = [*(token.text for token in self.tokens), ""]
        self._classes = [DIGITS if word.isdecimal() and len(word) <= MOST_DIGITS else word for word in self._words]
        self._found: dict[tuple[str, int], dict[int, Any]] = {}

    def matches(self, category: str, start: int) -> dict[int, Any]:
        """The value of each match that begins at this token, under the position where it ends."""
        openers = self.grammar.openers[category]
        if self._classes[start] not in openers and self._words[start] not in openers:
            return {}
        if category == "digits":
            return {start + 1: self._words[start]}
        if (category, start) not in self._found:
            best: dict[int, tuple[int, Any]] = {}
            self._walk(self.grammar.roots[category], start, (), best)
            self._found[category, start] = {end: value for end, (_, value) in best.items()}
        return self._found[category, start]

    def _walk(self, node: Node, at: int, values: tuple[Any, ...], best: dict[int, tuple[int, Any]]) -> None:
        for rank, build, names, constants in node.endings:
            if at not in best or rank < best[at][0]:
                value = build(**dict(zip(names, values, strict=True)), **constants)
                if value is not None:
                    best[at] = rank, value
        if following := node.words.get(self._words[at]):
            self._walk(following, at + 1, values, best)
        for category, following in node.slots.items():
            for end, value in self.matches(category, at).items():
                self._walk(following, end, (*values, value), best)


def _constant(meaning: str) -> Callable[..., Any]:
    value = int(meaning) if meaning.lstrip("-").isdecimal() else meaning
    return lambda **_: value


def _spelled_out(parts: Iterator[str]) -> list[tuple[str, ...]]:
    """Every sequence of tokens and slots that a pattern allows, up to its next closing bracket."""
    done: list[tuple[str, ...]] = []
    current: list[tuple[str, ...]] = [()]
    for part in parts:
        if part in ")]":
            break
        if part == "|":
            done, current = done + current, [()]
            continue
        if part in "([":
            tails = _spelled_out(parts) + ([()] if part == "[" else [])
        else:
            tails = [(part,) if part.startswith("<") else tuple(TOKEN.findall(part))]
        current = [head + tail for head in current for tail in tails]
    return done + current
