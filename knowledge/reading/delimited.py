"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from knowledge.reading.grids import sheet_tables
from knowledge.reading.sections import Unreadable
from knowledge.reading.tables import Table
from knowledge.reading.text import decoded

# Where two split equally well the first wins, since commas also stand in numbers and sentences.
DELIMITERS = "\t;|,"


def read_csv(data: bytes) -> list[Table]:
    text = decoded(data)
    if stated := re.match(r"sep=(.)\n", text):  # Excel's way to name the delimiter
        text, delimiter = text[stated.end() - 1 :], stated[1]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _even_rows(text[:100_000], candidate))
    return list(sheet_tables(_rows(text, delimiter)))


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """A quote that is not closed takes in the lines after it, up to the file's end or to another cell's quote."""
    lines = io.StringIO(text + "\n\n").readlines()  # so that one on the last line has a line to take in
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for row in reader:
            if reader.line_num > start + 1:  # On one line, a cell such as `"Rose" cottage` loses nothing.
                whole = (line.rstrip(" \n") for line in lines[start : reader.line_num])
                next(csv.reader(whole, reader.dialect, strict=True))
            yield row
            start = reader.line_num
    except csv.Error:
        raise Unreadable("bad_csv", line=start + 1, limit=csv.field_size_limit()) from None


def _even_rows(text: str, delimiter: str) -> int:
    """How many rows this delimiter splits alike. `csv.Sniffer` is misled by titles and by decimal commas."""
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, 200) if len(row) > 1)
    return max(widths.values(), default=0)
