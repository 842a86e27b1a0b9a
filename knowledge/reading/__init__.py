"""Turn a file into sections of plain prose. Nothing is fetched, and each reader's library is imported on first use.

docs/documents.md says what is read from each format.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePath

from knowledge.common.phrases import refusal, refused
from knowledge.reading import delimited, markdown, rst, text, web
from knowledge.reading.office import sheets, slides, word
from knowledge.reading.printed import ocr, pdf
from knowledge.reading.sections import Block, Layout, ReadingJob, Section, Unreadable, sections
from knowledge.reading.tables import Table

__all__ = ["MAX_BYTES", "MAX_UNPACKED_BYTES", "MEGABYTE", "SUFFIXES", "Content", "ReadingJob", "Section", "read"]

VERSION = 4
"""Raise it when files come out otherwise. Documents that an earlier one read are then read again."""
UNCHANGED = (".txt",)
"""The formats that have changed too little to ask for a file again that was not kept."""
MEGABYTE = 1024 * 1024
MAX_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 250 * MEGABYTE
"""DOCX, PPTX and XLSX files are archives, and this limits what they hold."""

PAGED: dict[str, Callable[[bytes, ReadingJob], Iterable[Block | Layout]]] = {
    ".pdf": pdf.read_pdf,
    **dict.fromkeys((".png", ".jpg", ".jpeg"), ocr.read_picture),
}
READERS: dict[str, Callable[[bytes], Iterable[Block | Table]]] = {
    ".docx": word.read_docx,
    ".pptx": slides.read_pptx,
    ".xlsx": sheets.read_xlsx,
    ".html": web.read_html,
    ".htm": web.read_html,
    ".md": markdown.read_markdown,
    ".markdown": markdown.read_markdown,
    ".rst": rst.read_rst,
    ".txt": text.read_text,
    ".csv": delimited.read_csv,
    ".tsv": delimited.read_csv,
}
SPREADSHEETS = (".xlsx", ".csv", ".tsv")
SUFFIXES = (*PAGED, *READERS)
SCREEN_PIXELS = 1600
ARCHIVES = (".docx", ".pptx", ".xlsx")
# Office wraps an encrypted file in the container that its formats of before 2007 used.
OLD_OFFICE = bytes.fromhex("d0cf11e0")


@dataclass(frozen=True)
class Content:
    """All that was read from one file."""

    sections: list[Section]
    layouts: list[Layout]
    tables: list[Table]
    """Of a spreadsheet."""

    @property
    def unread(self) -> tuple[int, ...]:
        """The pages that show something in which no text could be read."""
        return tuple(layout.page for layout in self.layouts if not layout.lines)


def read(data: bytes, name: str, job: ReadingJob | None = None) -> Content:
    """`name` gives the format. A file that cannot be read raises a ValueError with the name and the cause."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in SUFFIXES:
        raise refused(name, "unsupported", suffixes=", ".join(SUFFIXES))
    if not data:
        raise refused(name, "empty")
    try:
        if suffix in ARCHIVES:
            _check_archive(data)
        parts = list(PAGED[suffix](data, job or ReadingJob()) if suffix in PAGED else READERS[suffix](data))
        layouts, tables = [p for p in parts if isinstance(p, Layout)], [p for p in parts if isinstance(p, Table)]
        content = Content(sections(_blocks(parts)), layouts, tables)
    except Unreadable as error:
        raise ValueError(refusal("named", name=name, cause=error)) from None
    except ImportError:
        raise  # The file is not at fault.
    except Exception as error:  # The libraries raise all kinds of errors on a broken file.
        raise refused(name, "damaged", suffix=suffix) from error
    if not any(re.search(r"[^\W_]", section.text) for section in content.sections):
        raise refused(name, "illegible" if content.unread else "no_text")
    return content


def page_picture(data: bytes, name: str, number: int, turns: float) -> bytes:
    """A page of a PDF, or a picture, as a JPEG for the screen."""
    picture = pdf.picture(data, number, SCREEN_PIXELS) if name.lower().endswith(".pdf") else ocr.opened(data)
    ocr.turned(picture, 90 * turns).save(saved := io.BytesIO(), "JPEG", quality=80)
    return saved.getvalue()


def _blocks(parts: Iterable[Block | Layout | Table]) -> Iterable[Block]:
    for part in parts:
        yield from part.outline().blocks() if isinstance(part, Table) else [part] if isinstance(part, Block) else []


def _check_archive(data: bytes) -> None:
    if data.startswith(OLD_OFFICE):
        raise Unreadable("old_office")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Unreadable("unpacks", limit=MAX_UNPACKED_BYTES // MEGABYTE)
