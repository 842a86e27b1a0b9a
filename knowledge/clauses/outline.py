"""Which clause lies in which, and where each ends."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

from knowledge.clauses.labels import DIVISIONS, PROVISIONS, WORDS, Label, Marker, Number
from knowledge.clauses.lines import OutlineLine, lines_of
from knowledge.ingest.splitting import Chunk, spanning
from knowledge.records import Passage, Quote, Span
from knowledge.search.terms import scaled
from knowledge.storage.entries import Entry

MAX_CLAUSE = 6000
"""In characters of English."""
FAR = 2 * MAX_CLAUSE
"""A line that introduces a list is quoted with an item no further from it than this."""
MAX_DEPTH = 12
MAX_FOUND = 50
NAMED, LIKE, LISTED, NESTED = range(4)
"""How well a clause fits a label, best first: it has the word; is of that sort; is a list's item; or an inner one."""


@dataclass(frozen=True)
class Clause:
    quote: Quote
    """With the line that introduces its list, since "(b) keep a dog" may follow "must not:"."""
    fit: int
    is_whole: bool


@dataclass(slots=True)
class OutlineNode:
    """A clause, or what stands under a heading with no number."""

    line: OutlineLine
    first: int
    last: int
    """The numbers of its first and last lines."""
    parent: "OutlineNode | None"
    lead: OutlineLine | None

    @property
    def label(self) -> Label:
        return self.line.marker.label if self.line.marker else Label(())

    @property
    def depth(self) -> int:
        return len(list(self.above()))

    def above(self) -> Iterator["OutlineNode"]:
        """The clauses that it lies in, innermost first."""
        node = self.parent
        while node:
            yield from [node] if node.line.marker else []
            node = node.parent


class Outline:
    def __init__(self, record: Entry, chunks: Sequence[Chunk]) -> None:
        self._record, self._chunks = record, chunks

    @property
    def title(self) -> str:
        first = self._chunks[0]
        return first.heading.partition(" › ")[0] or first.body.partition("\n")[0][: scaled(100, first.body)]

    @property
    def headings(self) -> list[str]:
        """Each once, the outer ones first."""
        paths = [chunk.heading.split(" › ") for chunk in self._chunks if chunk.heading]
        return list(dict.fromkeys(heading for level in zip_longest(*paths) for heading in level if heading))

    @property
    def opening(self) -> str:
        return " ".join(chunk.text for chunk in self._chunks[:3])

    @property
    def is_numbered(self) -> bool:
        return bool(self._parsed[2])

    def find(self, labels: Sequence[Label]) -> list[Clause]:
        """The clauses that have one of the labels, and lie inside clauses that have the others."""
        finest = max(reversed(labels), key=lambda label: [*WORDS, ""].index(label.kind))
        found = [each for own in labels for each in self._labelled(own, labels, is_finest=own is finest)]
        if len(labels) > 1:  # an item, and not the item of the same number inside one of its neighbours
            least = min((node.depth for _, node in found), default=0)
            found = [(fit, node) for fit, node in found if node.depth == least]
        # A table of contents repeats the number and the title alone.
        told = [(fit, node) for fit, node in found if not self._is_only_a_title(node)] or found
        return [self._clause(node, fit) for fit, node in sorted(told, key=lambda pair: pair[0])[:MAX_FOUND]]

    def _labelled(self, own: Label, labels: Sequence[Label], *, is_finest: bool) -> Iterator[tuple[int, OutlineNode]]:
        """An article may lie in a section or a section in an article, so the larger kind counts if it is printed."""
        others = [label for label in labels if label is not own]
        for node in self._parsed[2].get(own.number[-1], ()):
            fit = _fit(node, own, is_placed=bool(others) and is_finest)
            if fit is not None and (is_finest or fit == NAMED) and all(_lies_in(node, label) for label in others):
                yield NAMED if others else fit, node

    @cached_property
    def _parsed(self) -> tuple[str, list[OutlineLine], dict[str, list[OutlineNode]]]:
        """The text, its lines, and the clauses by the last part of their number."""
        text, lines = lines_of(self._chunks)
        nodes: dict[str, list[OutlineNode]] = {}
        for node in _nested(text, lines):
            nodes.setdefault(node.label.number[-1], []).append(node)
        return text, lines, nodes

    def _is_only_a_title(self, node: OutlineNode) -> bool:
        text, lines, _ = self._parsed
        own = (text[line.start + (line.marker.end if line.marker else 0) : line.end] for line in _of(node, lines))
        return not node.lead and all(len(words) < 60 and not re.search(r"\w[.。;；,，:：]", words) for words in own)

    def _clause(self, node: OutlineNode, fit: int) -> Clause:
        text, lines, _ = self._parsed
        limit = node.line.start + scaled(MAX_CLAUSE, text[node.line.start : node.line.end])
        last = next((line for line in reversed(_of(node, lines)) if line.end <= limit), node.line)
        leads = [each.lead for each in reversed([node, *node.above()]) if each.lead and limit - each.lead.start < FAR]
        first = [*leads, node.line][0]
        spans: list[Span] = [*((lead.start, lead.end) for lead in leads), (node.line.start, last.end)]
        # The passage starts as its chunk does, so that two clauses of one chunk can be marked in one text.
        start = next(line.start for line in lines if line.chunk == first.chunk)
        end = next(line.end for line in reversed(lines) if line.chunk == last.chunk)
        whole = spanning(self._chunks[node.line.chunk], self._chunks[last.chunk], text[start:end])
        if node.line.depth:
            whole = replace(whole, heading=" › ".join(whole.heading.split(" › ")[: node.line.depth]))
        place, address = ", ".join(filter(None, (whole.heading, whole.place))), f"{self._record.version}:{first.chunk}"
        passage = Passage(self._record.name, whole.body, place, 1, address, whole.pages if self._record.files else ())
        quote = Quote(passage, tuple((left - start, right - start) for left, right in spans))
        return Clause(quote, fit, last is lines[node.last])


