"""From the rows that a reader found to the blobs that are stored: the schemas, and each table's columns."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, zip_longest

from pydantic import TypeAdapter

from knowledge.ingest.splitting import Chunk
from knowledge.reading.tables import Row, Table
from knowledge.tables.cells import EXAMPLES, SAMPLE, Cells, decimal_mark, typed
from knowledge.tables.derived import with_derived
from knowledge.tables.schema import Column, Schema
from knowledge.tables.totals import TotalFinder

SCHEMAS, STORED = "tables", TypeAdapter(list[Schema])
LISTED_LETTERS = 12_000
"""Of a table's cells, the most that its schema lists. The others are looked for in the database."""
MOST_LEFT_OUT = 500
CARRIED = 0.25
"""The share of a column that is blank, at the least, where each label is written once for its group."""


def packed(tables: Sequence[Table], name: str) -> dict[str, bytes]:
    blobs, schemas = {}, list[Schema]()
    read = [(table, *data) for table in tables if table.header and table.rows and (data := _data(table))[0]]
    for table, own, left_out in read:
        columns, is_newest_first = with_derived(own, [other for _, other, _ in read if other is not own])
        title = " ".join(dict.fromkeys(cell for row in table.titles for cell in row if cell))[:200]
        content = [[cells, values] for _, cells, values in columns]
        blobs[f"table{len(schemas)}"] = zlib.compress(json.dumps(content, ensure_ascii=False).encode(), 1)
        schema = Schema(name, table.place, title, len(own[0].texts), _listed(columns), is_newest_first=is_newest_first)
        schemas.append(replace(schema, left_out=len(left_out), left_out_rows=left_out[:MOST_LEFT_OUT]))
    return blobs | ({SCHEMAS: STORED.dump_json(schemas)} if schemas else {})


def _data(table: Table) -> tuple[list[Cells], list[Row]]:
    """The columns of the rows that count, and the rows that do not."""
    columns = _columns(table, table.rows)
    totals = TotalFinder(table.rows, columns)
    if totals.found:
        columns = _columns(table, [row for at, row in enumerate(table.rows) if at not in totals.found])
    if totals.is_open:
        columns = [own.marked(doubt="total") if own.column.kind == "number" else own for own in columns]
    return list(_with_carried_labels(columns)), [list(map("".join, table.rows[at])) for at in sorted(totals.found)]


def _columns(table: Table, rows: Sequence[Row]) -> list[Cells]:
    mark = decimal_mark([cell for row in rows[:SAMPLE] for cell in row[:SAMPLE]])
    named = zip_longest(table.header, table.lowest, zip_longest(*rows, fillvalue=""), fillvalue="")
    return [
        typed(head or f"Column {at}", cells or [""] * len(rows), mark).marked(short_name=str(short))
        for at, (head, short, cells) in enumerate(named, 1)
        if rows and (head or any(cells))
    ]


def _with_carried_labels(columns: Sequence[Cells]) -> Iterator[Cells]:
    """In the columns at the left, a label that is written once holds for the blank cells below it."""
    is_left = True
    for own in columns:
        column, texts = own.column, own.texts
        is_sparse = texts[0] and column.filled <= (1 - CARRIED) * len(texts) and own is not columns[-1]
        is_label = column.kind != "number" or (own is columns[0] and column.is_whole and is_sparse)
        is_once = column.distinct == column.filled or (own is not columns[0] and not _repeats(texts))
        if is_left and is_sparse and is_label and is_once:
            filled = Cells(column, _filled_down(texts), _filled_down(own.values))
            yield filled.marked(role="carried", filled=len(texts))
        else:
            is_left = is_left and not is_label
            yield own


def _repeats(cells: Sequence[str | None]) -> bool:
    return any(one == other for one, other in pairwise(filter(None, cells)))


def _filled_down(cells: Sequence[str | None]) -> list[str | None]:
    filled: list[str | None] = []
    for cell in cells:
        filled.append(cell or (filled[-1] if filled else None))
    return filled


def _listed(columns: Sequence[Cells]) -> tuple[Column, ...]:
    """The columns with the least to list keep their lists."""
    described, room = [own.column for own in columns], LISTED_LETTERS
    for size, at in sorted((sum(map(len, column.values)), at) for at, column in enumerate(described)):
        if (room := room - size) < 0:
            described[at] = replace(described[at], values=described[at].values[:EXAMPLES])
    return tuple(described)


def schemas_in(blob: bytes, version: str) -> list[Schema]:
    stored = enumerate(STORED.validate_json(blob))
    return [replace(schema, key=f"{version}:{at}") for at, schema in stored]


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
