"""Finds the files that a message names, whether or not they are among the documents."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath

from agent.tools.rag.vocabulary import EXTENSION, FILE, NAME_WORD, SUFFIX, grammar, plain
from knowledge import Document

QUOTED = r"[\"“'《`]?{}[\"”'》`]?"
FILE_NAME = re.compile(rf"(?<![\w./\\@(（-])[\w(（][\w().（）-]{{0,200}}?{SUFFIX}", re.IGNORECASE)


@dataclass(frozen=True)
class NamedFiles:
    rest: str
    """The text, with a mark in place of each name."""
    files: tuple[Document, ...] = ()
    unknown: str = ""
    """A file that the text points at, and that is not there."""


def named(text: str, documents: Sequence[Document], absent: Collection[str]) -> NamedFiles:
    """`absent` are the names of files that were refused or removed."""
    found: list[str] = []
    if EXTENSION.search(text):
        for name in sorted({*(document.name for document in documents), *absent}, key=len, reverse=True):
            if name.lower() in text.lower():
                whole = QUOTED.format(rf"(?<![a-z0-9_-]){re.escape(name)}")
                text, times = re.subn(whole, FILE, text, flags=re.IGNORECASE)
                found += [name] * bool(times)
    files = tuple(document for document in documents if document.name in found)
    if unknown := next((name for name in found if all(file.name != name for file in files)), None):
        return NamedFiles(text, files, unknown)
    return _pointed_at(text, files) or (NamedFiles(text, files) if files else _by_title(text, documents))


def words_of(text: str) -> set[str]:
    return set(NAME_WORD.findall(text.lower()))


def title(document: Document) -> str:
    return plain(PurePath(document.name).stem).lower()


def _pointed_at(text: str, files: tuple[Document, ...]) -> NamedFiles | None:
    """A name alone may be the subject, as in "how do I open data.csv"; "according to data.csv" points at a file."""
    words, spans = grammar(), list[tuple[int, int]]()
    for found in FILE_NAME.finditer(text):
        # Chinese has no spaces, so the words before a name are matched with it.
        lead = words.chinese_lead.match(plain(found[0]))
        start = found.start() + (lead.end() if lead else 0)
        if text[start] != "." and not words.common_file.fullmatch(text[start : found.end()]):
            spans.append((start, found.end()))
    if spans and not files:
        # One search with all the names marked, since one for each would take the square of the text's length.
        edges = [0, *chain(*spans), len(text)]
        between = (text[start:end].replace(FILE, " ") for start, end in zip(edges[::2], edges[1::2], strict=True))
        pointing = words.pointing.search(marked := plain(FILE.join(between)))
        spans = spans[marked.count(FILE, 0, pointing.start()) :] if pointing else []
    if not spans:
        return None
    start, end = spans[0]
    return NamedFiles(text[:start] + FILE + text[end:], files, text[start:end])


def _by_title(text: str, documents: Sequence[Document]) -> NamedFiles:
    """Reads "according to the tenancy agreement" or 根据《住房租赁条例》, where that is a file's name."""
    lowered, said = plain(text).lower(), words_of(plain(text))
    for document in sorted(documents, key=lambda document: -len(document.name)):
        parts = NAME_WORD.findall(title(document))
        if parts and said.issuperset(parts) and len(lowered) == len(text):
            spaced = r"[\s_.-]*".join(map(re.escape, parts))
            if found := re.search(QUOTED.format(rf"(?<![a-z0-9]){spaced}(?![a-z0-9])"), lowered):
                marked = text[: found.start()] + FILE + text[found.end() :]
                is_title = "《" in found[0] or grammar().kind.search(found[0]) or grammar().kind_of_file.search(marked)
                if is_title and ("《" in found[0] or grammar().pointing.search(plain(marked))):
                    return NamedFiles(marked, tuple(other for other in documents if title(other) == title(document)))
    return NamedFiles(text)
