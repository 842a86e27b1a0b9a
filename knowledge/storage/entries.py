"""The catalogue's record of a document."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from knowledge.common.users import LOCAL
from knowledge.reading import UNCHANGED, VERSION
from knowledge.records import Document

UPLOAD, FOLDER, FILE = "upload:", "folder:", "file:"
"""How a document's id begins. Its name, its path in the documents folder, or its full path follows."""
SAMPLES = ("sample-handbook.md", "示例员工手册.md")
FORMAT_1_INDEX = "switchboard-passages-39897b1e723b"


@dataclass(frozen=True)
class Entry:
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
    index: str = FORMAT_1_INDEX
    """The Chroma collection that holds its passages. There is one for each format and encoder."""
    collection: str | None = None
    """The user's own grouping."""
    reader: int = 1
    """The version of the readers that made its passages."""
    files: str = ""
    """Names its blobs. 0.1.0 kept none."""
    tables: bool = False
    unread: Sequence[int] = field(default=(), compare=False)

    @property
    def key(self) -> str:
        return key_of(self.owner, self.id)

    @property
    def is_sample(self) -> bool:
        return self.id.startswith(FOLDER) and self.digest in _sample_digests()

    @property
    def is_outdated(self) -> bool:
        is_good_enough = not self.files and self.name.lower().endswith(UNCHANGED)
        return bool(self.version) and self.reader < VERSION and not is_good_enough

    @property
    def document(self) -> Document:
        added = datetime.fromtimestamp(self.added, UTC)
        shared, in_folder = self.owner == LOCAL, self.id.startswith(FOLDER)
        stored = (self.id, self.name, self.size, self.passages, added, shared, in_folder, self.collection)
        return Document(*stored, self.is_sample, self.is_outdated, tuple(self.unread), self.tables)


def key_of(owner: str, id: str) -> str:
    return f"{len(owner)}:{owner}:{id}"


@cache
def _sample_digests() -> set[str]:
    paths = (Path(__file__).parents[1] / "documents" / name for name in SAMPLES)
    return {hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()}
