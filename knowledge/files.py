"""Which document a file or a name stands for, and how much may be added."""

import hashlib
import os
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from knowledge.entries import FILE, FOLDER, UPLOAD, Entry
from knowledge.reading import MAX_BYTES
from knowledge.users import LOCAL

MAX_NAME = 255
MAX_PASSAGES = 50_000
"""In one file."""
VISITOR_DOCUMENTS = 20
VISITOR_PASSAGES = 2_000
ALL_VISITORS_PASSAGES = 100_000


@dataclass(frozen=True)
class SourceFile:
    path: Path
    owner: str
    id: str
    name: str
    size: int
    digest: str

    @classmethod
    def at(cls, path: Path, documents_dir: Path, *, name: str | None = None, owner: str = LOCAL) -> "SourceFile":
        uploaded = name is not None or owner != LOCAL
        name = _printable(path.name) if name is None else upload_name(name)
        if not path.is_file():
            raise ValueError(f"{name or path}: {'it is a folder' if path.is_dir() else 'there is no such file'}")
        if not 0 < len(name) <= MAX_NAME:
            raise ValueError(f"{name[:40] or path.name}: a file's name must have 1 to {MAX_NAME} characters")
        try:
            size = path.stat().st_size
            with path.open("rb") as content:
                # The reader refuses a file that is too large; it need not be read first.
                digest = hashlib.file_digest(content, "sha256").hexdigest() if size <= MAX_BYTES else ""
        except OSError as error:
            raise ValueError(f"{name}: the file cannot be opened ({error.strerror})") from None
        return cls(path, owner, UPLOAD + name if uploaded else cls.id_of(path, documents_dir), name, size, digest)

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
        raise ValueError(f"{name}: several documents have this name; give one of {', '.join(r.id for r in own)}")
    if not own:
        raise ValueError(
            f"{name}: {'a visitor cannot remove or change a shared document' if found else 'no such document'}"
        )
    return own[0]


def check_quota(file: SourceFile, passages: int, records: Collection[Entry]) -> None:
    if passages > MAX_PASSAGES:
        raise ValueError(f"{file.name}: its {passages:,} passages are past the limit of {MAX_PASSAGES:,}; split it")
    if file.owner == LOCAL:
        return
    others = [r for r in records if r.owner != LOCAL and r.version and (r.owner, r.id) != (file.owner, file.id)]
    own = [record.passages for record in others if record.owner == file.owner]
    if len(own) >= VISITOR_DOCUMENTS or sum(own) + passages > VISITOR_PASSAGES:
        raise ValueError(
            f"{file.name}: a visitor's quota is {VISITOR_DOCUMENTS} documents and {VISITOR_PASSAGES:,} passages; "
            f"you have {len(own)} with {sum(own):,}, and this one has {passages:,}"
        )
    if sum(record.passages for record in others) + passages > ALL_VISITORS_PASSAGES:
        raise ValueError(f"{file.name}: the room for visitors' documents is full; try again when some have expired")


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith((".", "~$")) or part == "__pycache__" for part in relative.parts)


def _printable(name: str) -> str:
    kept = (character for character in name if unicodedata.category(character) not in ("Cc", "Cs"))
    return unicodedata.normalize("NFC", "".join(kept)).strip()
