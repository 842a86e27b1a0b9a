"""The documents as Chroma holds them. docs/documents.md describes the format.

Chroma has no transactions. So a version's passages are written first, under ids of their own, and count only once a
single write to the catalogue names that version. Passages that no record names are left-overs, and are swept.
"""

import hashlib
import json
import math
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from typing import Any

import httpx
import numpy as np
from chromadb.api import ClientAPI
from chromadb.errors import NotFoundError

from knowledge.common.errors import StoreEmptied, Unavailable
from knowledge.common.phrases import refusal
from knowledge.ingest.splitting import Chunk
from knowledge.models.encoder import Vectors
from knowledge.search.keywords import Address
from knowledge.storage.blobs import Blobs, ChromaBlobs, FolderBlobs
from knowledge.storage.chroma import FORMAT, ChromaServer, Folder, check_format
from knowledge.storage.entries import FOLDER, FORMAT_1_INDEX, Entry

CATALOGUE = "switchboard-catalogue"
PASSAGES = "switchboard-passages-"
FILES = "switchboard-files"
FORMAT_ROW, REVISION_ROW = "format", "revision"
BATCH = 500
SYNC_THRESHOLD = 1000
"""Chroma's default: it saves an index of vectors after so many changes."""
ROW_BYTES = 30_000
"""A generous guess at what a passage takes on disk while it is written."""
WRITING_SECONDS = 3600
"""On a server, younger left-overs may be another replica's work in progress."""
SILENT_SECONDS = 15
"""A server that timed out is not asked again for this long, or every message would wait for it."""


def new_version() -> str:
    return f"{time.time_ns()}-{uuid.uuid4().hex[:8]}"


class DocumentStore:
    """Every fault of Chroma's leaves here as `Unavailable`."""

    def __init__(self, home: Folder | ChromaServer, encoder: str) -> None:
        self.home = home
        self.encoder = encoder
        self.index = f"{PASSAGES}{FORMAT}-{hashlib.sha256(encoder.encode()).hexdigest()[:12]}"
        self._open = ExitStack()
        self._silent_until = 0.0
        with self._explained(), ExitStack() as opening:
            self._client = opening.enter_context(home.connect())
            self._catalogue = _collection(self._client, CATALOGUE)
            ours = {"format": FORMAT, "encoder": encoder}
            if (stored := self._rows([FORMAT_ROW]).get(FORMAT_ROW)) != ours:
                check_format(stored["format"] if stored else 0, home)
                self._put({FORMAT_ROW: ours, REVISION_ROW: new_version()})
            self._passages = _collection(self._client, self.index)
            self._blobs: Blobs = (
                FolderBlobs(home.path / "files")
                if isinstance(home, Folder)
                else ChromaBlobs(_collection(self._client, FILES))
            )
            self._open = opening.pop_all()

    def close(self) -> None:
        self._open.close()

    def compact(self, progress: Callable[[float], None]) -> None:
        """Copy what is stored to a new embedded Chroma, which has no trace of what was deleted. Then open it anew."""
        assert isinstance(self.home, Folder)
        with self._explained(), self.home.replacement() as client:
            for old in self._client.list_collections():
                # An index that was never saved is laid out again at each start, filled with whatever is in memory.
                new, ids = _collection(client, old.name, sync_threshold=1), old.get(include=[])["ids"]
                for start in range(0, len(ids), BATCH):
                    progress(start / len(ids))
                    rows: Any = old.get(ids[start : start + BATCH], include=["embeddings", "metadatas", "documents"])
                    new.add(rows["ids"], rows["embeddings"], rows["metadatas"], rows["documents"])
                new.modify(configuration={"hnsw": {"sync_threshold": SYNC_THRESHOLD}})
                if new.count() != len(ids):
                    raise LookupError(f"rows of {old.name} are missing")

    def revision(self) -> str:
        """Changes whenever the catalogue does."""
        with self._explained():
            rows = self._rows([FORMAT_ROW, REVISION_ROW])
            check_format(rows[FORMAT_ROW]["format"], self.home)
            if (stored := rows[FORMAT_ROW]["encoder"]) != self.encoder:
                raise Unavailable(refusal("rebuilt", where=self.home, encoder=stored))
            return str(rows.get(REVISION_ROW, ""))

    def records(self) -> dict[str, Entry]:
        with self._explained():
            rows = self._rows(None)
            return {key: Entry(**row) for key, row in rows.items() if key not in (FORMAT_ROW, REVISION_ROW)}

    def record(self, key: str) -> Entry | None:
        with self._explained():
            return next((Entry(**row) for row in self._rows([key]).values()), None)

    def chunks(self, records: Sequence[Entry]) -> dict[str, list[Chunk]]:
        """The passages of each record, by version. A version that is no longer whole is left out."""
        found: dict[str, list[Chunk]] = defaultdict(list)
        with self._explained():
            for index in {record.index for record in records}:
                ids = [id for record in records if record.index == index for id in _ids(record)]
                read = _format_1_chunk if index == FORMAT_1_INDEX else _chunk
                for id, text, metadata in _read(_collection(self._client, index), ids, "documents", "metadatas"):
                    found[_address(id)[0]].append(read(text, metadata))
        return {r.version: found[r.version] for r in records if len(found[r.version]) == r.passages}

    def nearest(self, vector: Vectors, count: int, versions: Collection[str] | None = None) -> dict[Address, float]:
        """The passages that are closest to a vector, with their cosines, perhaps among some versions alone."""
        where = None if versions is None else {"version": {"$in": list(versions)}}
        with self._explained():
            found = self._passages.query([vector], n_results=count, where=where, include=["distances"])
        return {_address(id): 1 - distance for id, distance in zip(found["ids"][0], found["distances"][0], strict=True)}

    def vectors(self, version: str, numbers: Sequence[int]) -> dict[int, Vectors]:
        with self._explained():
            rows = _read(self._passages, [f"{version}:{number}" for number in numbers], "embeddings")
            return {_address(id)[1]: vector.astype(np.float32) for id, vector in rows}

    def blob(self, record: Entry, kind: str) -> bytes | None:
        with self._explained():
            return self._blobs.get(record.files, kind) if record.files else None

    def write(
        self, record: Entry, chunks: Sequence[Chunk], vectors: Vectors, blobs: Mapping[str, bytes] | None = None
    ) -> None:
        """Store a version's passages and files. They do not count until `commit`."""
        ids = _ids(record)
        try:
            with self._explained():
                self.home.check_room(len(chunks) * ROW_BYTES + sum(map(len, (blobs or {}).values())))
                for kind, data in (blobs or {}).items():
                    self._blobs.put(record.files, kind, data)
                for start in range(0, len(chunks), BATCH):
                    batch = slice(start, start + BATCH)
                    self._passages.upsert(
                        ids[batch],
                        vectors[batch],
                        documents=[chunk.body for chunk in chunks[batch]],
                        metadatas=[_metadata(record, chunk) for chunk in chunks[batch]],
                    )
        except Unavailable:
            self.discard(replace(record, passages=len(chunks), files=record.files if blobs else ""))
            raise

    def commit(self, record: Entry) -> None:
        with self._explained():
            self._put({record.key: asdict(record), REVISION_ROW: new_version()})

    def remove(self, old: Entry, *, remember: bool) -> None:
        """With `remember`, the record stays, so that the same file is not indexed again."""
        with self._explained():
            self.home.note_deletion()
            self._put({old.key: asdict(old) | {"version": "", "passages": 0}, REVISION_ROW: new_version()})
            if not remember:
                self._catalogue.delete([old.key])

    def discard(self, record: Entry) -> None:
        """Delete passages that no longer count. If that fails, the next sweep will do as well."""
        with suppress(Unavailable), self._explained():
            self._blobs.delete([record.files] if record.files else [])
            self._delete(_ids(record))

    def sweep(self) -> None:
        """Delete what a process that was killed left behind. If that fails, as on a full disk, the next sweep will."""
        with suppress(Unavailable), self._explained():
            ids = self._passages.get(include=[])["ids"]
            records = self.records().values()
            named = {record.version for record in records}
            before = time.time_ns() - WRITING_SECONDS * 10**9 if self.home.is_shared else math.inf
            self._delete([id for id in ids if _address(id)[0] not in named and int(id.split("-")[0]) <= before])
            unnamed = self._blobs.versions() - {record.files for record in records if record.version}
            self._blobs.delete([version for version in unnamed if int(version.split("-")[0]) <= before])
            if gone := [record.key for record in records if not record.version and not record.id.startswith(FOLDER)]:
                self._catalogue.delete(gone)
            in_use = {self.index, *(record.index for record in records if record.version)}
            for collection in self._client.list_collections():
                if collection.name.startswith(PASSAGES) and collection.name not in in_use:
                    self.home.note_deletion()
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
            raise StoreEmptied(self.home.explain(error)) from error
        except BaseException as error:  # a panic in Chroma's Rust code is no Exception
            raise Unavailable(self.home.explain(error)) from error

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
            self.home.note_deletion()
            self._passages.delete(ids[start : start + BATCH])


