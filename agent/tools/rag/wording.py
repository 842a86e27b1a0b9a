"""Reads what a message asks of the documents: its subject without the frame around it, and the file that it means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath

from agent.text import simplified, toml_beside
from knowledge import Document
from knowledge.reading import SUFFIXES

MAX_WHOLE = 300
"""No request about a whole file is longer."""
GAP = r"[\s,，:：]*"
EXTENSION = re.compile(rf"\S(?:{'|'.join(map(re.escape, SUFFIXES))})(?![a-z0-9])", re.IGNORECASE)
NAME_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
# Stands where a file's name stood, so that the frame around it can be read.
FILE = "\ufffc"


@dataclass(frozen=True)
class Grammar:
    frame: re.Pattern[str]
    """Such as "what do my notes say about" or 根据我的笔记."""
    overview: re.Pattern[str]
    document: re.Pattern[str]
    kind: re.Pattern[str]
    this: re.Pattern[str]
    incidental: re.Pattern[str]
    """Every word that a request about a whole file may hold, but for the file's name."""


@cache
def grammar() -> Grammar:
    table = toml_beside(__file__, "vocabulary.toml")

    def any_of(*keys: str) -> str:
        phrases = sorted({" ".join(p.split()) for key in keys for p in table[key].split(",")}, key=len, reverse=True)
        english = "|".join(re.escape(phrase) for phrase in phrases if phrase.isascii())
        chinese = "|".join(phrase for phrase in phrases if not phrase.isascii())
        return rf"(?:(?<![a-z0-9])(?:{english})(?![a-z0-9'])|{chinese})"

    def several(key: str, least: int = 0) -> str:
        return rf"(?:{any_of(key)}{GAP}){{{least},4}}"

    noun = any_of("documents", "kinds")
    # A bare "file" or "report" may be the subject itself: "how do I file a report".
    pointed = rf"(?:{several('before', 1)}{noun}|{several('before')}{FILE}|{noun}(?={any_of('after')}))"
    pointed += rf"{GAP}{several('after')}"
    asked = rf"{several('look', 1)}(?:{pointed}|(?<![a-z] ){noun}{GAP}){several('say')}"
    frame = rf"{several('polite')}(?:{asked}|{pointed}{several('say', 1)}|(?:{pointed})(?<![a-z ])|{FILE})"
    incidental = any_of("overview", "documents", "before", "after", "this", "polite", "filler")
    patterns = (frame, any_of("overview"), any_of("documents"), any_of("kinds"), any_of("this"), incidental)
    return Grammar(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))


@dataclass(frozen=True)
class Question:
    subject: str
    explicit: bool
    """The message itself points at the documents."""
    file: Document | None


def may_mean_a_file(text: str) -> bool:
    """A test on the words alone, so that other messages never wait for the index."""
    return len(text) <= MAX_WHOLE and bool(EXTENSION.search(text) or grammar().overview.search(_plain(text)))


def question(text: str, documents: Sequence[Document]) -> Question:
    file, rest = _named(text, documents)
    subject, frames = grammar().frame.subn(" ", _plain(rest))
    return Question(subject.strip() if frames and NAME_WORD.search(subject) else text, frames > 0, file)


@dataclass(frozen=True)
class Whole:
    """A request about a whole file. With no `file` it means the latest one."""

    file: Document | None = None
    vague: bool = False
    """It says only "this", which may as well mean the last answer."""


def whole(text: str, documents: Sequence[Document]) -> Whole | None:
    """Reads "summarise notes.pdf", "what is the handbook about" or 总结一下这份文件, where nothing else is asked."""
    if not may_mean_a_file(text):
        return None
    words = grammar()
    file, rest = _named(text, documents)
    rest = _plain(rest)
    left = _name_words(words.incidental.sub(" ", rest))
    if file:
        return None if _name_words(words.kind.sub(" ", words.incidental.sub(" ", rest))) else Whole(file)
    if not words.overview.search(rest):
        return None
    if file := _described(left, rest, documents):
        return Whole(file)
    if _name_words(words.incidental.sub(" ", words.kind.sub(" ", rest))):
        return None
    if words.document.search(rest) or words.kind.search(rest):
        return Whole()
    return Whole(vague=True) if words.this.search(rest) or not rest.isascii() or len(rest.split()) == 1 else None


def _named(text: str, documents: Sequence[Document]) -> tuple[Document | None, str]:
    """The document whose whole name the text holds, and the text with a mark in its place."""
    if EXTENSION.search(text):
        lowered = text.lower()
        for document in sorted((d for d in documents if d.name.lower() in lowered), key=lambda d: -len(d.name)):
            name = rf"[\"“'《`]?(?<![a-z0-9_-]){re.escape(document.name)}[\"”'》`]?"
            marked, found = re.subn(name, FILE, text, flags=re.IGNORECASE)
            if found:
                return document, marked
    return None, text


def _described(left: set[str], text: str, documents: Sequence[Document]) -> Document | None:
    """The newest document whose name is all there, or holds what the text calls it: "the budget report"."""
    said = _name_words(text)
    is_called = left and (grammar().document.search(text) or grammar().kind.search(text))
    is_summary = not re.search(r"\b(?:about|explain|describe|say)\b|介绍", text, re.IGNORECASE)
    for document in documents:
        name = _name_words(simplified(PurePath(document.name).stem))
        if name and left <= name and (is_called or (is_summary and name <= said)):
            return document
    return None


def _name_words(text: str) -> set[str]:
    return set(NAME_WORD.findall(text.lower()))


def _plain(text: str) -> str:
    return simplified(text).replace("’", "'")
