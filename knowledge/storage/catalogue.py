"""Keeps what is in memory in step with what is stored, whichever replica changed it."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from knowledge.clauses import Outline
from knowledge.common.errors import Unavailable
from knowledge.common.phrases import refused
from knowledge.common.users import LOCAL
from knowledge.ingest.splitting import Chunk
from knowledge.models.encoder import Vectors
from knowledge.records import Document
from knowledge.search.keywords import KeywordIndex, Keywords
from knowledge.storage.entries import Entry

if TYPE_CHECKING:
    from knowledge.storage.store import DocumentStore


@dataclass(frozen=True)
class Snapshot:
    """The documents at one moment. Their vectors are Chroma's alone."""

    records: Mapping[str, Entry]
    chunks: Mapping[str, Sequence[Chunk]]
    """By version."""
    keywords: Keywords

    @cached_property
    def passages(self) -> int:
        return sum(record.passages for record in self.records.values())

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        """By version. Each is worked out when it is first asked for a clause."""
        return {r.version: Outline(r, self.chunks[r.version]) for r in self.records.values() if r.version}

    def visible(self, user: str) -> list[Entry]:
        return [record for record in self.records.values() if record.version and record.owner in (LOCAL, user)]

    def by_document(self, user: str) -> dict[Document, Entry]:
        return {record.document: record for record in self.visible(user)}

    def of_version(self, version: str, user: str) -> Entry | None:
        return next((record for record in self.visible(user) if record.version == version), None)

    def owned(self, visitor: str) -> list[Entry]:
        return [] if visitor == LOCAL else [record for record in self.records.values() if record.owner == visitor]


class Catalogue:
    """Readers take no lock: the snapshot is replaced, never changed."""

    def __init__(self, store: "DocumentStore") -> None:
        self.store = store
        self._index = KeywordIndex()
        self.snapshot = Snapshot({}, {}, self._index.changed({}, ()))
        self._revision: str | None = None
        self._lock = threading.Lock()
        self._saving = threading.Lock()

    @property
    def records(self) -> dict[str, Entry]:
        return dict(self.snapshot.records)

    def close(self) -> None:
        with self._saving, self._lock:
            self.store.close()

    def refresh(self) -> None:
        """Read what has changed. In a folder nobody else writes, so that is once, and again after a failed write."""
        if self._revision is None or (self.store.home.is_shared and self.store.revision() != self._revision):
            with self._lock:
                self._load()

    def save(self, record: Entry, chunks: Sequence[Chunk], vectors: Vectors, blobs: Mapping[str, bytes]) -> None:
        """Writing the passages is slow, so it holds up neither searches nor removals."""
        with self._saving:
            self.store.write(record, chunks, vectors, blobs)
            with self._changing():
                old = self.records.get(record.key)
                self.store.commit(record)
                self._show(self.records | {record.key: record}, {record.version: chunks})
            if old:
                self.store.discard(old)

    def attach(self, record: Entry, blobs: Mapping[str, bytes]) -> None:
        """Give blobs to a version that had none."""
        self.store.write(record, [], np.empty((0, 0), np.float32), blobs)
        with self._changing():
            if (current := self.records.get(record.key)) and current.version == record.version:
                self.store.commit(record)
                self._show(self.records | {record.key: record}, {})

    def move(self, record: Entry, collection: str | None) -> Entry:
        with self._changing():
            if not (current := self.records.get(record.key)):
                raise refused(record.name, "no_document")
            moved = replace(current, collection=collection)
            self.store.commit(moved)
            self._show(self.records | {moved.key: moved}, {})
        return moved

    def remove(self, record: Entry, *, remember: bool = False) -> None:
        with self._changing():
            record = self.records.get(record.key, record)
            self.store.remove(record, remember=remember)
            records = {key: kept for key, kept in self.records.items() if key != record.key}
            self._show(records | ({record.key: replace(record, version="", passages=0)} if remember else {}), {})
        self.store.discard(record)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except BaseException:
                self._revision = None  # a write that failed may have been stored all the same
                raise

    def _load(self) -> None:
        while (revision := self.store.revision()) != self._revision:
            records = self.store.records()
            new = [r for r in records.values() if r.version and r.version not in self.snapshot.chunks]
            chunks = self.store.chunks(new)
            if len(chunks) == len(new):
                self._show(records, chunks)
                self._revision = revision
                return
            if self.store.revision() == revision:  # otherwise a replica replaced a document while it was read
                lacking = next(record.name for record in new if record.version not in chunks)
                raise Unavailable(self.store.home.explain(LookupError(f"passages of {lacking} are missing")))

    def _show(self, records: dict[str, Entry], added: Mapping[str, Sequence[Chunk]]) -> None:
        gone = self.snapshot.chunks.keys() - {record.version for record in records.values()}
        kept = {version: chunks for version, chunks in self.snapshot.chunks.items() if version not in gone}
        self.snapshot = Snapshot(records, {**kept, **added}, self._index.changed(added, gone))