def _collection(client: ClientAPI, name: str, sync_threshold: int = SYNC_THRESHOLD) -> Any:
    configuration: Any = {"hnsw": {"space": "cosine", "sync_threshold": sync_threshold}}
    return client.get_or_create_collection(name, embedding_function=None, configuration=configuration)


def _ids(record: Entry) -> list[str]:
    return [f"{record.version}:{number}" for number in range(record.passages)]


def _address(id: str) -> Address:
    version, _, number = id.partition(":")
    return version, int(number)


def _read(collection: Any, ids: Sequence[str], *columns: str) -> Iterator[tuple[Any, ...]]:
    """Each id that is there, with its columns, in the order given."""
    for start in range(0, len(ids), BATCH):
        wanted = ids[start : start + BATCH]
        got = collection.get(wanted, include=list(columns))
        rows = dict(zip(got["ids"], zip(*(got[column] for column in columns), strict=True), strict=True))
        yield from ((id, *rows[id]) for id in wanted if id in rows)


def _metadata(record: Entry, chunk: Chunk) -> dict[str, str]:
    """Chroma indexes each field, which slows writing. So what no filter reads shares one."""
    return {"version": record.version, "at": json.dumps([chunk.heading, chunk.place, chunk.continues])}


def _chunk(text: str, metadata: dict[str, str]) -> Chunk:
    return Chunk(text, *json.loads(metadata["at"]))


def _format_1_chunk(text: str, metadata: dict[str, str]) -> Chunk:
    """Its text and its place both began with its heading, which ended where its first sentence started."""
    start = json.loads(metadata["sentences"])[0][0]
    heading = text[:start].removesuffix("\n\n")
    return Chunk(text[start:], heading, metadata["place"].removeprefix(heading).removeprefix(", "))
