"""Which documents a question is put to."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from knowledge.common.phrases import refusal, refused
from knowledge.common.users import LOCAL
from knowledge.ingest.files import SourceFile
from knowledge.storage.entries import FOLDER, Entry

MAX_COLLECTION = 60
MAX_NAMES = 100


def in_scope(names: Sequence[str] | None, visible: Sequence[Entry], documents_dir: Path, user: str) -> list[Entry]:
    """What some collections and files stand for. With none it is all, but the samples step aside for any other."""
    if names is None:
        return [record for record in visible if not record.is_sample] or list(visible)
    if not 0 < len(names) <= MAX_NAMES:
        raise ValueError(refusal("names", limit=MAX_NAMES))
    found = {record.key: record for name in names for record in _named(name, visible, documents_dir, user)}
    return list(found.values())


def collection_name(name: str | None, visible: Sequence[Entry]) -> str | None:
    """As it is stored: in the spelling that it already has, if it exists."""
    tidy = unicodedata.normalize("NFC", " ".join((name or "").split()))
    if len(tidy) > MAX_COLLECTION or not tidy.isprintable():
        raise refused(repr(tidy[:40]), "bad_collection", limit=MAX_COLLECTION)
    existing = (record.collection for record in visible if record.collection)
    return next((other for other in existing if _folded(other) == _folded(tidy)), tidy or None)


def _named(name: str, visible: Sequence[Entry], documents_dir: Path, user: str) -> list[Entry]:
    wanted = _folded(name)
    found = [r for r in visible if name == r.id or wanted in map(_folded, filter(None, (r.name, r.collection)))]
    if not found and user == LOCAL and wanted:
        ids = (SourceFile.id_of(Path(name.replace("\0", "")), documents_dir), FOLDER + name)
        found = [record for record in visible if record.id in ids]
    if not found:
        collections = sorted({record.collection for record in visible if record.collection})
        known = ", ".join(collections[:10])
        raise ValueError(refusal("unknown_among" if known else "unknown_name", name=name, known=known))
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()
