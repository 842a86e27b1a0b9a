"""An encoder finds "sick leave" and "annual leave" nearly the same. The words that differ tell them apart."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from knowledge.models.encoder import Encoder
from knowledge.search.rarity import surprises
from knowledge.search.terms import HAN, is_chinese, keywords, runs

TELLING = 3.0
"""The least surprise of a keyword that names a subject. "Get" and "find" fall short of it."""
SYNONYMS = 0.72
"""The least similarity of two wordings of one thing."""


def changes_the_subject(first: str, second: str, encoder: Encoder) -> bool:
    def similarity(one: str, other: str) -> float:
        return encoder.similarity(float(encoder.embed(one) @ encoder.embed(other)))

    if is_chinese(first) != is_chinese(second):
        return False  # No words can be compared, and neighbours are seldom close across languages.
    ours, theirs = _only_in(first, second), _only_in(second, first)
    if not (_tells(ours) or _tells(theirs)):
        return False
    return not (ours and theirs) or similarity(ours, theirs) < SYNONYMS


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
