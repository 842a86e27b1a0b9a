"""`Knowledge`: adding, removing and searching documents, for each user."""

import atexit
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from knowledge.clauses import Outline
from knowledge.common.errors import NameTaken, StoreEmptied, Unavailable
from knowledge.common.phrases import in_both, lines, refusal
from knowledge.common.status import Busy, Status
from knowledge.common.users import LOCAL
from knowledge.ingest.files import SourceFile, named, upload_name
from knowledge.ingest.indexing import Indexer
from knowledge.ingest.reader_process import ReaderProcess
from knowledge.ingest.upkeep import Upkeep
from knowledge.models.encoder import Encoder
from knowledge.quoting import pages
from knowledge.quoting.overview import overview
from knowledge.quoting.pages import MarkedPage
from knowledge.quoting.sections import section
from knowledge.reading import page_picture
from knowledge.records import Coverage, Document, Findings, Passage, Quote
from knowledge.search.candidates import LocatedPassage, Scope
from knowledge.search.copies import copies_of
from knowledge.search.pipeline import Search
from knowledge.search.question import Question
from knowledge.search.rarity import frequencies
from knowledge.search.retriever import Retriever, coverage, findings, passages
from knowledge.search.scopes import collection_name, in_scope
from knowledge.storage.catalogue import Catalogue
from knowledge.storage.entries import FOLDER, Entry, key_of
from knowledge.tables import Outcome, QueryPlan, Rows, Schema, Select
from knowledge.tables.cache import TableCache

ABSENT_REMEMBERED = 1024
PATIENCE = 15
"""The seconds of indexing that a person is kept waiting for."""
NAME = "documents"


