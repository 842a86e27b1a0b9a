"""`Knowledge`: adding, removing and searching documents, for each user."""

import atexit
import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from knowledge import coverage
from knowledge.catalogue import Catalogue
from knowledge.encoder import Encoder
from knowledge.entries import FOLDER, Record, embedded, key_of
from knowledge.errors import Emptied, Unavailable
from knowledge.files import File, check_quota, files_in, named
from knowledge.matching import Query, Survey
from knowledge.overview import overview
from knowledge.queue import Queue
from knowledge.rarity import frequencies
from knowledge.reading import read
from knowledge.records import Coverage, Document, Findings, Passage
from knowledge.search import ranked
from knowledge.splitting import split
from knowledge.status import Status
from knowledge.users import LOCAL
from knowledge.weights import fitted

MAX_WAITING_FILES = 32
NAME = "documents"

log = logging.getLogger(__name__)


class Knowledge:
    """The documents. Every call waits until they are loaded and the documents folder is in step.

    Bad input raises ValueError, a full queue `Busy`, and a store or an encoder that cannot be used `Unavailable`.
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
    ) -> None:
        self._folder = Path(folder)
        self._encoder = encoder
        self._documents_dir = Path(documents_dir).resolve()
        self._chroma_url = chroma_url
        self._clock = clock
        self._lifetime = timedelta(days=visitor_days).total_seconds()
        self._status = Status(NAME, "idle")
        self._catalogue: Catalogue | None = None
        self._opening = threading.Lock()
        self._changes = Queue("files", MAX_WAITING_FILES)
        self._closed = False

    @property
    def status(self) -> Status:
        return self._status

    def start(self) -> None:
        """Begin to load, and to bring the documents folder in step, in the background."""

        def load() -> None:
            with suppress(Unavailable):  # `status` tells of it, and so will the next call
                self._ready()

        if self._status.state == "idle":
            self._status = Status(NAME, "loading")
            threading.Thread(target=load, name="documents", daemon=True).start()

    def close(self) -> None:
        """Stop any indexing and release the data folder. What was not yet confirmed is not added."""
        self._closed = True
        with self._opening:
            if self._catalogue:
                self._catalogue.close()
            self._catalogue = None
        self._status = Status(NAME, "off")
        atexit.unregister(self.close)

    def add(
        self,
        path: Path | str,
        *,
        name: str | None = None,
        progress: Callable[[float], None] | None = None,
        user: str = LOCAL,
    ) -> Document:
        """Index a file in place of its earlier version. With `name` it is an upload, known by owner and name."""
        file = File.at(Path(path), self._documents_dir, name=name, owner=user)
        catalogue = self._ready()
        self.expire()
        return self._add(catalogue, file, progress or (lambda _: None)).document

    def remove(self, name_or_path: Path | str, *, user: str = LOCAL) -> None:
        """Remove one of the user's own documents by its name, its path or its id."""
        catalogue = self._ready()
        record = named(str(name_or_path), catalogue.visible(user), self._documents_dir, user)
        catalogue.remove(record, remember=record.id.startswith(FOLDER))

    def documents(self, *, user: str = LOCAL) -> list[Document]:
        """What the user can search, newest first."""
        records = self._for(user).visible(user)
        return [record.document for record in sorted(records, key=lambda r: (r.added, r.version), reverse=True)]

    def search(self, query: str, k: int = 4, *, user: str = LOCAL) -> list[Passage]:
        """The best `k` passages, however weak, best first."""
        return list(self.find(query, k, user=user).passages)

    def coverage(self, question: str, *, user: str = LOCAL) -> Coverage:
        """How likely it is that the user's documents cover a question."""
        findings = self.find(question, 1, user=user)
        return Coverage(findings.probability, next(iter(findings.passages), None))

    def find(
        self, query: str, k: int = 4, *, earlier: str = "", within: Document | None = None, user: str = LOCAL
    ) -> Findings:
        """`search` and `coverage` at once, perhaps `within` one document, or following an `earlier` question."""
        if k < 1:
            raise ValueError(f"k must be at least 1, and is {k}")
        if not (shelf := self._for(user).shelf(user, within)):
            return Findings()
        weights = fitted()
        survey = Survey(shelf, Query.of(query, self._encoder.embed(query)))
        ranking = ranked(survey, k, weights["search"])
        probability = coverage.probability(survey, ranking[0], weights["coverage"])
        if earlier:
            survey = Survey(shelf, survey.query.after(Query.of(earlier, self._encoder.embed(earlier))))
            ranking = ranked(survey, k, weights["search"])
        passages = tuple(found.passage for found in ranking)
        return Findings(passages, probability, coverage.mentioned(survey, ranking[0]))

    def overview(self, document: Document, *, user: str = LOCAL) -> list[Passage]:
        """A few passages from across a document, in its order. Their best sentences sum it up."""
        return overview(self._for(user).shelf(user, document))

    def expire(self) -> None:
        """Remove the visitors' uploads that are past their time."""
        catalogue = self._ready()
        for record in filter(self._has_expired, catalogue.records.values()):
            catalogue.remove(record)

    def _has_expired(self, record: Record) -> bool:
        return record.owner != LOCAL and record.added + self._lifetime <= self._clock().timestamp()

    def _for(self, user: str) -> Catalogue:
        catalogue = self._ready()
        if any(map(self._has_expired, catalogue.owned(user))):
            self.expire()
        return catalogue

    def _ready(self) -> Catalogue:
        try:
            catalogue = self._catalogue or self._open()
            try:
                catalogue.refresh()
            except Emptied:
                catalogue = self._open(instead_of=catalogue)
        except Unavailable as error:
            if not self._closed:
                self._status = Status(NAME, "failed", str(error))
            raise
        if self._status.state == "failed":
            self._status = Status(NAME, "ready")
        return catalogue

    def _open(self, instead_of: Catalogue | None = None) -> Catalogue:
        from knowledge.chroma import Folder, Server
        from knowledge.store import Store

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
            store = Store(Server(self._chroma_url) if self._chroma_url else Folder(self._folder), self._encoder.name)
            # An interpreter that ends while a thread is inside torch aborts.
            atexit.register(self.close)
            try:
                if store.stored_encoder != self._encoder.name:
                    store.rebuild(lambda pieces: embedded(pieces, self._encoder, lambda _: self._check_open()))
                catalogue = Catalogue(store)
                catalogue.refresh()
                store.sweep()
                skipped = self._follow_folder(catalogue)
            except BaseException:
                store.close()
                raise
            self._catalogue, self._status = catalogue, Status(NAME, "ready", "\n".join(skipped))
            return catalogue

    def _follow_folder(self, catalogue: Catalogue) -> list[str]:
        """Index the folder's new and changed files and forget its deleted ones. Gives the reasons for any refused."""
        paths = files_in(self._documents_dir)
        present = {File.id_of(path, self._documents_dir) for path in paths}
        for record in catalogue.records.values():
            if record.id.startswith(FOLDER) and record.id not in present:
                catalogue.remove(record)
        refused = []
        for done, path in enumerate(paths):

            def report(fraction: float, done: int = done, name: str = path.name) -> None:
                self._status = Status(NAME, "loading", name, (done + fraction) / len(paths))

            try:
                file = File.at(path, self._documents_dir)
                known = catalogue.records.get(key_of(LOCAL, file.id))
                if not known or known.digest != file.digest:
                    self._add(catalogue, file, report)
            except ValueError as error:
                log.warning("Not indexed: %s", error)
                refused.append(str(error))
        return refused

    def _add(self, catalogue: Catalogue, file: File, progress: Callable[[float], None]) -> Record:
        from knowledge.store import new_version

        def report(fraction: float) -> None:
            self._check_open()
            progress(0.05 + 0.9 * fraction)

        with self._changes.turn():
            record = catalogue.records.get(key_of(file.owner, file.id))
            if not (record and record.version and record.digest == file.digest):
                pieces = split(read(file.path, file.name))
                check_quota(file, len(pieces), catalogue.records.values())
                entries = embedded(pieces, self._encoder, report)
                added = self._clock().timestamp()
                record = Record(
                    file.owner, file.id, file.name, file.digest, file.size, added, len(pieces), new_version()
                )
                catalogue.save(record, entries)
        progress(1)
        return record

    def _check_open(self) -> None:
        if self._closed:
            raise Unavailable("The documents are closed.")
