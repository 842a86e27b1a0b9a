"""A message as the two models see it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from agent.language.patterns import folded
from agent.records import Span

WORD = re.compile(r"[a-z]+|\S")
QUESTION = re.compile(r"\b(?:how|what|whats|when|which|hows|whens)\b|多[少久大长远]|几|啥|什么|哪")
STOP = re.compile(r"[，。；！？]|[,.;!?](?=\s|$)")


class Mentioned(Protocol):
    """What the models need to know of a quantity or a date."""

    @property
    def span(self) -> Span: ...
    @property
    def traits(self) -> Sequence[str]:
        """Its kind, then whatever else is known of it."""


class Features:
    def __init__(self, text: str, mentions: Sequence[Mentioned]) -> None:
        plain, self._mentions = folded(text).replace("'", "\0"), mentions
        self._words, self._places, end = ["^"] * 3, list[int](), 0
        for mention in mentions:
            self._words += _words(plain[end : mention.span[0]])
            self._places.append(len(self._words))
            self._words.append(f"<{mention.traits[0]}>")
            end = mention.span[1]
        self._words += [*_words(plain[end:]), "$$", "$$", "$$"]
        clauses = [clause for clause in STOP.split(plain) if clause.strip()]
        self._question = _words(" ".join([c for c in clauses if QUESTION.search(c)] or clauses[-1:]))
        self._kinds = [mention.traits[0] for mention in mentions]

    @property
    def tokens(self) -> list[list[str]]:
        """Each word alone, and each mention by its traits."""
        traits = {place: each.traits for place, each in zip(self._places, self._mentions, strict=True)}
        return [[f"<{each}" for each in traits[at]] if at in traits else [word] for at, word in enumerate(self._words)][
            2:-2
        ]

    @property
    def places(self) -> list[int]:
        """Of the mentions, among the tokens."""
        return [place - 2 for place in self._places]

    def of_message(self) -> list[str]:
        words, counts = self._words[2:-2], Counter(self._kinds)
        return [
            *_ngrams(words),
            *(f"?{gram}" for gram in _ngrams(self._question)),
            *(f"{one}..{other}" for one, other in zip(words, words[2:], strict=False)),
            *(f"has {kind} {min(count, 3)}" for kind, count in counts.items()),
            *(f"has {trait}" for mention in self._mentions for trait in mention.traits[1:]),
            *(f"{len(self._kinds) > 1} {'%' in counts} ?{word}" for word in self._question),
            f"kinds {sorted(self._kinds)}",
            f"count {len(self._kinds)}",
            "bias",
        ]

    def of_mention(self, at: int) -> list[str]:
        words, place, kind = self._words, self._places[at], self._kinds[at]
        near = [f"{step} {words[place + step]}" for step in (-3, -2, -1, 1, 2, 3)]
        runs = [(-2, 0), (-3, 0), (-1, 2), (1, 3), (1, 4)]
        return [
            *self._mentions[at].traits,
            *near,
            *(f"{kind} {each}" for each in near[1:5]),
            *(f"{first}: {' '.join(words[place + first : place + last])}" for first, last in runs),
            *(f"left {word}" for word in words[max(place - 6, 0) : place]),
            *(f"right {word}" for word in words[place + 1 : place + 6]),
            *(f"{kind} ?{word}" for word in self._question),
            f"between {self._kinds[max(at - 1, 0) : at]} {kind} {self._kinds[at + 1 : at + 2]}",
            "bias",
        ]

    def given(self, asked: str, at: int) -> list[str]:
        """What a mention's role owes to the question."""
        place, kind = self._places[at], self._kinds[at]
        own = [*self._mentions[at].traits, f"-1 {self._words[place - 1]}", f"1 {self._words[place + 1]}"]
        own += [f"{at} of {len(self._kinds)}", f"{kind} {self._kinds[:at].count(kind)} of {self._kinds.count(kind)}"]
        return [f"{asked}: {each}" for each in ("", *own)]


def _words(text: str) -> list[str]:
    return [word[:6] for word in WORD.findall(text.replace("\0", ""))]


def _ngrams(words: Sequence[str]) -> list[str]:
    return [" ".join(words[at : at + size]) for size in (1, 2, 3) for at in range(len(words) - size + 1)]
