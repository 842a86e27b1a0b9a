"""From the rows that a reader found to the blobs that are stored: the schemas, and each table's columns."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby, zip_longest
from typing import Any

from knowledge.reading.tables import Merged, Row, Table
from knowledge.splitting import Chunk
from knowledge.tables.cells import BLANK, typed
from knowledge.tables.derived import Cells, with_derived
from knowledge.tables.schema import Column, Schema

SCHEMAS = "tables"
MOST_COLUMNS = 500
SUMMARY = r"(?:(?:grand |sub-? ?)?totals?|sum|average|合\s*计|总\s*计|小\s*计|总和|汇总|平均值?)"
SUMMARY_ALONE = re.compile(rf"{SUMMARY}\W*(?:\(.*\)|（.*）)?", re.IGNORECASE)
SUMMARY_WITHIN = re.compile(rf"(?<![a-z]){SUMMARY}(?![a-z])", re.IGNORECASE)


def packed(tables: Sequence[Table], name: str) -> dict[str, bytes]:
    blobs, schemas = {}, list[Schema]()
    read = [(table, columns) for table in tables if (columns := _columns(table))]
    for table, own in read:
        columns, is_newest_first = with_derived(own, [other for _, other in read if other is not own])
        title = " ".join(dict.fromkeys(cell for row in table.titles for cell in row if cell))[:200]
        content = [[cells, values] for _, cells, values in columns]
        blobs[f"table{len(schemas)}"] = zlib.compress(json.dumps(content, ensure_ascii=False).encode(), 1)
        described = tuple(each.column for each in columns)
        schemas.append(Schema(name, table.place, title, len(own[0].texts), described, is_newest_first=is_newest_first))
    return blobs | ({SCHEMAS: json.dumps(list(map(asdict, schemas)), ensure_ascii=False).encode()} if schemas else {})


def _columns(table: Table) -> list[Cells]:
    if not (table.is_data and len(table.header) <= MOST_COLUMNS and (rows := _data(table))):
        return []
    named = zip_longest(table.header, zip_longest(*rows, fillvalue=""), fillvalue="")
    return [
        Cells(*typed(head or f"Column {at}", cells or [""] * len(rows)))
        for at, (head, cells) in enumerate(named, 1)
        if head or any(cells)
    ]


def schemas_in(blob: bytes, version: str) -> list[Schema]:
    def column(fields: dict[str, Any]) -> Column:
        fields |= {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
        return Column(**fields)

    stored = enumerate(json.loads(blob))
    return [Schema(**s | {"columns": tuple(map(column, s["columns"])), "key": f"{version}:{at}"}) for at, s in stored]


def columns_in(blob: bytes) -> list[list[list[str | None]]]:
    """For each column, its cells and their values."""
    columns: list[list[list[str | None]]] = json.loads(zlib.decompress(blob))
    return columns


def from_passages(chunks: Sequence[Chunk]) -> Iterator[Table]:
    """The table behind rows such as "name: Ann; pay: 12", for a file that 0.1.0 indexed and did not keep."""
    for place, own in groupby(chunks, key=lambda chunk: chunk.place):
        lines = [line for chunk in own for line in chunk.body.splitlines() if line]
        rows = [dict(re.findall(r"(?:^|; )([^;:]+): (.*?)(?=; [^;:]+: |$)", line)) for line in lines]
        rows = [row for row in rows if len(row) > 1]
        header = max(map(list, rows), key=len, default=list[str]())
        if len(rows) >= len(lines) - 5 and all(row.keys() <= set(header) for row in rows):
            yield Table([], header, [[row.get(name, "") for name in header] for row in rows], place)


def _data(table: Table) -> list[Row]:
    """Without totals, and notes or headings in a row of their own."""
    width = len(table.header)
    usual = max((sum(map(_is_words, row)) for row in table.rows[:20]), default=0)
    first = [next((cell for cell in row if cell), "") for row in table.rows]
    labels = {cell for cell in set(first) if SUMMARY_WITHIN.search(cell)}

    def is_data(row: Row, label: str) -> bool:
        if width > 2 and (row.count("") >= len(row) - 1 or isinstance(row[-1], Merged)) and len(set(row) - {""}) == 1:
            return False
        if label not in labels:
            return True
        return not SUMMARY_ALONE.fullmatch(label) and not sum(map(_is_words, row)) == 1 < usual

    rows = [row for row, label in zip(table.rows, first, strict=True) if is_data(row, label)]
    is_unlabelled_total = len(rows) > 2 and usual and not any(map(_is_words, rows[-1])) and not rows[-1][0]
    return rows[:-1] if is_unlabelled_total else rows


def _is_words(cell: str) -> bool:
    return cell not in BLANK and not isinstance(cell, Merged) and bool(re.search(r"[^\W\d_]{2}", cell))
