"""Keeps what is in memory in step with what is stored, whichever replica changed it."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from knowledge.entries import Entry, Record, key_of
from knowledge.errors import Unavailable
from knowledge.index import Segment, Shelf, only, restocked
from knowledge.records import Document
from knowledge.users import LOCAL

if TYPE_CHECKING:
    from knowledge.store import Store


class Catalogue:
    """Readers take no lock: `records` and the shelves are replaced, never changed."""

    def __init__(self, store: "Store") -> None:
        self.store = store
        self.records: dict[str, Record] = {}
        self._shelves: dict[str, Shelf] = {}
        self._revision: str | None = None
        self._lock = threading.Lock()
        self._saving = threading.Lock()

    def close(self) -> None:
        with self._saving, self._lock:
            self.store.close()

    def shelf(self, user: str, within: Document | None = None) -> Shelf:
        """The passages that a user may see, or those of one document among them."""
        shelves = self._shelves
        if within:
            owner = LOCAL if within.shared else user
            record = self.records.get(key_of(owner, within.id))
            return only(shelves.get(owner, ()), record.version) if record else ()
        return shelves.get(LOCAL, ()) + (shelves.get(user, ()) if user != LOCAL else ())

    def visible(self, user: str) -> list[Record]:
        return [record for record in self.records.values() if record.version and record.owner in (LOCAL, user)]

    def owned(self, visitor: str) -> list[Record]:
        return [] if visitor == LOCAL else [record for record in self.records.values() if record.owner == visitor]

    def refresh(self) -> None:
        """Read what has changed. In a folder nobody else writes, so that is once, and again after a failed write."""
        if self._revision is None or (self.store.home.is_shared and self.store.revision() != self._revision):
            with self._lock:
                self._load()

    def save(self, record: Record, entries: Sequence[Entry]) -> None:
        """Writing the passages is slow, so it holds up neither searches nor removals."""
        segment = Segment.of(record, entries)
        with self._saving:
            self.store.write(record, entries)
            with self._changing():
                old = self.records.get(record.key)
                self.store.commit(record)
                self._show(self.records | {record.key: record}, {record.version: segment})
            if old:
                self.store.discard(old)

    def remove(self, record: Record, *, remember: bool = False) -> None:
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
            known = {record.version for record in self.records.values()}
            new = [record for record in records.values() if record.version and record.version not in known]
            entries = self.store.entries(new)
            if len(entries) == len(new):
                self._show(records, {r.version: Segment.of(r, entries[r.version]) for r in new})
                self._revision = revision
                return
            if self.store.revision() == revision:  # otherwise a replica replaced a document while it was read
                lacking = next(record.name for record in new if record.version not in entries)
                raise Unavailable(self.store.home.explain(LookupError(f"passages of {lacking} are missing")))

    def _show(self, records: dict[str, Record], segments: dict[str, Segment]) -> None:
        added: dict[str, list[Segment]] = defaultdict(list)
        for segment in segments.values():
            added[segment.items[0].record.owner].append(segment)
        current = {record.version for record in records.values()}
        gone = {r.version: r.owner for r in self.records.values() if r.version not in current}
        changed = {
            owner: restocked(self._shelves.get(owner, ()), added[owner], gone) for owner in {*added, *gone.values()}
        }
        self._shelves = {owner: shelf for owner, shelf in (self._shelves | changed).items() if shelf}
        self.records = records
