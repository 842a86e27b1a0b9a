"""Files on their way into the documents. An upload belongs to the server, so that it goes on across a reload."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO, Literal
from uuid import uuid4

from agent.ui.visit import FAULTS
from knowledge import Document, Knowledge
from knowledge.copies import free_name
from knowledge.errors import NameTaken
from knowledge.files import upload_name
from knowledge.users import LOCAL

KEPT_SECONDS = 3600

Choice = Literal["replace", "both"]


class Cancelled(Exception):
    pass


@dataclass
class Upload:
    user: str
    name: str
    collection: str
    file: BinaryIO
    id: str = field(default_factory=lambda: uuid4().hex)
    state: Literal["working", "asks", "added", "refused", "cancelled"] = "working"
    share: float = 0
    pages: tuple[int, int] = (0, 0)
    error: str = ""
    document: Document | None = None
    copies: list[Document] = field(default_factory=list)
    is_new: bool = False
    """It added a document, where there was none of its name."""
    changed: float = field(default_factory=time.monotonic)

    def index(self, knowledge: Knowledge, choice: Choice | None = None) -> None:
        """Takes as long as the file does."""
        try:
            self._add(knowledge, choice)
            self.state = "added"
        except Cancelled:
            self.cancel(knowledge)
        except NameTaken:
            self.state = "cancelled" if self.state == "cancelled" else "asks"
        except tuple(FAULTS) as fault:
            self.error, self.state = str(fault), "refused"
        finally:
            self.changed = time.monotonic()
            if self.state != "asks":
                self.file.close()

    def cancel(self, knowledge: Knowledge) -> None:
        """Stop it, and take back what it added."""
        was, self.state = self.state, "cancelled"
        if was == "asks":
            self.file.close()
        if self.document and self.is_new:
            with suppress(ValueError):  # It is gone already.
                knowledge.remove(self.document.id, user=self.user)

    def _add(self, knowledge: Knowledge, choice: Choice | None) -> None:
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
        self._progress(0.99)
        for other in namesakes if choice == "replace" else ():
            if other.id != self.document.id:  # such as a file of the documents folder
                knowledge.remove(other.id, user=self.user)
        self.copies = knowledge.copies(self.document, before, user=self.user)

    def _progress(self, share: float) -> None:
        if self.state == "cancelled" and share < 1:
            raise Cancelled
        self.share = share


class Uploads:
    def __init__(self) -> None:
        self._uploads: dict[str, Upload] = {}

    def add(self, upload: Upload) -> None:
        for old in list(self._uploads.values()):
            if old.state != "working" and time.monotonic() - old.changed > KEPT_SECONDS:
                self._uploads.pop(old.id).file.close()
        self._uploads[upload.id] = upload

    def get(self, user: str, id: str) -> Upload | None:
        upload = self._uploads.get(id)
        return upload if upload and upload.user == user else None
