"""Files on their way into the documents. An upload belongs to the server, so that it goes on across a reload."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import BinaryIO, Literal
from uuid import uuid4

from agent.ui.inbox import SentFile
from agent.ui.visit import FAULTS, Visit
from knowledge import Document, Knowledge
from knowledge.common.errors import NameTaken
from knowledge.common.users import LOCAL
from knowledge.ingest.files import upload_name
from knowledge.reading import MAX_BYTES, MEGABYTE
from knowledge.search.copies import free_name

KEPT_SECONDS = 3600
Choice = Literal["replace", "both"]


class Cancelled(Exception):
    """Raised in the indexer's thread, to end an upload that its user has taken back."""


@dataclass(eq=False)
class Upload:
    user: str
    place: str
    """The conversation that it is attached in, or else the Documents tab."""
    name: str
    collection: str
    file: BinaryIO
    id: str = field(default_factory=lambda: uuid4().hex)
    state: Literal["working", "asks", "replaces", "added", "refused", "cancelled"] = "working"
    """An attachment `replaces` its namesake only once its message is sent, so that ✕ loses nothing."""
    share: float = 0
    pages: tuple[int, int] = (0, 0)
    error: str = ""
    document: Document | None = None
    copies: list[Document] = field(default_factory=list)
    is_new: bool = False
    """It added a document, where there was none of its name."""
    is_sent: bool = False
    """A message has gone with it."""
    changed: float = field(default_factory=time.monotonic)

    @property
    def is_over(self) -> bool:
        return self.state in ("added", "refused", "cancelled")

    @property
    def is_shown(self) -> bool:
        """An attachment that has gone with its message stays only while there is something to say about it."""
        is_clean = self.state == "added" and not (self.copies or (self.document and self.document.unread))
        return self.state != "cancelled" and not (self.is_sent and is_clean)

    def index(self, knowledge: Knowledge, choice: Choice | None = None) -> None:
        """Takes as long as the file does."""
        try:
            self._add(knowledge, choice)
            self.state = "added"
        except Cancelled:
            self.cancel(knowledge)
        except NameTaken:
            self.state = "cancelled" if self.state == "cancelled" else "asks"
        except FAULTS as fault:
            self.error, self.state = str(fault), "refused"
        finally:
            self.changed = time.monotonic()
            if self.state != "asks":
                self.file.close()

    def cancel(self, knowledge: Knowledge) -> None:
        """Stop it, and take back what it added."""
        was, self.state = self.state, "cancelled"
        if was in ("asks", "replaces"):
            self.file.close()
        if self.document and self.is_new:
            with suppress(ValueError):  # It is gone already.
                knowledge.remove(self.document.id, user=self.user)

    def _add(self, knowledge: Knowledge, choice: Choice | None) -> None:
        self._progress(0)
        before, self.name = knowledge.documents(user=self.user), upload_name(self.name)
        own = [document for document in before if document.shared == (self.user == LOCAL)]
        if choice == "both":
            self.name = free_name(self.name, [document.name for document in before])
        namesakes = [document for document in own if document.name == self.name]
        self.document = knowledge.add(
            self.file,
            name=self.name,
            collection=self.collection,
            user=self.user,
            replaces=choice == "replace",
            progress=self._progress,
            turned=lambda *pages: setattr(self, "pages", pages),
        )
        self.is_new = self.document.id not in (document.id for document in namesakes)
        if self.is_new:  # Or it has taken the old version's place, and there is no going back.
            self._progress(0.99)
        for other in namesakes if choice == "replace" else ():
            if other.id != self.document.id:  # such as a file of the documents folder
                self.is_new = False
                knowledge.remove(other.id, user=self.user)
        self.copies = knowledge.copies(self.document, before, user=self.user)

    def _progress(self, share: float) -> None:
        if self.state == "cancelled" and share < 1:
            raise Cancelled
        self.share = share


class Uploads:
    def __init__(self) -> None:
        self._uploads: list[Upload] = []
        self._lock = threading.Lock()

    def add(self, visit: Visit, files: Sequence[SentFile], place: str, collection: str = "") -> list[Upload]:
        """Those that were not taken before. They are indexed one after another, in the background."""
        added = []
        for sent in files:
            if file := visit.inbox.take(visit.user, sent):
                added.append(upload := Upload(visit.user, place, sent.orig_name, collection, file))
                if sent.size > MAX_BYTES:  # The browser has sent none of it.
                    upload.error = visit.say("too_large", name=upload.name, limit=MAX_BYTES // MEGABYTE)
                    upload.state = "refused"
                    file.close()
        with self._lock:
            recent = time.monotonic() - KEPT_SECONDS
            self._uploads = [*(old for old in self._uploads if old.state == "working" or old.changed > recent), *added]
        begin([upload for upload in added if upload.state == "working"], visit.assistant.knowledge)
        return added

    def of(self, user: str, place: str) -> list[Upload]:
        return [each for each in self._uploads if (each.user, each.place) == (user, place) and each.is_shown]

    @contextmanager
    def taken(self, visit: Visit, conversation: str) -> Iterator[list[Upload]]:
        """A message's attachments. If it is not sent after all, they wait for the next."""
        own = [upload for upload in self.of(visit.user, conversation) if not upload.is_sent]
        for upload in own:
            upload.is_sent = True
        begin([upload for upload in own if upload.state == "replaces"], visit.assistant.knowledge, "replace")
        try:
            yield own
        except BaseException:
            for upload in own:
                upload.is_sent = False
            raise


def begin(uploads: Sequence[Upload], knowledge: Knowledge, choice: Choice | None = None) -> None:
    def index() -> None:
        for upload in uploads:
            upload.index(knowledge, choice)

    for upload in uploads:
        upload.state = "working"
    if uploads:
        threading.Thread(target=index, name="switchboard-upload", daemon=True).start()
