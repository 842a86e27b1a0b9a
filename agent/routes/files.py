"""The routes' file, and examples from a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import ValidationError

from agent.records import Record
from agent.router.examples import gist
from agent.routes.route import LONGEST, OWNER, Register, Route, check_allowance, say, tidied
from knowledge.reading import MEGABYTE
from knowledge.reading.text import decoded

MAX_BYTES = 4 * MEGABYTE
TEXTS = {"example", "text", "message", "question", "utterance", "示例", "例句", "问题", "消息"}
TEXTS |= {f"{word}s" for word in TEXTS}
ROUTES = {"route", "intent", "路由", "意图"}
NAMES = ROUTES | {"name", "tool", "label", "名称"}
"""Headers of a column that may name routes. Those in `ROUTES` can mean nothing else."""
TITLE_ROWS, HEADER_WORDS = 5, 2


def written(routes: Sequence[Route], **notes: object) -> str:
    listed = [route.model_dump(exclude_none=True) for route in routes]
    return json.dumps({"routes": listed} | notes, ensure_ascii=False, indent=2)


def routes_in(data: bytes, name: str, register: Register) -> list[Route]:
    """Raises ValueError, naming the file, and the line or the route's number."""
    with _located("in_file", name=name):
        try:
            content = json.loads(_text(data))
        except json.JSONDecodeError as error:
            raise ValueError(say.both("not_json", line=error.lineno, cause=error.msg)) from None
        except RecursionError:
            content = None
        if not (isinstance(content, dict) and isinstance(content.get("routes"), list)):
            raise ValueError(say.both("no_routes"))
        routes = []
        for number, fields in enumerate(content["routes"], 1):
            with _located("in_route", number=number):
                routes.append(tidied(_route(fields)))
                register.add(routes[-1])
        check_allowance(routes, OWNER)
    return routes


class Sheet(Record):
    """A spreadsheet or a plain list as it was read, for the user to pick a column from."""

    name: str
    headers: list[str]
    """Empty texts, where it has none."""
    rows: list[tuple[int, list[str]]]
    """Each with its line."""
    column: int
    """The likeliest to hold the examples."""

    def examples(self, column: int, route: str, register: Register) -> list[str]:
        """Where another column names this route in some rows, only those rows."""
        names = [at for at, header in enumerate(self.headers) if gist(header) in NAMES and at != column]
        own = [row for row in self.rows if any(list(map(gist, row[1][at:][:1])) == [gist(route)] for at in names)]
        found = [(line, " ".join(text.split())) for line, cells in own or self.rows for text in cells[column:][:1]]
        with _located("in_file", name=self.name):
            if not own and any(gist(self.headers[at]) in ROUTES for at in names):
                raise ValueError(say.both("none_of_route", name=route))
            for line, text in found:
                with _located("in_row", number=line):
                    if len(text) > (limit := LONGEST["example"]):
                        raise ValueError(say.both("too_long", what=say.both("example"), start=text[:30], limit=limit))
                    register.check(text)
        return [text for _, text in found if text]


def sheet_in(data: bytes, name: str) -> Sheet:
    with _located("in_file", name=name):
        rows, headers = _rows(_text(data), is_list=name.lower().endswith(".txt")), []
        if (at := _header_row(rows)) is not None:
            rows, headers = rows[at + 1 :], rows[at][1]
        if not rows:
            raise ValueError(say.both("no_examples"))
    width = max(len(headers), *(len(cells) for _, cells in rows))
    headers, rows = (headers + [""] * width)[:width], [(line, (cells + [""] * width)[:width]) for line, cells in rows]
    column = max(range(width), key=lambda at: (_names_texts(headers[at]), sum(len(cells[at]) for _, cells in rows)))
    return Sheet(name=name, headers=headers, rows=rows, column=column)


@contextmanager
def _located(key: str, **place: object) -> Iterator[None]:
    try:
        yield
    except ValueError as cause:
        raise ValueError(say.both(key, cause=cause, **place)) from None


def _text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise ValueError(say.both("too_large", limit=MAX_BYTES // MEGABYTE))
    return decoded(data)


def _route(fields: object) -> Route:
    try:
        return Route.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        key = {"missing": "field_missing", "extra_forbidden": "field_unknown"}.get(fault["type"], "field_wrong")
        raise ValueError(say.both(key, field=next(iter(fault["loc"]), "routes"))) from None


def _rows(text: str, *, is_list: bool) -> list[tuple[int, list[str]]]:
    """The delimiter is the one that parts every row alike. In a list, or before a space, a comma is just a comma."""
    for delimiter in "\t;,":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        try:
            rows = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
        except csv.Error:
            continue
        is_prose = delimiter != "\t" and (is_list or any(c.startswith(" ") for _, cells in rows for c in cells[1:]))
        is_table = len(rows) > 1 and len({len(cells) for _, cells in rows}) == 1 and len(rows[0][1]) > 1
        header = _header_row(rows)
        if (header is not None and len(rows[header][1]) > 1) or (is_table and not is_prose):
            return rows
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    return [(number, [_unquoted(line)]) for number, line in lines]


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', line) else line


def _header_row(rows: Sequence[tuple[int, list[str]]]) -> int | None:
    """A title may stand above it. Beside other headers, "Customer message" is one too; alone it may be an example."""
    for at, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        filled = [gist(cell) for cell in cells if cell.strip()]
        if TEXTS.intersection(filled) or (len(filled) > 1 and at == 0 and any(map(_names_texts, filled))):
            return at
    return None


def _names_texts(header: str) -> bool:
    words = gist(header).split()
    return 0 < len(words) <= HEADER_WORDS and words[-1] in TEXTS
