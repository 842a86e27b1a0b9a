"""Which documents a message means by "of the lease" or 租房合同, if it means any of the user's."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from agent.tools.rag.clauses.vocabulary import words
from agent.tools.rag.naming import title
from agent.tools.rag.vocabulary import NAME_WORD, grammar, plain
from knowledge import Document
from knowledge.clauses import Outline
from knowledge.search.terms import keywords

Item = TypeVar("Item")


@dataclass(frozen=True)
class Owner:
    """Words that stand where a document's name would."""

    name: str
    is_certain: bool
    """They can only be a name, where "did I break clause 2" has none."""
    is_own: bool
    """With "my" or "this"."""

    def documents(self, outlines: Mapping[Document, Outline]) -> list[Document]:
        """By the file's name or the title; and, for such as a lease, by how the document opens."""
        names = {document: f"{title(document)} {outline.title}" for document, outline in outlines.items()}
        # Chinese has no spaces, so the words before a name come with it.
        ends = (self.name[small.end() :] for small in words().small.finditer(self.name) if not self.name.isascii())
        for name in (self.name, grammar().document.sub(" ", self.name), *(end for end in ends if len(end) > 3)):
            if called := [document for document in outlines if holds(names[document], name)]:
                return preferred(called, lambda document: holds(title(document), self.name))
        # 劳动法 is not 劳动合同法, nor is a document the law that its preamble names.
        if words().work.search(self.name) or not (self.is_own or words().personal.search(self.name)):
            return []
        # Chinese shortens names: 租房合同 is a 房屋租赁合同.
        parts = {word for word in keywords(words().personal.sub(" ", self.name)) if word.isascii() or len(word) == 1}
        openings = {document: f"{names[document]} {outline.opening}" for document, outline in outlines.items()}
        called = [document for document in outlines if parts <= set(keywords(openings[document]))]
        called = preferred(called, lambda document: parts <= set(keywords(names[document])))
        alike = [line for line in words().alike if line.search(self.name)]
        called = preferred(called, lambda document: any(line.search(names[document]) for line in alike))
        called = preferred(called, lambda document: holds(openings[document], self.name))
        return called or (list(outlines) if self.is_own and words().personal.search(self.name) else [])


def owner_in(rest: str) -> Owner | None:
    """`rest` is a message with a mark in place of its references."""
    for found in filter(None, (pattern.search(rest) for pattern in words().owners)):
        name = (whole[0] if (whole := words().name.match(found["name"])) else found["name"]).removesuffix("'s")
        if NAME_WORD.search(words().small.sub(" ", name)):
            is_name = whole or words().work.search(name) or re.search(r"[a-z] ?\d{3}", name)  # ISO 9001
            return Owner(name, bool(is_name or found.groupdict().get("of")), bool(words().own.search(found[0])))
    return None


def holds(text: str, name: str) -> bool:
    wanted = set(keywords(name))
    return bool(wanted) and wanted <= set(keywords(plain(text).replace("_", " ")))


def preferred(items: list[Item], test: Callable[[Item], object]) -> list[Item]:
    """Those that pass, or all if none does."""
    return list(filter(test, items)) or items
