"""A question as search reads it: its meaning, its keywords, and the terms that must match exactly."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from knowledge.models.encoder import Encoder, Vectors, unit
from knowledge.search.prior import log_odds
from knowledge.search.rarity import frequencies, surprises
from knowledge.search.terms import is_chinese, keywords, phrases

MAX_KEYWORDS = 96
MAX_TERMS = 20
EARLIER = 0.7
"""What the question before counts for in a follow-up, beside the follow-up's own words."""
CODE = re.compile(r"(?<![A-Za-z0-9])(?:([A-Za-z]+)[-_]?(\d+[A-Za-z0-9-]*)|\d{5,}|[A-Za-z]+(?:_[A-Za-z0-9]+)+)")
"""Such as ORD-1777, E21, 480113 or max_retries."""
NAME = re.compile(r"(?<=[^.!?] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})+")


@dataclass(frozen=True)
class Question:
    text: str
    vector: Vectors
    prior: float
    """The log-odds that it is of the kind that people put to their own documents."""
    earlier: str = ""
    """What was asked before, if this is a follow-up."""

    @classmethod
    def of(cls, text: str, encoder: Encoder, earlier: str = "") -> "Question":
        vector = encoder.embed(text)
        vector = unit(vector + EARLIER * encoder.embed(earlier)) if earlier else vector
        return cls(text, vector, log_odds(vector, encoder.name), earlier)

    @property
    def whole(self) -> str:
        return f"{self.earlier} {self.text}".strip()

    @cached_property
    def is_chinese(self) -> bool:
        return is_chinese(self.whole)

    @cached_property
    def emphasis(self) -> dict[str, float]:
        own = dict.fromkeys(keywords(self.text)[:MAX_KEYWORDS], 1.0)
        return dict.fromkeys(keywords(self.earlier)[:MAX_KEYWORDS], EARLIER) | own

    @cached_property
    def surprises(self) -> dict[str, float]:
        """How much each keyword tells, by its rarity in the language at large."""
        rarities = surprises(list(self.emphasis)).tolist()
        return {word: rarity * weight for (word, weight), rarity in zip(self.emphasis.items(), rarities, strict=True)}

    @cached_property
    def own_surprises(self) -> dict[str, float]:
        """Those of a follow-up's own keywords."""
        return {word: self.surprises[word] for word, weight in self.emphasis.items() if self.earlier and weight == 1}

    @cached_property
    def is_asking(self) -> bool:
        return bool(phrases("asking").search(self.text))

    def held(self, text: str) -> list[float]:
        """The surprise of each keyword that a text holds."""
        words = keywords_in(text)
        return [surprise for word, surprise in self.surprises.items() if word in words]

    def share(self, text: str) -> float:
        """Of the keywords, the part that a text holds, where rare ones count for more."""
        return sum(self.held(text)) / (sum(self.surprises.values()) or 1)

    def own_share(self, text: str) -> float:
        """The same for a follow-up's own keywords, and 0 for any other question."""
        own = self.own_surprises
        return sum(surprise for word, surprise in own.items() if word in keywords_in(text)) / (sum(own.values()) or 1)

    def exact(self, text: str) -> int:
        """How many of the question's codes and uncommon full names a text holds."""
        return sum(bool(term.search(text)) for term in self._terms)

    def is_mistaken_for(self, text: str) -> bool:
        """Whether a text has ORD-1778 and not ORD-1777, which models can hardly tell apart."""
        theirs = _series(text)
        return any(numbers.isdisjoint(theirs.get(letters, numbers)) for letters, numbers in self._own_series.items())

    @cached_property
    def _own_series(self) -> dict[str, set[str]]:
        return _series(self.text)

    @cached_property
    def _terms(self) -> list[re.Pattern[str]]:
        names = [name for name in NAME.findall(self.text) if not set(keywords(name)) <= frequencies().keys()]
        terms = list(dict.fromkeys((*(code[0] for code in CODE.finditer(self.text)), *names)))[:MAX_TERMS]
        parts = (re.findall(r"[A-Za-z]+|\d+", term) for term in terms)
        return [re.compile(rf"(?<![a-z0-9]){'[-_ ]?'.join(term)}(?![a-z0-9])", re.IGNORECASE) for term in parts]


@lru_cache(maxsize=512)
def keywords_in(text: str) -> frozenset[str]:
    return frozenset(keywords(text))


def _series(text: str) -> dict[str, set[str]]:
    """A text's codes, by the letters that they begin with."""
    found: dict[str, set[str]] = {}
    for letters, number in CODE.findall(text):
        if letters:
            found.setdefault(letters.casefold(), set()).add(number.casefold())
    return found
