"""reStructuredText, with the directives and roles that Sphinx projects add to it."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from knowledge.reading.numbering import numeral
from knowledge.reading.sections import BULLET, Block, labelled
from knowledge.reading.tables import rows, spread
from knowledge.reading.text import decoded, joined

SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "line_length_limit": 10_000_000,
}
DIRECTIVE = re.compile(r"\.\. +(?P<name>[\w:.-]+?):: *(?P<argument>.*)(?:\n +:[\w-]+:.*)*(?P<body>[\s\S]*)")
ROLE = re.compile(r":[\w:.-]+:`[~!]?(.*?)(?:\s*<[^<>]*>)?`|`(.*?)(?:\s*<[^<>]*>)?`_+|(.*?)_", re.DOTALL)
LISTINGS = ("code-block", "sourcecode", "code")
UNSEEN = (
    "toctree",
    "index",
    "include",
    "literalinclude",
    "raw",
    "highlight",
    "default-domain",
    "currentmodule",
    "todo",
)
"""Directives that show a reader no text of this file."""
NUMERALS = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
STRUCK = re.compile(r"strike|\b(?:del|s)\b")
LABELS = {"versionadded": "New in version", "versionchanged": "Changed in version", "deprecated": "Deprecated since"}


def read_rst(data: bytes) -> Iterator[Block]:
    return _parsed(decoded(data), depth=0)


def _parsed(source: str, depth: int) -> Iterator[Block]:
    from docutils.core import publish_doctree

    return _children(publish_doctree(source, settings_overrides=SETTINGS), depth)


def _children(node: Any, depth: int, start: int = 0) -> Iterator[Block]:
    return (block for child in node.children[start:] for block in _blocks(child, depth))


def _blocks(node: Any, depth: int) -> Iterator[Block]:
    match node.tagname:
        case "section" if "system-messages" not in node["classes"]:
            yield Block(_prose(node[0]), level=depth + 1)
            yield from _children(node, depth + 1, start=1)
        case "paragraph" | "title" | "rubric" | "caption" | "line" | "attribution":
            yield Block(_prose(node))
        case "literal_block" | "doctest_block" | "math_block":
            yield Block(node.astext(), is_code=True)
        case "bullet_list":
            for item in node:
                yield from labelled(BULLET, _children(item, depth))
        case "enumerated_list":
            for number, item in enumerate(node, node.get("start", 1)):
                label = node["prefix"] + numeral(number, NUMERALS.get(node["enumtype"], "1")) + node["suffix"]
                yield from labelled(label, _children(item, depth))
        case "definition_list_item" | "field" | "option_list_item":
            term = " ".join(map(_prose, node.children[:-1]))
            yield from labelled(f"{term.rstrip(':')}:", _children(node[-1], depth))
        case "note" | "warning" | "tip" | "caution" | "important" | "attention" | "danger" | "hint":
            yield from labelled(f"{node.tagname.capitalize()}:", _children(node, depth))
        case "tgroup":
            lines = (row for part in node if part.tagname in ("thead", "tbody") for row in part)
            cells = spread([_spanning(cell, depth) for cell in row] for row in lines)
            yield from rows(cells, headed=sum(len(part) for part in node if part.tagname == "thead"))
        case "system_message":
            for source in node.children[1:]:
                yield from _unknown(source.astext(), depth)
        case "section" | "comment" | "substitution_definition" | "#text":
            return
        case _:
            yield from _children(node, depth)


def _spanning(cell: Any, depth: int) -> tuple[str, int, int]:
    text = " ".join(block.text for block in _children(cell, depth))
    return text, 1 + cell.get("morecols", 0), 1 + cell.get("morerows", 0)


def _unknown(source: str, depth: int) -> Iterator[Block]:
    """What docutils could not read. Teaching it Sphinx's directives would change it for the whole process."""
    if not (directive := DIRECTIVE.match(source)):
        yield Block(source)
    elif directive["name"] in LISTINGS:
        yield Block(directive["body"], is_code=True)
    elif directive["name"] not in UNSEEN:
        label = f"{LABELS.get(directive['name'], '')} {directive['argument']}".strip()
        body = list(_parsed(textwrap.dedent(directive["body"]), depth))
        yield from labelled(f"{label}:" if label and body else label, body)


def _prose(node: Any) -> str:
    return joined(_inline(node).splitlines())


def _inline(node: Any) -> str:
    if node.tagname == "problematic" and (role := ROLE.fullmatch(node.astext())):
        return "" if role[1] and STRUCK.match(role[0][1:]) else role[1] or role[2] or role[3] or ""
    if node.tagname == "inline" and any(map(STRUCK.match, node["classes"])):
        return ""
    if node.tagname in ("#text", "option_group"):
        return str(node.astext())
    return "".join(map(_inline, node.children))
