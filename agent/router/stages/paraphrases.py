"""Where the encoder misjudges two messages, their words put it right.

It finds "sick leave" and "annual leave" nearly the same, and "come by" and "drop by" far apart.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache

from agent.language.patterns import any_of, folded
from agent.text import toml_beside
from knowledge.models.encoder import Encoder
from knowledge.search.rarity import surprises
from knowledge.search.terms import HAN, is_chinese, keywords, runs

TELLING = 3.0
"""The least surprise of a keyword that names a subject. "Get" and "find" fall short of it."""
SYNONYMS = 0.72
"""The least similarity of two wordings of one thing."""


def plainly(text: str) -> str:
    """With each everyday wording in its plain form. A text with none stays as it is, so its embedding is reused."""
    plain = folded(text)
    for usual, others in _wordings().items():
        plain = others.sub(usual, plain)
    return text if plain == folded(text) else plain


@cache
def _wordings() -> dict[str, re.Pattern[str]]:
    return {usual: re.compile(any_of(others)) for usual, others in toml_beside(__file__, "paraphrases.toml").items()}


def changes_the_subject(first: str, second: str, encoder: Encoder) -> bool:
    def similarity(one: str, other: str) -> float:
        return encoder.similarity(float(encoder.embed(one) @ encoder.embed(other)))

    if is_chinese(first) != is_chinese(second):
        return False  # No words can be compared, and neighbours are seldom close across languages.
    ours, theirs = _only_in(first, second), _only_in(second, first)
    if not (_tells(ours) or _tells(theirs)):
        return False
    if not (ours and theirs):
        return True
    pairs = [(word, other) for own, other in ((ours, theirs), (theirs, ours)) for word in own.split() if _tells(word)]
    return similarity(ours, theirs) < SYNONYMS and not all(
        any(similarity(word, each) >= SYNONYMS for each in other.split()) for word, other in pairs
    )


def _only_in(text: str, other: str) -> str:
    return " ".join(word for run in runs(text) for word in _unshared(run, other))


def _unshared(run: str, other: str) -> Iterator[str]:
    if HAN.match(run):
        blocks = SequenceMatcher(None, run, "".join(runs(other)), autojunk=False).get_opcodes()
        yield from (run[start:end] for kind, start, end, *_ in blocks if kind in ("replace", "delete"))
    elif not set(keywords(run)) <= set(keywords(other)):
        yield run


def _tells(words: str) -> bool:
    return bool(words) and bool(surprises(keywords(words)).max(initial=0) >= TELLING)
