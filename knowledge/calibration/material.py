"""The model-written documents and questions, and shelves of many sizes made from them."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from knowledge.encoder import Encoder
from knowledge.entries import Record, embedded
from knowledge.index import Segment, Shelf, restocked
from knowledge.matching import Query, Survey
from knowledge.reading import Section, read
from knowledge.splitting import split
from knowledge.users import LOCAL
from knowledge.words import is_chinese

HERE = Path(__file__).parent
LANGUAGES = ("en", "zh")
SIZES = (0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 3, 3, 5, 5, 8, 8, 10, 10, 13, 13, 15, 15, 17, 17)
"""How many documents each shelf has. Every other one has the starter documents too, and so has an empty one."""
LIKE_STARTERS = "staff"
"""The starter documents answer some of this subject's questions."""


@dataclass(frozen=True)
class Group:
    """Messages that a shelf covers, or does not, and how much they weigh together."""

    shelf: Shelf
    messages: Sequence[str]
    covered: bool
    weight: float


class Material:
    def __init__(self, encoder: Encoder, open_messages: Sequence[str]) -> None:
        self._encoder = encoder
        self._subjects = {language: _table(language) for language in LANGUAGES}
        self._others = _table("others")
        self._open = {
            lang: [text for text in open_messages if is_chinese(text) == (lang == "zh")] for lang in LANGUAGES
        }
        starters = sorted(HERE.with_name("documents").glob("*.md"))
        self._starters = [self._segment(path.name, read(path, path.name)) for path in starters]
        self._segments = {
            (language, subject): self._segment(str(number), [Section(entry["text"])])
            for language in LANGUAGES
            for number, (subject, entry) in enumerate(self._subjects[language].items())
        }
        entries = [entry for table in (*self._subjects.values(), self._others) for entry in table.values()]
        own = [text for entry in entries for key in entry if key != "text" for text in _messages(entry[key])]
        texts = [*own, *open_messages]
        self._vectors = dict(zip(texts, encoder.embed_all(texts), strict=True))

    def survey(self, shelf: Shelf, message: str) -> Survey:
        return Survey(shelf, Query.of(message, self._vectors[message]))

    def answers(self, written: str, asked: str) -> Iterator[tuple[Survey, Segment, str]]:
        """Each question against all the documents of one language, with its document and its answer's words."""
        shelf = self._shelf(written, list(self._subjects[written]), starters=True)
        for subject, entry in self._subjects[written].items():
            questions = _messages(self._subjects[asked][subject]["questions"])
            for question, line in zip(questions, entry["questions"].splitlines(), strict=True):
                yield self.survey(shelf, question), self._segments[written, subject], line.partition(" | ")[2]

    def groups(self, written: str, asked: str, chance: random.Random) -> Iterator[Group]:
        """Most messages are small talk or general questions, so those weigh most."""
        subjects = self._subjects[asked]
        for number, size in enumerate(SIZES):
            chosen, starters = chance.sample(list(subjects), size), not size or bool(number % 2)
            shelf = self._shelf(written, chosen, starters=starters)
            covered = [
                text for s in chosen for key in ("questions", "requests") for text in _messages(subjects[s][key])
            ]
            if starters and written == asked:
                covered += _messages(self._others[asked]["starter"])
            left_out = [s for s in subjects if s not in chosen and not (starters and s == LIKE_STARTERS)]
            uncovered = [text for subject in left_out for text in _messages(subjects[subject]["questions"])]
            uncovered += _messages(self._others[asked]["uncovered"])
            everyday = self._open[asked]
            yield Group(shelf, covered, True, 1 if written == asked else 0.75)
            yield Group(shelf, chance.sample(uncovered, 120), False, 1)
            yield Group(shelf, chance.sample(everyday, min(200 if size else 1000, len(everyday))), False, 1.5)

    def _shelf(self, language: str, subjects: Sequence[str], *, starters: bool) -> Shelf:
        segments = [self._segments[language, subject] for subject in subjects]
        return restocked((), segments + self._starters if starters else segments, ())

    def _segment(self, name: str, sections: Sequence[Section]) -> Segment:
        pieces = split(sections)
        record = Record(LOCAL, name, name, digest="", size=0, added=0, passages=len(pieces), version=name)
        return Segment.of(record, embedded(pieces, self._encoder, lambda _: None))


def _table(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))


def _messages(lines: str) -> list[str]:
    return [line.partition(" | ")[0] for line in lines.splitlines()]
