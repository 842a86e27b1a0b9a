"""Turn a file into sections of plain prose. Nothing is fetched, and each reader's library is imported on first use.

docs/documents.md says what is read from each format.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from pathlib import PurePath

from knowledge.phrases import refusal, refused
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


def read(data: bytes, name: str) -> list[Section]:
    """The sections of a file, whose `name` gives its format.

    A file that is unsupported, empty, damaged, cut short, password-protected or scanned, or whose text comes out as
    scraps, raises a ValueError that gives the name and the cause.
    """
    suffix = PurePath(name).suffix.lower()
    if suffix not in READERS:
        raise refused(name, "unsupported", suffixes=", ".join(SUFFIXES))
    if not data:
        raise refused(name, "empty")
    try:
        if suffix in ARCHIVES:
            _check_archive(data)
        found = sections(READERS[suffix](data))
    except Unreadable as error:
        raise ValueError(refusal("named", name=name, cause=error)) from None
    except Exception as error:  # The libraries raise all kinds of errors on a broken file.
        raise refused(name, "damaged", suffix=suffix) from error
    if not any(re.search(r"[^\W_]", section.text) for section in found):
        raise refused(name, "no_text")
    return found


def _check_archive(data: bytes) -> None:
    if data.startswith(OLD_OFFICE):
        raise Unreadable("old_office")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Unreadable("unpacks", limit=MAX_UNPACKED_BYTES // MEGABYTE)