class Knowledge:
    """The documents. Every call waits until they are loaded and the documents folder is in step.

    Bad input raises ValueError, a full queue `Busy`, and a store or an encoder that cannot be used `Unavailable`.
    Where a call takes `documents`, they are the collections and files to look in.
    """

    def __init__(
        self,
        folder: Path,
        encoder: Encoder,
        *,
        documents_dir: Path,
        chroma_url: str | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        visitor_days: float = 7,
        retriever: Retriever | None = None,
    ) -> None:
        self._folder = Path(folder)
        self._encoder = encoder
        self.retriever = retriever or Retriever.default(encoder)
        self._documents_dir = Path(documents_dir).resolve()
        self._chroma_url = chroma_url
        self._clock = clock
        self._lifetime = timedelta(days=visitor_days).total_seconds()
        self._status = Status(NAME, "idle")
        self._catalogue: Catalogue | None = None
        self._opening, self._loading = threading.Lock(), threading.Lock()
        self._absent: OrderedDict[tuple[str, str], str] = OrderedDict()
        self._indexer, self._drawer = Indexer(encoder), ReaderProcess()
        self._table_cache = TableCache()
        self._indexing_since = 0.0
        self._closed = False

    @property
    def status(self) -> Status:
        return self._status

    def start(self) -> None:
        """Begin to load, and to bring the documents folder in step, in the background."""

        def load() -> None:
            with suppress(Unavailable):  # `status` tells of it, and so will the next call
                self._ready()
                for reranker in self.retriever.rerankers:
                    with self._loading:
                        self._check_open()
                        reranker.load()

        if self._status.state == "idle":
            self._status = Status(NAME, "loading")
            threading.Thread(target=load, name="documents", daemon=True).start()

    def wait_briefly(self) -> None:
        """For a caller who must not wait long: raise `Busy`, with the progress, if much is left to index."""
        self.start()
        while (status := self._status).state == "loading":
            if status.progress is not None:
                spent = time.monotonic() - self._indexing_since
                if spent > PATIENCE * max(status.progress, 0.2):
                    raise Busy(refusal("indexing", name=status.detail, progress=status.progress))
            time.sleep(0.05)

    def close(self) -> None:
        """Stop any indexing and release the data folder. What was not yet confirmed is not added."""
        self._closed = True
        self._indexer.close()
        self._drawer.close()
        self._table_cache.close()
        with self._opening, self._loading:
            if self._catalogue:
                self._catalogue.close()
            self._catalogue = None
        self._status = Status(NAME, "off")
        atexit.unregister(self.close)

    def add(
        self,
        path: Path | str | BinaryIO,
        *,
        collection: str | None = None,
        name: str | None = None,
        replaces: bool = True,
        progress: Callable[[float], None] | None = None,
        turned: Callable[[int, int], None] | None = None,
        user: str = LOCAL,
    ) -> Document:
        """Index a file in place of its earlier version, whose collection it keeps unless it is given another.

        With `name` it is an upload, known by owner and name. `progress` is told the share that is done, and `turned`
        the pages that are read and in all. Either may raise, to cancel.
        """
        catalogue = self._ready()
        collection = collection_name(collection, catalogue.snapshot.visible(user))
        self.expire()
        source = Path(path) if isinstance(path, str | PathLike) else path

        def report(share: float, done: int, count: int) -> None:
            self._check_open()
            if progress:
                progress(share)
            if turned:
                turned(done, count)

        try:
            file = SourceFile.at(source, self._documents_dir, name=name, owner=user)
            namesakes = [r for r in catalogue.snapshot.visible(user) if (r.owner, r.name) == (user, file.name)]
            if not replaces and namesakes and all(other.digest != file.digest for other in namesakes):
                raise NameTaken(refusal("named", name=file.name, cause=refusal("name_taken")))
            record = self._indexer.add(catalogue, file, collection, self._clock().timestamp(), report)
        except ValueError as error:
            self._note_absent(user, name or str(source), str(error))
            raise
        if progress:
            progress(1)
        self._absent.pop((user, record.name), None)
        return record.document

    def remove(self, name_or_path: Path | str, *, user: str = LOCAL) -> None:
        """Remove one of the user's own documents by its name, its path or its id."""
        catalogue = self._ready()
        record = named(str(name_or_path), catalogue.snapshot.visible(user), self._documents_dir, user)
        catalogue.remove(record, remember=record.id.startswith(FOLDER))
        self._note_absent(user, record.name)
        self._table_cache.schemas(catalogue, [])  # which lets go of its tables

    def move(self, name_or_path: Path | str, collection: str | None, *, user: str = LOCAL) -> Document:
        """Put one of the user's own documents in a collection, or in none."""
        catalogue = self._ready()
        visible = catalogue.snapshot.visible(user)
        record = named(str(name_or_path), visible, self._documents_dir, user)
        return catalogue.move(record, collection_name(collection, [r for r in visible if r != record])).document

    def documents(self, *, user: str = LOCAL) -> list[Document]:
        """What the user can search, newest first."""
        return _listed(self._for(user).snapshot.visible(user))

    def searched(self, documents: Sequence[str] | None = None, *, user: str = LOCAL) -> list[Document]:
        """What a question would be put to, newest first."""
        return _listed(in_scope(documents, self._for(user).snapshot.visible(user), self._documents_dir, user))

    def absent(self, *, user: str = LOCAL) -> dict[str, str]:
        """The files that this process lately refused, each with the cause, or removed, each with none."""
        return {name: cause for (owner, name), cause in self._absent.copy().items() if owner == user}

    def search(
        self, query: str, k: int = 4, *, documents: Sequence[str] | None = None, user: str = LOCAL
    ) -> list[Passage]:
        """The best `k` passages, however weak, best first."""
        if k < 1:
            raise ValueError(f"k must be at least 1, and is {k}")
        searches = self.searches(query, least=k, documents=documents, user=user)
        return passages(searches)[:k] if searches else []

    def coverage(
        self, question: str, *, rerank: bool = True, documents: Sequence[str] | None = None, user: str = LOCAL
    ) -> Coverage:
        """How likely it is that the documents answer a question, or plainly are its subject."""
        searches = self.searches(question, documents=documents, user=user)
        return coverage(searches, rerank=rerank) if searches else Coverage(0, None)

    def find(
        self, question: str, *, earlier: str = "", documents: Sequence[str] | None = None, user: str = LOCAL
    ) -> Findings:
        """The words that answer a question, which may follow an `earlier` one, and how likely it is that they do."""
        searches = self.searches(question, earlier=earlier, documents=documents, user=user)
        return findings(searches) if searches else Findings()

    def searches(
        self, text: str, *, earlier: str = "", least: int = 0, documents: Sequence[str] | None = None, user: str = LOCAL
    ) -> list[Search]:
        """A question with its candidates, of which there are at `least` so many if the documents hold them."""
        while True:
            catalogue = self._for(user)
            snapshot = catalogue.snapshot
            if not (records := in_scope(documents, snapshot.visible(user), self._documents_dir, user)):
                return []
            scope = Scope(snapshot, {record.version: record for record in records})
            searches = self.retriever.searches(Question.of(text, self._encoder, earlier), scope, catalogue.store, least)
            if scope.records.keys() <= catalogue.snapshot.chunks.keys():  # or one was replaced while Chroma was asked
                return searches

    def overview(self, document: Document, sentences: int = 6, *, user: str = LOCAL) -> list[Quote]:
        """Key sentences from across a document, in its order."""
        catalogue = self._for(user)
        snapshot = catalogue.snapshot
        record = snapshot.records.get(key_of(LOCAL if document.shared else user, document.id))
        if not (record and record.version):
            return []
        return overview(record, snapshot.chunks[record.version], catalogue.store, self._encoder, sentences)

    def section(self, address: str, *, user: str = LOCAL) -> tuple[Passage, bool] | None:
        """The section around a passage, and whether it is whole; None if its document has changed or gone."""
        snapshot, (version, _, number) = self._for(user).snapshot, address.partition(":")
        record = snapshot.of_version(version, user)
        return section(LocatedPassage(record, snapshot.chunks[version], int(number))) if record else None

    def outlines(self, documents: Sequence[Document], *, user: str = LOCAL) -> dict[Document, Outline]:
        """The numbered clauses of some documents."""
        snapshot = self._for(user).snapshot
        records = snapshot.by_document(user)
        return {each: snapshot.outlines[records[each].version] for each in documents if each in records}

    def page(self, address: str, number: int, quoted: Sequence[str], *, user: str = LOCAL) -> MarkedPage | None:
        """A page of a passage's file, with the quoted lines; None if its document has changed or gone."""
        catalogue, version = self._for(user), address.partition(":")[0]
        record = catalogue.snapshot.of_version(version, user)
        file, layouts = (record and catalogue.store.blob(record, kind) for kind in ("file", "layout"))
        if not (record and isinstance(file, bytes) and isinstance(layouts, bytes)):
            return None
        jpeg = self._drawer.run(page_picture, file, record.name, number, pages.turns(layouts, number))
        return MarkedPage(number, jpeg, pages.marks(layouts, number, quoted))

    def tables(self, documents: Sequence[str] | None = None, *, user: str = LOCAL) -> list[Schema]:
        """Those of the spreadsheets that a question would be put to, newest first."""
        catalogue = self._for(user)
        records = in_scope(documents, catalogue.snapshot.visible(user), self._documents_dir, user)
        return self._table_cache.schemas(catalogue, sorted(records, key=lambda record: record.version, reverse=True))

    def query(self, table: Schema, plan: QueryPlan, *, user: str = LOCAL) -> Outcome:
        """Raises ValueError if the plan does not fit the table."""
        catalogue = self._for(user)
        return self._table_cache.query(catalogue, catalogue.snapshot.visible(user), table, plan)

    def cells(self, table: Schema, column: int, words: Sequence[str], *, user: str = LOCAL) -> list[list[str]]:
        """For each word, in lower case and without accents, cells of that column that hold it."""
        catalogue = self._for(user)
        return self._table_cache.cells(catalogue, catalogue.snapshot.visible(user), table, column, words)

    def select(self, query: Select, *, user: str = LOCAL) -> Rows:
        """Runs a SELECT that `tables.sql` has checked. Raises BadQuery if it fails."""
        catalogue = self._for(user)
        return self._table_cache.select(catalogue, catalogue.snapshot.visible(user), query)

    def copies(self, document: Document, among: Sequence[Document], *, user: str = LOCAL) -> list[Document]:
        """Those that are other versions of a document."""
        snapshot = self._for(user).snapshot
        records = snapshot.by_document(user)
        others = [records[other] for other in among if other in records]
        return _listed(copies_of(records[document], others, snapshot)) if document in records else []

    def expire(self) -> None:
        """Remove the visitors' uploads that are past their time."""
        self._expire(self._ready())

    def _expire(self, catalogue: Catalogue) -> None:
        for record in filter(self._has_expired, catalogue.records.values()):
            catalogue.remove(record)

    def _note_absent(self, owner: str, name: str, cause: str = "") -> None:
        name = upload_name(name)
        self._absent[owner, name] = in_both(cause, lambda text: text.removeprefix(f"{name}: "))
        if len(self._absent) > ABSENT_REMEMBERED:
            self._absent.popitem(last=False)

    def _has_expired(self, record: Entry) -> bool:
        return record.owner != LOCAL and record.added + self._lifetime <= self._clock().timestamp()

    def _for(self, user: str) -> Catalogue:
        catalogue = self._ready()
        if any(map(self._has_expired, catalogue.snapshot.owned(user))):
            self.expire()
        return catalogue

    def _ready(self) -> Catalogue:
        try:
            catalogue = self._catalogue or self._open()
            try:
                catalogue.refresh()
            except StoreEmptied:
                catalogue = self._open(instead_of=catalogue)
        except Unavailable as error:
            if not self._closed:
                self._status = Status(NAME, "failed", str(error))
            raise
        if self._status.state == "failed":
            self._status = Status(NAME, "ready")
        return catalogue

    def _open(self, instead_of: Catalogue | None = None) -> Catalogue:
        from knowledge.storage.chroma import ChromaServer, Folder
        from knowledge.storage.migration import migrate
        from knowledge.storage.store import DocumentStore

        self._check_open()
        self._encoder.load()
        frequencies()  # now, and not at the first question
        with self._opening:
            self._check_open()
            if instead_of and self._catalogue is instead_of:
                self._catalogue = None
                instead_of.close()
            if self._catalogue:
                return self._catalogue
            self._status = Status(NAME, "loading")
            store = DocumentStore(
                ChromaServer(self._chroma_url) if self._chroma_url else Folder(self._folder), self._encoder.name
            )
            # An interpreter that ends while a thread is inside torch aborts.
            atexit.register(self.close)
            try:
                migrate(store, self._encoder, self._report)
                catalogue = Catalogue(store)
                catalogue.refresh()
                store.sweep()
                upkeep = Upkeep(catalogue, self._indexer, self._report)
                skipped = upkeep.follow_folder(self._documents_dir, self._clock, partial(self._note_absent, LOCAL))
                with suppress(Unavailable):  # On a full disk the documents can still be read.
                    self._expire(catalogue)
                skipped += upkeep.read_again()
                upkeep.erase_removed()
            except BaseException:
                store.close()
                raise
            self._catalogue, self._status = catalogue, Status(NAME, "ready", lines(skipped))
            return catalogue

    def _report(self, name: str, fraction: float) -> None:
        self._check_open()
        if self._status.progress is None:
            self._indexing_since = time.monotonic()
        self._status = Status(NAME, "loading", name, fraction)

    def _check_open(self) -> None:
        if self._closed:
            raise Unavailable(refusal("closed"))


def _listed(records: Sequence[Entry]) -> list[Document]:
    return [record.document for record in sorted(records, key=lambda r: (r.added, r.version), reverse=True)]
