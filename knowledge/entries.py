"""Passages with their vectors, and the record of the document that they belong to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from knowledge.encoder import Encoder, Vectors, unit
from knowledge.records import Document
from knowledge.splitting import Piece
from knowledge.users import LOCAL

UPLOAD, FOLDER, FILE = "upload:", "folder:", "file:"
"""How a document's id begins. Its name, its path in the documents folder, or its full path follows."""


@dataclass(frozen=True)
class Record:
    """A line of the catalogue. Writing it is the one step that makes a version of a document count."""

    owner: str
    id: str
    name: str
    digest: str
    size: int
    added: float
    passages: int
    version: str
    """Names its passages. Empty for a file of the documents folder that was removed and must stay so."""

    @property
    def key(self) -> str:
        return key_of(self.owner, self.id)

    @property
    def document(self) -> Document:
        added = datetime.fromtimestamp(self.added, UTC)
        shared, in_folder = self.owner == LOCAL, self.id.startswith(FOLDER)
        return Document(self.id, self.name, self.size, self.passages, added, shared, in_folder)


def key_of(owner: str, id: str) -> str:
    return f"{len(owner)}:{owner}:{id}"


@dataclass(frozen=True)
class Entry:
    piece: Piece
    vector: Vectors
    sentence_vectors: NDArray[np.int8]
    """A row for each sentence. Bytes take a quarter of the room, and only the direction matters."""


def embedded(pieces: Sequence[Piece], encoder: Encoder, progress: Callable[[float], None]) -> list[Entry]:
    """The encoder reads only the start of a long text, so a passage's vector is the mean of its sentences'."""
    texts = list(dict.fromkeys(text for piece in pieces for text in (piece.heading, *piece.parts) if text))
    vectors = encoder.embed_all(texts, progress)
    row = {text: number for number, text in enumerate(texts)}
    entries = []
    for piece in pieces:
        own = vectors[[row[part] for part in piece.parts]]
        mean = unit(np.sqrt([len(part) for part in piece.parts], dtype=np.float32) @ own)
        if piece.heading:
            mean = unit(mean + vectors[row[piece.heading]] / 3)
        entries.append(Entry(piece, mean, np.rint(own * 127 / np.abs(own).max(axis=1, keepdims=True)).astype(np.int8)))
    return entries
