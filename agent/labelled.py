"""Files of labelled messages: JSON Lines, or CSV as a spreadsheet saves it."""

import csv
import io
import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from agent.records import Record
from agent.text import check_message, say
from knowledge.reading import MEGABYTE
from knowledge.reading.text import decoded

MAX_BYTES = 20 * MEGABYTE
DELIMITERS = ",;\t"


class Labelled(Record):
    text: str
    tool: str
    """The right tool; for a message of several requests, their tools in alphabetical order, joined by `+`."""
    line: int = 0


def read_labelled(path: Path, tools: Collection[str]) -> list[Labelled]:
    """Raises ValueError, naming the line of a bad row."""
    with path.open("rb") as file:
        return labelled_in(file, path.name, tools)


def labelled_in(file: BinaryIO, name: str, tools: Collection[str]) -> list[Labelled]:
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise ValueError(say.both("labels_too_large", name=name, limit=MAX_BYTES // MEGABYTE))
    try:
        text = decoded(data)
        found = _json_rows(text) if text.lstrip().startswith("{") else _csv_rows(text)
        rows = [_labelled(fields, line, tools) for line, fields in found]
    except ValueError as error:
        raise ValueError(say.both("in_file", name=name, cause=error)) from None
    if not rows:
        raise ValueError(say.both("no_labels", name=name))
    return rows


def _json_rows(text: str) -> Iterator[tuple[int, object]]:
    for line, row in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if row.strip():
                yield line, json.loads(row)
        except json.JSONDecodeError as error:
            raise ValueError(say.both("not_format", line=line, format="JSON", cause=error.msg)) from None


def _csv_rows(text: str) -> Iterator[tuple[int, object]]:
    """The rows under the header. The delimiter is the one with which a header is found, below any title."""
    for delimiter in DELIMITERS:
        reader, header = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), None
        try:
            for cells in reader:
                names = [cell.strip().lower() for cell in cells]
                if {"text", "tool"} <= set(names):
                    header = names
                elif header and any(names):
                    yield reader.line_num, dict(zip(header, cells, strict=False))
        except csv.Error as error:
            raise ValueError(say.both("not_format", line=reader.line_num, format="CSV", cause=error)) from None
        if header:
            return


def _labelled(fields: object, line: int, tools: Collection[str]) -> Labelled:
    text, tool = (fields.get("text"), fields.get("tool")) if isinstance(fields, dict) else (None, None)
    if not (isinstance(text, str) and isinstance(tool, str) and text.strip() and tool.strip()):
        raise ValueError(say.both("half_labelled", line=line))
    names = sorted(name.strip().lower() for name in tool.split("+"))
    if unknown := [name for name in names if name not in tools]:
        raise ValueError(say.both("unknown_label", line=line, name=unknown[0][:40], tools=", ".join(tools)))
    try:
        check_message(text)
    except ValueError as error:
        raise ValueError(say.both("at_line", line=line, cause=error)) from None
    return Labelled(text=text, tool="+".join(names), line=line)
