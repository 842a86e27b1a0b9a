"""Edited copies: two documents that are versions of one, and so may answer differently."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from knowledge.ingest.splitting import Chunk
from knowledge.quoting.sentences import sentences
from knowledge.storage.catalogue import Snapshot
from knowledge.storage.entries import Entry

COPY_MARK = re.compile(
    r"(?:[ _-]*(?:\(\d+\)|（\d+）|\bcopy|副本|(?<![a-z])(?:v|rev)\d+|(?<![a-z])(?:final|new|old|updated)))+$"
)
SHARED = 0.5
SAMPLE = 40
"""Passages from across a document, which are enough to tell."""


def copies_of(record: Entry, among: Sequence[Entry], snapshot: Snapshot) -> list[Entry]:
    """Those with its name but for such as "(2)", or with half of its sentences."""
    own = _sampled(snapshot.chunks[record.version])
    others = (other for other in among if other.digest != record.digest and not other.is_sample)

    def shares(other: Entry) -> bool:
        text = "\n".join(chunk.body for chunk in snapshot.chunks[other.version])
        return sum(sentence in text for sentence in own) >= SHARED * len(own) > 0

    return [
        other
        for other in others
        if (other.name != record.name and _stem(other.name) == _stem(record.name))
        or (record.passages / 2 <= other.passages <= record.passages * 2 and shares(other))
    ]


def free_name(name: str, taken: Sequence[str]) -> str:
    """lease (2).pdf"""
    path = PurePath(name)
    names = (f"{path.stem} ({number}){path.suffix}" for number in range(2, len(taken) + 3))
    return next(other for other in names if other not in taken)


def _stem(name: str) -> str:
    return COPY_MARK.sub("", PurePath(name).stem.casefold()) + PurePath(name).suffix.casefold()


def _sampled(chunks: Sequence[Chunk]) -> list[str]:
    bodies = (chunk.body for chunk in chunks[:: 1 + len(chunks) // SAMPLE])
    return [body[start:end] for body in bodies for start, end in sentences(body)[:3]]
