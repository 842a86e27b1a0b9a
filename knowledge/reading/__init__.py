"""Turn a file into sections of plain prose. Nothing is fetched, and each reader's library is imported on first use.

docs/documents.md says what is read from each format.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath

from knowledge.reading import markup, pdf, rst, slides, tables, text
from knowledge.reading.sections import Block, Section, Unreadable, sections

__all__ = ["MAX_BYTES", "MAX_UNPACKED_BYTES", "MEGABYTE", "SUFFIXES", "Section", "read"]

MEGABYTE = 1024 * 1024
MAX_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 250 * MEGABYTE
"""DOCX, PPTX and XLSX files are archives, and this limits what they hold."""

READERS: dict[str, Callable[[bytes], Iterable[Block]]] = {
    ".pdf": pdf.read_pdf,
    ".docx": markup.read_docx,
    ".pptx": slides.read_pptx,
    ".xlsx": tables.read_xlsx,
    ".html": markup.read_html,
    ".htm": markup.read_html,
    ".md": markup.read_markdown,
    ".markdown": markup.read_markdown,
    ".rst": rst.read_rst,
    ".txt": text.read_text,
    ".csv": tables.read_csv,
    ".tsv": tables.read_csv,
}
SUFFIXES = tuple(READERS)
ARCHIVES = (".docx", ".pptx", ".xlsx")
# Office wraps an encrypted file in the container that its formats of before 2007 used.
OLD_OFFICE = bytes.fromhex("d0cf11e0")


def read(path: Path, name: str) -> list[Section]:
    """The sections of the file at `path`. `name` gives its format.

    A file that is unsupported, too large, empty, damaged, cut short, password-protected or scanned, or whose text
    comes out as scraps, raises a ValueError that gives the name and the cause.
    """
    suffix = PurePath(name).suffix.lower()
    if suffix not in READERS:
        raise ValueError(f"{name}: the format is not supported; save it as one of {', '.join(SUFFIXES)}")
    try:
        found = sections(READERS[suffix](_contents(path, suffix)))
    except Unreadable as error:
        raise ValueError(f"{name}: {error}") from None
    except Exception as error:  # The libraries raise all kinds of errors on a broken file.
        raise ValueError(f"{name}: the file is damaged or cut short, or is not a {suffix} file") from error
    if not any(re.search(r"[^\W_]", section.text) for section in found):
        raise ValueError(f"{name}: the file has no text")
    return found


def _contents(path: Path, suffix: str) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(f"the file is larger than the limit of {MAX_BYTES // MEGABYTE} MB")
        data = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"the file cannot be opened ({error.strerror})") from None
    if not data:
        raise Unreadable("the file is empty")
    if suffix in ARCHIVES:
        _check_archive(data)
    return data


def _check_archive(data: bytes) -> None:
    if data.startswith(OLD_OFFICE):
        raise Unreadable("the file is password-protected, or in Office's old format; save a copy that is neither")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Unreadable(f"the file unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB")
