"""Which document a file or a name stands for, and how much may be added."""

import hashlib
import os
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from knowledge.common.phrases import refused
from knowledge.common.users import LOCAL
from knowledge.reading import MAX_BYTES, MEGABYTE
from knowledge.storage.entries import FILE, FOLDER, UPLOAD, Entry

MAX_NAME = 255
MAX_PASSAGES = 50_000
"""In one file."""
VISITOR_DOCUMENTS = 20
VISITOR_PASSAGES = 2_000
VISITOR_BYTES = 100 * MEGABYTE
VISITOR_SCANNED = 30
"""Pages of one file. Each holds up everybody's files for seconds."""
ALL_VISITORS_PASSAGES = 100_000
ALL_VISITORS_BYTES = 5000 * MEGABYTE


@dataclass(frozen=True)
class SourceFile:
    source: Path | BinaryIO
    owner: str
    id: str
    name: str
    size: int = 0
    digest: str = ""

    @classmethod
    def at(
        cls, source: Path | BinaryIO, documents_dir: Path, *, name: str | None = None, owner: str = LOCAL
    ) -> "SourceFile":
        """An open file is an upload, and needs a `name`."""
        path = source if isinstance(source, Path) else Path()
        uploaded = name is not None or owner != LOCAL
        name = _printable(path.name) if name is None else upload_name(name)
        if source is path and not path.is_file():
            raise refused(name or path, "folder" if path.is_dir() else "no_file")
        if not 0 < len(name) <= MAX_NAME:
            raise refused(name[:40] or path.name, "bad_name", limit=MAX_NAME)
        file = cls(source, owner, UPLOAD + name if uploaded else cls.id_of(path, documents_dir), name)
        content = file.content()
        return replace(file, size=len(content), digest=hashlib.sha256(content).hexdigest())

    def content(self) -> bytes:
        """It is read when it is needed, so that files in a queue take no memory."""
        try:
            with self.source.open("rb") if isinstance(self.source, Path) else nullcontext(self.source) as file:
                if file.seek(0, os.SEEK_END) > MAX_BYTES:
                    raise refused(self.name, "too_large", limit=MAX_BYTES // MEGABYTE)
                file.seek(0)
                return file.read()
        except OSError as error:
            raise refused(self.name, "unopened", cause=error.strerror) from None

    @staticmethod
    def id_of(path: Path, documents_dir: Path) -> str:
        """The folder's files go by their place in it, so that it can move, and replicas agree."""
        path = path.parent.resolve() / path.name
        inside = path.is_relative_to(documents_dir) and not _is_hidden(path.relative_to(documents_dir))
        id = FOLDER + path.relative_to(documents_dir).as_posix() if inside else FILE + str(path)
        return os.fsencode(id).decode(errors="backslashreplace")


def upload_name(name: str) -> str:
    """A browser may send a whole path, in either style."""
    return _printable(PureWindowsPath(name).name)


def files_in(folder: Path) -> list[Path]:
    """The files in a folder and below it, without hidden ones and Office's lock files."""
    return sorted(path for path in folder.rglob("*") if path.is_file() and not _is_hidden(path.relative_to(folder)))


def named(wanted: str, visible: Sequence[Entry], documents_dir: Path, user: str) -> Entry:
    """The one document of the user's own that an id, a name or a path stands for."""
    name = _printable(wanted)
    found = [record for record in visible if wanted == record.id or name == record.name]
    if not found and user == LOCAL and name:
        ids = (SourceFile.id_of(Path(wanted.replace("\0", "")), documents_dir), FOLDER + wanted)
        found = [record for record in visible if record.id in ids]
    own = [record for record in found if record.owner == user]
    if len(own) > 1:
        raise refused(name, "several", ids=", ".join(record.id for record in own))
    if not own:
        raise refused(name, "shared" if found else "no_document")
    return own[0]


def check_quota(file: SourceFile, passages: int, records: Collection[Entry]) -> None:
    if passages > MAX_PASSAGES:
        raise refused(file.name, "too_many_passages", passages=passages, limit=MAX_PASSAGES)
    if file.owner == LOCAL:
        return
    others = [r for r in records if r.owner != LOCAL and r.version and (r.owner, r.id) != (file.owner, file.id)]
    own = [record.passages for record in others if record.owner == file.owner]
    if len(own) >= VISITOR_DOCUMENTS or sum(own) + passages > VISITOR_PASSAGES:
        limits = {"documents": VISITOR_DOCUMENTS, "passages": VISITOR_PASSAGES}
        raise refused(file.name, "quota", **limits, own=len(own), own_passages=sum(own))
    if file.size + sum(record.size for record in others if record.owner == file.owner) > VISITOR_BYTES:
        raise refused(file.name, "too_much_room", limit=VISITOR_BYTES // MEGABYTE)
    is_full = sum(record.size for record in others) + file.size > ALL_VISITORS_BYTES
    if is_full or sum(record.passages for record in others) + passages > ALL_VISITORS_PASSAGES:
        raise refused(file.name, "no_room")


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith((".", "~$")) or part == "__pycache__" for part in relative.parts)


def _printable(name: str) -> str:
    kept = (character for character in name if unicodedata.category(character) not in ("Cc", "Cs"))
    return unicodedata.normalize("NFC", "".join(kept)).strip()
