"""Reads what a message asks of the documents: its subject without the frame around it, or a file as a whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.tools.rag.naming import NamedFiles, title, words_of
from agent.tools.rag.vocabulary import EXTENSION, NAME_WORD, grammar, plain
from knowledge import Document

MAX_WHOLE = 300
"""No request about a whole file is longer."""
MAX_REQUEST = 80
"""Nor is one about the documents themselves."""


@dataclass(frozen=True)
class Topic:
    """What to search for, without words such as "according to my notes"."""

    subject: str
    explicit: bool
    """The message itself points at the documents."""


@dataclass(frozen=True)
class WholeFileRequest:
    """A request about whole files. With no `files` it means those at hand."""

    files: tuple[Document, ...] = ()
    vague: bool = False
    """It says only "this", which may as well mean the last answer."""


def request_kind(text: str) -> str | None:
    """Whether the text asks for the `listing` of the documents, an answer's `provenance` or its whole `section`."""
    if len(text) <= MAX_REQUEST:
        text = plain(text)
        for kind, (needs, may) in grammar().requests.items():
            if all(need.search(text) for need in needs) and not NAME_WORD.search(may.sub(" ", text)):
                return kind
    return None


def may_mean_a_file(text: str) -> bool:
    """A test on the words alone, so that other messages never wait for the index."""
    if len(text) > MAX_WHOLE:
        return False
    words, text = grammar(), plain(text)
    return bool(EXTENSION.search(text) or words.overview.search(text) or words.document.search(text) or "《" in text)


def question(text: str, names: NamedFiles) -> Topic:
    subject, frames = grammar().frame.subn(" ", plain(names.rest))
    return Topic(subject.strip() if frames and NAME_WORD.search(subject) else text, frames > 0)


def whole(names: NamedFiles, documents: Sequence[Document], *, is_attached: bool = False) -> WholeFileRequest | None:
    """Reads "summarise notes.pdf", "what is the handbook about" or 总结一下这份文件, where nothing else is asked."""
    if len(names.rest) > MAX_WHOLE:
        return None
    words, rest = grammar(), plain(names.rest)
    is_bare = not NAME_WORD.search(words.incidental.sub(" ", words.kind.sub(" ", words.overview.sub(" ", rest))))
    if names.files or is_attached:
        return WholeFileRequest(names.files) if is_bare else None
    is_glance = words.glance.search(rest) and words.this.search(rest) and words.document.search(rest)
    if not (words.overview.search(rest) or is_glance):
        return None
    if file := _described(words_of(words.incidental.sub(" ", rest)), rest, documents):
        return WholeFileRequest((file,))
    if not is_bare:
        return None
    if words.document.search(rest) or words.kind.search(rest):
        return WholeFileRequest()
    is_request = words.this.search(rest) or not rest.isascii() or len(rest.split()) == 1 or words.summary.search(rest)
    return WholeFileRequest(vague=True) if is_request else None


def _described(left: set[str], text: str, documents: Sequence[Document]) -> Document | None:
    """The newest document whose name is all there, or holds what the text calls it: "the budget report"."""
    said = words_of(text)
    is_called = left and (grammar().document.search(text) or grammar().kind.search(text))
    is_summary = not re.search(r"\b(?:about|explain|describe|say)\b|介绍", text, re.IGNORECASE)
    for document in documents:
        name = words_of(title(document))
        if name and left <= name and (is_called or (is_summary and name <= said)):
            return document
    return None
