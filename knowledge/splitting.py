"""Sections into passages, and passages into sentences."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from knowledge.reading import Section
from knowledge.records import Span
from knowledge.words import is_chinese, vocabulary

# Lengths are in characters of English. Chinese says as much in two fifths of them.
MAX_PASSAGE = 1450
MAX_SENTENCE = 500
MAX_HEADING = 200
SHORT_PARAGRAPH = 400
"""Paragraphs are gathered until their passage is this long."""
CHINESE_SHARE = 0.4

CLOSERS = r"[\"'”’)\]）」』》]*"
SENTENCE_END = re.compile(rf"[。！？]+{CLOSERS}|[.!?]{CLOSERS}(?:\[\w+\])*(?=\s)|(?<=[\u3400-\u9fff])[!?]|\n")
# Where a sentence that is too long is cut, the best place first.
PAUSES = (re.compile(r"[;；]"), re.compile(r"[,:](?=\s)|[，：、]"), re.compile(r"\s"))


@dataclass(frozen=True)
class Piece:
    """A passage as it is stored. Its text opens with its heading, which is none of its sentences."""

    text: str
    place: str
    sentences: tuple[Span, ...]

    @property
    def heading(self) -> str:
        return self.text[: self.sentences[0][0]].strip()

    @property
    def parts(self) -> list[str]:
        """The text of each sentence."""
        return [self.text[start:end] for start, end in self.sentences]


def split(sections: Iterable[Section]) -> list[Piece]:
    return [piece for section in sections for piece in _pieces(section)]


def sentences(text: str) -> list[Span]:
    """Where each sentence starts and ends. None is longer than the encoder can read."""
    ends = [end.end() for end in SENTENCE_END.finditer(text) if _ends_sentence(text, end)]
    spans = (part for span in pairwise([0, *ends, len(text)]) for part in _shortened(text, *span))
    return [_trimmed(text, start, end) for start, end in spans if text[start:end].strip()]


def _pieces(section: Section) -> Iterator[Piece]:
    heading = section.heading[-_scaled(MAX_HEADING, section.heading) :]
    opening = f"{heading}\n\n" if heading else ""
    place = ", ".join(filter(None, (heading, section.place)))
    gathered = ""
    for paragraph in _paragraphs(section.text, len(opening)):
        joined = f"{gathered}\n\n{paragraph}" if gathered else paragraph
        full = len(gathered) >= _scaled(SHORT_PARAGRAPH, gathered)
        if gathered and (full or len(opening + joined) > _scaled(MAX_PASSAGE, joined)):
            yield _piece(opening, gathered, place)
            joined = paragraph
        gathered = joined
    if gathered:
        yield _piece(opening, gathered, place)


def _piece(opening: str, body: str, place: str) -> Piece:
    spans = tuple((start + len(opening), end + len(opening)) for start, end in sentences(body))
    return Piece(opening + body, place, spans)


def _paragraphs(text: str, reserved: int) -> Iterator[str]:
    """The paragraphs; one that no passage could hold comes in even parts, cut between sentences."""
    for paragraph in filter(None, map(str.strip, text.split("\n\n"))):
        room = _scaled(MAX_PASSAGE, paragraph) - reserved
        if len(paragraph) <= room:
            yield paragraph
            continue
        even = len(paragraph) / math.ceil(len(paragraph) / room)
        start = 0
        for (_, end), (next_start, next_end) in pairwise(sentences(paragraph)):
            if end - start >= even or next_end - start > room:
                yield paragraph[start:end]
                start = next_start
        yield paragraph[start:]


def _ends_sentence(text: str, end: re.Match[str]) -> bool:
    if end[0][0] not in ".!?":
        return True
    if text[end.end() : end.end() + 4].lstrip()[:1].islower():
        return False
    before = text[max(0, end.start() - 12) : end.start()]
    word = re.split(r"[\s(]", before)[-1]
    initial = re.fullmatch(r"(?:[A-Za-z]\.)*[A-Za-z]", word)
    numbering = re.fullmatch(r"[\d.]{1,4}", before.rpartition("\n")[2])
    return end[0] != "." or not (initial or numbering or word.lower() in vocabulary("abbreviations", "en"))


def _shortened(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > (limit := _scaled(MAX_SENTENCE, text[start : min(end, start + MAX_SENTENCE)])):
        last = start + min(limit, (end - start) * 2 // 3)
        pauses = (list(pause.finditer(text, start + limit // 3, last)) for pause in PAUSES)
        cut = next((found[-1].end() for found in pauses if found), last)
        yield start, cut
        start = cut
    yield start, end


def _trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def _scaled(length: int, text: str) -> int:
    return int(length * CHINESE_SHARE) if is_chinese(text) else length
