"""A document's passages as the lines that it had, with each heading once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from knowledge.clauses.labels import DOTTED, Marker, marker_of
from knowledge.ingest.splitting import MAX_HEADING, Chunk
from knowledge.search.terms import scaled

RUN_ON = re.compile(
    rf"(?<=[.;:!?])\s+(?={DOTTED}\.?\s+[A-Z])|(?<=[。；：])(?={DOTTED}\.?\s*[\u3400-\u9fff]|第\w{{1,8}}条\s)"
)
"""Where a clause begins on a line that was joined to the one before."""
BARE = re.compile(r"(\d{1,2}) +[A-Z\u3400-\u9fff]")
CONTENTS = re.compile(r"(?:[.·…] ?){4} ?\d{1,4}$")
"""Ends a line of a table of contents."""


@dataclass(frozen=True, slots=True)
class OutlineLine:
    chunk: int
    start: int
    end: int
    """These two count in the text of the whole document."""
    marker: Marker | None
    depth: int
    """Of a heading, from 1."""


def lines_of(chunks: Sequence[Chunk]) -> tuple[str, list[OutlineLine]]:
    written, lines, offset, above = [], [], 0, list[str]()
    for number, chunk in enumerate(chunks):
        path = _path(chunk, above)
        shared = sum(path[:depth] == above[:depth] for depth in range(1, len(path) + 1))
        headings = [(f"{name}\n\n", depth) for depth, name in enumerate(path[shared:], shared + 1)]
        # A heading with nothing under it is its own text too.
        body = f"{chunk.body}\n\n".removeprefix(headings[-1][0] if headings else "")
        for text, depth in (*headings, *((text, 0) for text in _cut(body))):
            if (line := text.rstrip()) and not CONTENTS.search(line[-12:]):
                marker = marker_of(line, is_heading=bool(depth))
                lines.append(OutlineLine(number, offset, offset + len(line), marker, depth))
            written.append(text)
            offset += len(text)
        above = path
    whole = "".join(written)
    return whole, list(_with_bare_numbers(whole, lines))


def _with_bare_numbers(text: str, lines: list[OutlineLine]) -> Iterator[OutlineLine]:
    """A line such as "2 Pets" begins a clause only among dotted ones: before a 2.1, or after a 1.4."""
    tops = {int(line.marker.label.number[0]) for line in lines if line.marker and line.marker.dots}
    for line in lines:
        bare = None if line.marker else BARE.match(text, line.start)
        is_clause = bare and not tops.isdisjoint((int(bare[1]), int(bare[1]) - 1))
        yield replace(line, marker=marker_of(text[line.start : line.end], is_heading=True)) if is_clause else line


def _cut(body: str) -> Iterator[str]:
    for line in body.splitlines(keepends=True):
        cuts = [found.end() for found in RUN_ON.finditer(line)]
        cuts = cuts if cuts and marker_of(line) else []
        yield from (line[start:end] for start, end in pairwise([0, *cuts, len(line)]))


def _path(chunk: Chunk, above: list[str]) -> list[str]:
    """A long path of headings is stored without its beginning."""
    path = chunk.heading.split(" › ") if chunk.heading else []
    if len(chunk.heading) < scaled(MAX_HEADING, chunk.heading):
        return path
    if len(path) == 1 and path[0] in chunk.body:
        return above
    kept = next((at for at, name in enumerate(above, 1) if name.endswith(path[0].lstrip("› "))), 0)
    return [*above[:kept], *path[1:]] if kept else path
