"""Where a text's sentences start and end."""

import re
from collections.abc import Iterator
from itertools import pairwise

from knowledge.records import Span
from knowledge.search.terms import scaled, vocabulary

MAX_SENTENCE = 500
CLOSERS = r"[\"'”’)\]）」』》]*"
SENTENCE_END = re.compile(rf"[。！？]+{CLOSERS}|[.!?]{CLOSERS}(?:\[\w+\])*(?=\s)|(?<=[\u3400-\u9fff])[!?]|\n")
# Where a sentence that is too long is cut, the best place first.
PAUSES = (re.compile(r"[;；]"), re.compile(r"[,:](?=\s)|[，：、]"), re.compile(r"\s"))


def sentences(text: str) -> list[Span]:
    """A line's end ends one too, and one that is too long is cut at a pause."""
    ends = [end.end() for end in SENTENCE_END.finditer(text) if _ends_sentence(text, end)]
    spans = (part for span in pairwise([0, *ends, len(text)]) for part in _shortened(text, *span))
    return [_trimmed(text, start, end) for start, end in spans if text[start:end].strip()]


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
    while end - start > (limit := scaled(MAX_SENTENCE, text[start : min(end, start + MAX_SENTENCE)])):
        last = start + min(limit, (end - start) * 2 // 3)
        pauses = (list(pause.finditer(text, start + limit // 3, last)) for pause in PAUSES)
        cut = next((found[-1].end() for found in pauses if found), last)
        yield start, cut
        start = cut
    yield start, end


def _trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())
