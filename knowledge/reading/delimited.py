"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from knowledge.reading.sections import Unreadable
from knowledge.reading.tables import Table, tables
from knowledge.reading.text import decoded

# Where two split equally well the first wins, since commas also stand in numbers and sentences.
DELIMITERS = "\t;|,"


def read_csv(data: bytes) -> list[Table]:
    text = decoded(data)
    if stated := re.match(r"sep=(.)\n", text):  # Excel's way to name the delimiter
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = max(DELIMITERS, key=lambda candidate: _even_rows(text[:100_000], candidate))
    try:
        return list(tables(_cells(text, delimiter)))
    except csv.Error as error:
        raise Unreadable("bad_csv", cause=error) from None


def _cells(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _even_rows(text: str, delimiter: str) -> int:
    """How many rows this delimiter splits alike. `csv.Sniffer` is misled by titles and by decimal commas."""
    widths = Counter(len(row) for row in islice(_cells(text, delimiter), 200) if len(row) > 1)
    return max(widths.values(), default=0)
