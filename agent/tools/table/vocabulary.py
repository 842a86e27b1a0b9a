"""Text as tokens that compare alike in a question, a header and a cell; and the vocabulary, compiled."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agent.language.patterns import folded
from agent.text import toml_beside
from knowledge.search.terms import stem

Phrase = tuple[str, ...]
TOKEN = re.compile(
    r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:\.\d+)?|[^\W\d_\u3400-\u9fff]+(?:'t)?|[<>]=?|[\u3400-\u9fff$£€%+#✓✔✗☒☐]"
)
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class StemmedToken(NamedTuple):
    stem: str
    start: int
    end: int


def tokens(text: str) -> list[StemmedToken]:
    return [StemmedToken(_stemmed(found[0]), *found.span()) for found in TOKEN.finditer(folded(text))]


def phrase(text: str) -> Phrase:
    return tuple(token.stem for token in tokens(text))


def name_phrase(name: str) -> Phrase:
    """Of a header or a file: OrderDate and order_date are two words."""
    return phrase(CAMEL.sub(" ", name))


def _stemmed(word: str) -> str:
    if not word.isascii():
        word = "".join(each for each in unicodedata.normalize("NFKD", word) if not unicodedata.combining(each))
    return stem(word.replace("'", "")) if len(word) > 3 and word[0].isalpha() else word


def _phrases(listed: str) -> list[Phrase]:
    return [phrase(each) for each in listed.split(",") if each.strip()]


def _synonyms(groups: list[str]) -> dict[Phrase, set[Phrase]]:
    found: dict[Phrase, set[Phrase]] = defaultdict(set)
    for group in map(_phrases, groups):
        for said in group:
            found[said].update(group)
    return found


class ColumnTopic(NamedTuple):
    role: str
    heads: list[Phrase]
    says: list[Phrase]
    greatest: list[Phrase]
    least: list[Phrase]


class TableVocabulary:
    def __init__(self) -> None:
        data = toml_beside(__file__, "vocabulary.toml")
        self.cues = {said: cue for cue, listed in reversed(data["cues"].items()) for said in _phrases(listed)}
        self.filler = {phrase(word) for key in ("en", "zh") for word in data["filler"][key].split()}
        self.neutral = {phrase(word) for word in data["filler"]["neutral"].split()}
        self.subjects = [
            ColumnTopic(each["role"], *(_phrases(each.get(key, "")) for key in ColumnTopic._fields[1:]))
            for each in data["subjects"]
        ]
        self.same, self.same_cells = _synonyms(data["same"]["words"]), _synonyms(data["same"]["cells"])
        self.kinds = {kind: _phrases(listed) for kind, listed in data["kinds"].items()}


@cache
def vocabulary() -> TableVocabulary:
    return TableVocabulary()


def holds(whole: Phrase, part: Phrase) -> bool:
    return any(whole[at : at + len(part)] == part for at in range(len(whole) - len(part) + 1))


def parts(whole: Phrase, longest: int = 8) -> Iterator[Phrase]:
    """Its runs of words. A Chinese character alone is no word, unless it is all that there is."""
    for start in range(len(whole)):
        for end in range(start + 1, min(len(whole), start + longest) + 1):
            if end - start > 1 or len(whole[start]) > 1 or len(whole) == 1:
                yield whole[start:end]