def _of(node: OutlineNode, lines: list[OutlineLine]) -> list[OutlineLine]:
    return lines[node.first : node.last + 1]


def _nested(text: str, lines: list[OutlineLine]) -> Iterator[OutlineNode]:
    """The clauses. Each one's end is set as the lines go by."""
    stack: list[OutlineNode] = []
    for number, line in enumerate(lines):
        before = lines[number - 1] if number else None
        # "ARTICLE II" may have its title in a heading of its own.
        is_title = not line.marker and before and before.marker and before.end - before.start <= before.marker.end + 1
        if (line.marker or line.depth) and not is_title:
            kept = min(_staying(stack, line), MAX_DEPTH)
            lead = before if before and text[before.end - 1] in ":：—–" else None
            if stack[kept:] and line.marker and (sibling := stack[kept]).line.marker:
                lead = sibling.lead if line.marker.is_like(sibling.line.marker) else None
            stack[kept:] = [OutlineNode(line, number, number, stack[kept - 1] if kept else None, lead)]
            yield from stack[-1:] if line.marker else ()
        for node in stack:
            node.last = number


def _staying(stack: list[OutlineNode], line: OutlineLine) -> int:
    """How many of the open clauses a line lies in."""
    marker, kept = line.marker, len(stack)
    if line.depth:
        kept = next((at for at, node in enumerate(stack) if not 0 < node.line.depth < line.depth), kept)
    if not marker:
        return kept
    number, markers = marker.label.number, [node.line.marker for node in stack]
    parents = [at for at, node in enumerate(stack) if marker.dots and _is_start_of(node.label.number, number)]
    if parents and not any(other and other.is_like(marker) for other in markers[: parents[-1]]):
        return parents[-1] + 1
    alike = [(at, other) for at, other in enumerate(markers[:kept]) if other and other.is_like(marker)]
    if after := [at for at, other in alike if marker.follows(other)]:
        return after[-1]
    if _begins_a_list(marker):
        return kept - any(at == kept - 1 and len(marker.places) == 1 for at, _ in alike)  # (i) may lie in (c)
    if alike:
        return alike[-1][0]
    # An extract may begin at 2.2, and go on to 3.
    return next((at for at, other in enumerate(markers[:kept]) if other and _is_finer(other, marker)), kept)


def _is_start_of(shorter: Number, longer: Number) -> bool:
    return 0 < len(shorter) < len(longer) and longer[: len(shorter)] == shorter


def _begins_a_list(marker: Marker) -> bool:
    return any(place == 1 for _, place in marker.places)


def _is_finer(other: Marker, marker: Marker) -> bool:
    if marker.label.kind in DIVISIONS:
        return other.label.kind not in DIVISIONS or marker.label.kind == "schedule"
    return other.dots > marker.dots


def _lies_in(node: OutlineNode, label: Label) -> bool:
    return any(_fit(outer, label, is_placed=label.kind in ("paragraph", "item")) is not None for outer in node.above())


def _fit(node: OutlineNode, label: Label, *, is_placed: bool) -> int | None:
    """5(b) is the (b) in a 5, and 2.2 may be the second item under a 2. `is_placed`: other labels say where it is."""
    number, outer = label.number, node.above()
    while _is_start_of(node.label.number[::-1], number[::-1]) and (parent := next(outer, None)):
        number, node = number[: -len(node.label.number)], parent
    if number != node.label.number or (fit := _fit_of_kind(node, label.kind, is_placed=is_placed)) is None:
        return None
    is_pieced = number != label.number and label.number[-1].isdecimal()
    return max(fit, LISTED) if is_pieced else fit


def _fit_of_kind(node: OutlineNode, wanted: str, *, is_placed: bool) -> int | None:
    kind, around = node.label.kind, {each.label.kind for each in node.above()}
    if kind:
        is_alike = {kind, wanted or kind} <= set(PROVISIONS) and not (is_placed and wanted == "paragraph")
        return NAMED if kind == wanted else LIKE if is_alike else None
    is_dotted = len(node.label.number) > 1
    if wanted == "schedule" or (wanted in DIVISIONS and (around or is_dotted)):
        return None
    if is_dotted or not around:
        return LIKE if is_dotted or node.line.depth else LISTED
    return NESTED if is_placed or wanted in ("item", "step") or around <= set(DIVISIONS) else None
