"""From a file to its stored passages, one file at a time."""

import io
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from knowledge.common.queue import Queue
from knowledge.common.users import LOCAL
from knowledge.ingest.files import VISITOR_SCANNED, SourceFile, check_quota
from knowledge.ingest.reader_process import ReaderProcess
from knowledge.ingest.splitting import split
from knowledge.models.encoder import Encoder
from knowledge.quoting import pages
from knowledge.reading import SPREADSHEETS, VERSION, Content, ReadingJob, read
from knowledge.storage.catalogue import Catalogue
from knowledge.storage.entries import FILE, Entry, key_of
from knowledge.tables import packing

MAX_WAITING_FILES = 32
READING = 0.4
"""The share of the progress that a file's pages stand for."""

Report = Callable[[float, int, int], None]
"""Is told the share that is done and, while they are read, the pages done and in all. It may raise, to cancel."""


class Indexer:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._worker = encoder, ReaderProcess()
        self._turns = Queue("files", MAX_WAITING_FILES)

    def close(self) -> None:
        self._worker.close()

    def add(
        self, catalogue: Catalogue, file: SourceFile, collection: str | None, added: float, report: Report
    ) -> Entry:
        with self._turns.acquire():
            record = catalogue.records.get(key_of(file.owner, file.id))
            collection = collection or (record.collection if record and record.version else None)
            if not (record and record.version and record.digest == file.digest and not record.is_outdated):
                return self._index(catalogue, file, collection, added, report)
            return record if collection == record.collection else catalogue.move(record, collection)

    def at_hand(self, catalogue: Catalogue, record: Entry) -> SourceFile | None:
        """A document's file, if it was kept or still lies unchanged where it was added from."""
        source: Path | io.BytesIO = Path(record.id.removeprefix(FILE))
        if kept := catalogue.store.blob(record, "file"):
            source = io.BytesIO(kept)
        elif not (record.id.startswith(FILE) and Path(record.id.removeprefix(FILE)).is_file()):
            return None
        file = replace(SourceFile.at(source, Path(), name=record.name), owner=record.owner, id=record.id)
        return file if file.digest == record.digest else None

    def recover_tables(self, catalogue: Catalogue, record: Entry) -> None:
        """A spreadsheet that is no longer at hand still has its rows, in its passages."""
        if record.files or not record.name.lower().endswith(SPREADSHEETS):
            return
        blobs = packing.packed(list(packing.from_passages(catalogue.snapshot.chunks[record.version])), record.name)
        catalogue.attach(replace(record, files=record.version, tables=bool(blobs)), blobs)

    def _index(
        self, catalogue: Catalogue, file: SourceFile, collection: str | None, added: float, report: Report
    ) -> Entry:
        from knowledge.storage.store import new_version

        def watch(done: int, count: int) -> None:
            report(READING * done / max(count, 1), done, count)

        watch(0, 0)
        check_quota(file, 1, catalogue.records.values())
        data, job = file.content(), ReadingJob() if file.owner == LOCAL else ReadingJob(VISITOR_SCANNED)
        content, blobs = self._worker.run(_read_and_pack, data, file.name, job, watch=watch)
        chunks, done = split(content.sections), READING if content.layouts else 0.05
        check_quota(file, len(chunks), catalogue.records.values())
        texts = [chunk.text for chunk in chunks]
        vectors = self._encoder.embed_all(texts, lambda share: report(done + (0.95 - done) * share, 0, 0))
        identity, version = (file.owner, file.id, file.name, file.digest, file.size), new_version()
        record = Entry(*identity, added, len(chunks), version, catalogue.store.index, collection)
        record = replace(record, reader=VERSION, files=version, unread=content.unread)
        record = replace(record, tables=packing.SCHEMAS in blobs)
        catalogue.save(record, chunks, vectors, blobs | {"file": data})
        return record


def _read_and_pack(data: bytes, name: str, job: ReadingJob) -> tuple[Content, dict[str, bytes]]:
    """All that is slow or may be large is done in the worker. A table's rows come back packed."""
    content = read(data, name, job)
    layouts = {"layout": pages.packed(content.layouts)} if content.layouts else {}
    return replace(content, tables=[]), layouts | packing.packed(content.tables, name)
