"""Parts a sheet into the tables that stand side by side on it."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from knowledge.reading.tables import FIGURE, Row, Table, tables

SAMPLE_ROWS = 50


def sheet_tables(grid: Iterable[Row], place: str = "") -> Iterator[Table]:
    rows = list(grid)
    width = max(map(len, rows), default=0)
    used = [at for at in range(width) if any(row[at].strip() for row in rows if at < len(row))]
    parts: list[list[int]] = []
    for _, adjacent in groupby(enumerate(used), key=lambda pair: pair[1] - pair[0]):
        columns = [at for _, at in adjacent]
        if parts and not _are_apart(_cut(rows, parts[-1]), _cut(rows, columns)):
            parts[-1] += columns
        else:
            parts.append(columns)
    for columns in parts:
        yield from tables(rows if len(columns) == width else _cut(rows, columns), place)


def _cut(rows: list[Row], columns: list[int]) -> list[Row]:
    return [[row[at] if at < len(row) else "" for at in columns] for row in rows]


def _are_apart(left: list[Row], right: list[Row]) -> bool:
    """An empty column may be only a spacer. Two tables each have labels, and differ in their rows or share a header."""
    if not (_has_labels(left) and _has_labels(right)):
        return False
    headers = [next(({*row} - {""} for row in side if len(row) - row.count("") > 1), set()) for side in (left, right)]
    is_uneven = any(any(a) != any(b) and len({*a, *b}) > 2 for a, b in zip(left, right, strict=True))
    return all(headers) and (is_uneven or bool(headers[0] & headers[1]))


def _has_labels(rows: list[Row]) -> bool:
    cells = [[cell for cell in row if cell] for row in rows if any(row)][1:SAMPLE_ROWS]
    return sum(not all(map(FIGURE.fullmatch, row)) for row in cells) > len(cells) / 2
