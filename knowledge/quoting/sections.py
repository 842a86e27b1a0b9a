"""The whole section that a passage belongs to."""

from itertools import takewhile

from knowledge.ingest.splitting import Chunk
from knowledge.records import Passage
from knowledge.search.candidates import LocatedPassage
from knowledge.search.terms import scaled

MAX_SECTION = 6000
"""In characters of English."""


def section(located: LocatedPassage) -> tuple[Passage, bool]:
    """The text under the passage's heading, or as much around the passage as fits; and whether that is all of it."""
    chunks, own = located.chunks, located.chunk

    def is_inside(chunk: Chunk) -> bool:
        if not own.heading:
            return not chunk.heading
        return chunk.heading == own.heading or chunk.heading.startswith(f"{own.heading} › ")

    first = located.number - len(list(takewhile(is_inside, reversed(chunks[: located.number]))))
    last = located.number + len(list(takewhile(is_inside, chunks[located.number + 1 :])))
    start = end = located.number
    room = scaled(MAX_SECTION, own.body) - len(own.body)
    for number in sorted(range(first, last + 1), key=lambda number: abs(number - located.number - 0.25))[1:]:
        if (room := room - len(chunks[number].body)) < 0:
            break
        start, end = min(start, number), max(end, number)
    parts, heading = [], ""
    for chunk in chunks[start : end + 1]:
        parts.append(chunk.body if chunk.heading == heading else chunk.text)
        heading = chunk.heading
    return located.passage(1, "\n\n".join(parts)), (start, end) == (first, last)
