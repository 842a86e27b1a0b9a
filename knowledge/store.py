"""The documents as Chroma holds them. docs/documents.md describes the format.

Chroma has no transactions. So a version's passages are written first, under ids of their own, and count only once a
single write to the catalogue names that version. Passages that no record names are left-overs, and are swept.
"""

import base64
import hashlib
import json
import math
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from typing import Any

import httpx
import numpy as np
from chromadb.errors import NotFoundError

from knowledge.chroma import FORMAT, Folder, Server, check_format
from knowledge.entries import FOLDER, Entry, Record
from knowledge.errors import Emptied, Unavailable
from knowledge.splitting import Piece

CATALOGUE = "switchboard-catalogue"
PASSAGES = "switchboard-passages-"
FORMAT_ROW, REVISION_ROW = "format", "revision"
BATCH = 500
ROW_BYTES = 40_000
"""A generous guess at what a passage takes on disk while it is written."""
WRITING_SECONDS = 3600
"""On a server, younger left-overs may be another replica's work in progress."""
SILENT_SECONDS = 15
"""A server that timed out is not asked again for this long, or every message would wait for it."""


def new_version() -> str:
    return f"{time.time_ns()}-{uuid.uuid4().hex[:8]}"


class Store:
    """Every fault of Chroma's leaves here as `Unavailable`."""

    def __init__(self, home: Folder | Server, encoder: str) -> None:
        self.home = home
        self.encoder = encoder
        self._open = ExitStack()
        self._silent_until = 0.0
        with self._explained(), ExitStack() as opening:
            self._client = opening.enter_context(home.connect())
            self._catalogue = self._collection(CATALOGUE)
            if not self._rows([FORMAT_ROW]):
                self._put({FORMAT_ROW: {"format": FORMAT, "encoder": encoder}})
            self.stored_encoder = self._format(self._rows([FORMAT_ROW]))
            self._passages = self._collection(_passages_of(encoder))
            self._open = opening.pop_all()

    def close(self) -> None:
        self._open.close()

    def revision(self) -> str:
        """Changes whenever the catalogue does."""
        with self._explained():
            rows = self._rows([FORMAT_ROW, REVISION_ROW])
            if (stored := self._format(rows)) != self.encoder:
                raise Unavailable(f"Another replica rebuilt {self.home} for the encoder {stored}. Give all the same.")
            return str(rows.get(REVISION_ROW, ""))

    def records(self) -> dict[str, Record]:
        with self._explained():
            rows = self._rows(None)
            return {key: Record(**row) for key, row in rows.items() if key not in (FORMAT_ROW, REVISION_ROW)}

    def entries(self, records: Sequence[Record]) -> dict[str, list[Entry]]:
        """The passages of each record, by version. A version that is no longer whole is left out."""
        found: dict[str, list[Entry]] = defaultdict(list)
        with self._explained():
            for version, text, metadata, vector in _read(self._passages, records, "embeddings"):
                sentences = np.frombuffer(base64.b64decode(metadata["vectors"]), np.int8).reshape(-1, len(vector))
                found[version].append(Entry(_piece(text, metadata), vector.astype(np.float32), sentences))
        return {r.version: found[r.version] for r in records if len(found[r.version]) == r.passages}

    def write(self, record: Record, entries: Sequence[Entry]) -> None:
        """Store a version's passages. They do not count until `commit`."""
        ids = _ids(record)
        try:
            with self._explained():
                self.home.check_room(len(entries) * ROW_BYTES)
                for start in range(0, len(entries), BATCH):
                    batch = entries[start : start + BATCH]
                    self._passages.upsert(
                        ids[start : start + len(batch)],
                        np.stack([entry.vector for entry in batch]),
                        documents=[entry.piece.text for entry in batch],
                        metadatas=[_metadata(record, entry) for entry in batch],
                    )
        except Unavailable:
            self.discard(record)
            raise

    def commit(self, record: Record) -> None:
        with self._explained():
            self._put({record.key: asdict(record), REVISION_ROW: new_version()})

    def remove(self, old: Record, *, remember: bool) -> None:
        """With `remember`, the record stays, so that the same file is not indexed again."""
        with self._explained():
            self._put({old.key: asdict(old) | {"version": "", "passages": 0}, REVISION_ROW: new_version()})
            if not remember:
                self._catalogue.delete([old.key])

    def discard(self, record: Record) -> None:
        """Delete passages that no longer count. If that fails, the next sweep will do as well."""
        with suppress(Unavailable), self._explained():
            self._delete(_ids(record))

    def rebuild(self, embed: Callable[[Sequence[Piece]], list[Entry]]) -> None:
        """Embed another encoder's passages again. They stay in force until the last is done."""
        for record in self.records().values():
            with self._explained():
                rows = _read(self._collection(_passages_of(self.stored_encoder)), [record])
                pieces = [_piece(text, metadata) for _, text, metadata in rows]
            self.write(record, embed(pieces))
        with self._explained():
            self._put({FORMAT_ROW: {"format": FORMAT, "encoder": self.encoder}, REVISION_ROW: new_version()})
        self.stored_encoder = self.encoder

    def sweep(self) -> None:
        """Delete what a process that was killed left behind. If that fails, as on a full disk, the next sweep will."""
        with suppress(Unavailable), self._explained():
            ids = self._passages.get(include=[])["ids"]
            records = self.records().values()
            named = {record.version for record in records}
            before = time.time_ns() - WRITING_SECONDS * 10**9 if self.home.is_shared else math.inf
            self._delete([id for id in ids if id.partition(":")[0] not in named and int(id.split("-")[0]) <= before])
            if gone := [record.key for record in records if not record.version and not record.id.startswith(FOLDER)]:
                self._catalogue.delete(gone)
            for collection in self._client.list_collections():
                if collection.name.startswith(PASSAGES) and collection.name != self._passages.name:
                    self._client.delete_collection(collection.name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if time.monotonic() < self._silent_until:
            raise Unavailable(self.home.explain(TimeoutError("timed out")))
        try:
            yield
        except (Unavailable, KeyboardInterrupt, SystemExit, GeneratorExit):
            raise
        except httpx.TimeoutException as error:
            self._silent_until = time.monotonic() + SILENT_SECONDS
            raise Unavailable(self.home.explain(error)) from error
        except NotFoundError as error:
            raise Emptied(self.home.explain(error)) from error
        except BaseException as error:  # a panic in Chroma's Rust code is no Exception
            raise Unavailable(self.home.explain(error)) from error

    def _collection(self, name: str) -> Any:
        return self._client.get_or_create_collection(
            name, embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )

    def _format(self, rows: dict[str, Any]) -> str:
        check_format(rows[FORMAT_ROW]["format"], self.home)
        return str(rows[FORMAT_ROW]["encoder"])

    def _rows(self, ids: list[str] | None) -> dict[str, Any]:
        rows = self._catalogue.get(ids, include=["documents"])
        return dict(zip(rows["ids"], map(json.loads, rows["documents"]), strict=True))

    def _put(self, rows: dict[str, Any]) -> None:
        self.home.check_room(0)
        # Chroma wants a vector with every row.
        self._catalogue.upsert(list(rows), [[1.0]] * len(rows), documents=list(map(json.dumps, rows.values())))

    def _delete(self, ids: list[str]) -> None:
        for start in range(0, len(ids), BATCH):
            self.home.check_room(0)
            self._passages.delete(ids[start : start + BATCH])


def _passages_of(encoder: str) -> str:
    return PASSAGES + hashlib.sha256(encoder.encode()).hexdigest()[:12]


def _ids(record: Record) -> list[str]:
    return [f"{record.version}:{number}" for number in range(record.passages)]


def _read(collection: Any, records: Sequence[Record], *more: str) -> Iterator[tuple[Any, ...]]:
    """Each passage's version, text, metadata and any `more` of its columns, in the documents' order."""
    ids = [id for record in records for id in _ids(record)]
    columns = ["documents", "metadatas", *more]
    for start in range(0, len(ids), BATCH):
        wanted = ids[start : start + BATCH]
        got = collection.get(wanted, include=columns)
        rows = dict(zip(got["ids"], zip(*(got[column] for column in columns), strict=True), strict=True))
        yield from ((id.partition(":")[0], *rows[id]) for id in wanted if id in rows)


def _metadata(record: Record, entry: Entry) -> dict[str, str]:
    return {
        "source": record.name,
        "place": entry.piece.place,
        "sentences": json.dumps(entry.piece.sentences),
        "vectors": base64.b64encode(entry.sentence_vectors.tobytes()).decode(),
    }


def _piece(text: str, metadata: dict[str, str]) -> Piece:
    return Piece(text, metadata["place"], tuple((start, end) for start, end in json.loads(metadata["sentences"])))
