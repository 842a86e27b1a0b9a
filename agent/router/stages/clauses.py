"""Cutting a message where a new request might begin. Whether one does is for `parts` to say."""

import re
from dataclasses import dataclass

from agent.language.patterns import folded
from agent.records import Span
from agent.router.vocabulary import ITEM, words

LONG = 1000
"""Past this many characters a message is mostly pasted material, and only its two ends are searched."""
END = 240
ENCLOSED = re.compile(
    r"```.*?(?:```|\Z)|`[^`]*`|\"[^\"]*\"|“[^“”]*”|「[^「」]*」|《[^《》]*》|\([^()]*\)|（[^（）]*）|(?<!\w)'[^']*'(?!\w)"
    r"|\n(?: {2,}|\t)(?![ \t]*(?:[-*•] |\d[.)]))[^\n]*",  # an indented line is code
    re.DOTALL,
)
JOINTS = ("conjunction", "comma", "connective", "sentence", "item")
"""From the weakest to the strongest."""


@dataclass(frozen=True)
class MessageClause:
    span: Span
    text: str
    """Folded, as the vocabulary is."""
    joint: str
    """What sets it off from the clause before: one of `JOINTS`."""


def clauses(message: str) -> list[MessageClause]:
    if len(message) <= LONG:
        return _cut(message, 0)
    start = len(message.rstrip()) - END
    head, tail = _cut(message[:END], 0), _cut(message[max(END, start) :][:END], max(END, start))
    # The first of the tail's clauses begins in mid-air, so a request in it can only start at an opening word.
    return [*head[:1], *_from_opener(tail[0]), *tail[1:]] if tail else head


def starts_a_list(message: str) -> bool:
    """A parser that saw such a message whole would take a bullet for a minus sign."""
    start = folded(message[:LONG]).lstrip()
    return bool(words().item.match(start) and _items(start))


def _items(text: str) -> list[re.Match[str]]:
    """The markers of a list: two bullets or more, or numbers that count up from one."""
    markers = list(words().item.finditer(text))
    lists = [[marker for marker in markers if not marker["number"]]]
    for numbers in words().numbering:
        counted: list[re.Match[str]] = []
        for marker in markers:
            if [marker["number"]] == numbers[len(counted) :][:1]:
                counted.append(marker)
        lists.append(counted)
    return next((found for found in lists if len(found) > 1), [])


def _from_opener(clause: MessageClause) -> list[MessageClause]:
    starts = [opener.start() for opener in words().opener.finditer(clause.text)]
    return [MessageClause((clause.span[0] + at, clause.span[1]), clause.text[at:], "sentence") for at in starts[-1:]]


def _cut(message: str, offset: int) -> list[MessageClause]:
    text = folded(message)
    searched = text
    for marker in _items(text):
        searched = searched[: marker.start()] + ITEM * len(marker[0]) + searched[marker.end() :]
    searched = ENCLOSED.sub(lambda enclosed: "_" * len(enclosed[0]), searched)
    if handover := words().handover.search(searched):
        searched = searched[: handover.end()]
    found, start, joint = [], 0, "sentence"
    for mark in [*words().joint.finditer(searched), None]:
        piece = text[start : mark.start() if mark else None]
        kind = str(mark.lastgroup) if mark else "sentence"
        if piece.strip():
            first = offset + start + len(piece) - len(piece.lstrip())
            found.append(MessageClause((first, first + len(piece.strip())), piece.strip(), joint))
            joint = kind
        else:
            joint = max(joint, kind, key=JOINTS.index)
        start = mark.end() if mark else start
    return found
