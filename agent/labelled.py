"""Files of labelled messages: JSON Lines, or CSV as a spreadsheet saves it."""

import csv
import io
import json
from collections.abc import Collection, Iterator
from pathlib import Path

from agent.records import Record
from agent.text import check_message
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
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is larger than the limit of {MAX_BYTES // MEGABYTE} MB.")
    try:
        text = decoded(path.read_bytes())
        found = _json_rows(text) if text.lstrip().startswith("{") else _csv_rows(text)
        rows = [_labelled(fields, line, tools) for line, fields in found]
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None
    if not rows:
        raise ValueError(f"{path.name} has no labelled messages. It needs the columns, or the keys, text and tool.")
    return rows


def _json_rows(text: str) -> Iterator[tuple[int, object]]:
    for line, row in enumerate(io.StringIO(text, newline=None), 1):
        try:
            if row.strip():
                yield line, json.loads(row)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {line} is not JSON ({error.msg}).") from None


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
            raise ValueError(f"line {reader.line_num} is not CSV ({error}).") from None
        if header:
            return


def _labelled(fields: object, line: int, tools: Collection[str]) -> Labelled:
    text, tool = (fields.get("text"), fields.get("tool")) if isinstance(fields, dict) else (None, None)
    if not (isinstance(text, str) and isinstance(tool, str) and text.strip() and tool.strip()):
        raise ValueError(f"line {line} needs both a text and a tool.")
    names = sorted(name.strip().lower() for name in tool.split("+"))
    if unknown := [name for name in names if name not in tools]:
        raise ValueError(f"line {line} names the tool {unknown[0][:40]!r}. The tools are {', '.join(tools)}.")
    try:
        check_message(text)
    except ValueError as error:
        raise ValueError(f"line {line}: {error}") from None
    return Labelled(text=text, tool="+".join(names), line=line)
