"""The routes' file, and examples from a spreadsheet."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import ValidationError

from agent.router.examples import gist
from agent.routes.route import LONGEST, OWNER, Register, Route, check_allowance, say, tidied
from knowledge.reading import MEGABYTE
from knowledge.reading.text import decoded

MAX_BYTES = 4 * MEGABYTE
TEXTS = {
    "example",
    "examples",
    "text",
    "message",
    "messages",
    "question",
    "questions",
    "utterance",
    "示例",
    "例句",
    "问题",
    "消息",
}
NAMES = {"route", "name", "tool", "intent", "label", "路由", "名称", "意图"}
TITLE_ROWS = 5


def written(routes: Sequence[Route]) -> str:
    listed = [route.model_dump(exclude_none=True) for route in routes]
    return json.dumps({"routes": listed}, ensure_ascii=False, indent=2)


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


def examples_in(data: bytes, name: str, route: str, register: Register) -> list[str]:
    """The column of examples, or else the first. Where another column names routes, only this route's rows."""
    with _located("in_file", name=name):
        rows, column, of_route = _rows(_text(data)), 0, None
        for at, (_, cells) in enumerate(rows[:TITLE_ROWS]):
            if (found := _column(cells, TEXTS)) is not None:
                rows, column, of_route = rows[at + 1 :], found, _column(cells, NAMES)
                break
        if of_route is not None:
            rows = [(line, cells) for line, cells in rows if list(map(gist, cells[of_route:][:1])) == [gist(route)]]
        examples = [
            (line, " ".join(text.split())) for line, cells in rows for text in cells[column:][:1] if text.strip()
        ]
        for line, text in examples:
            with _located("in_row", number=line):
                if len(text) > LONGEST["example"]:
                    raise ValueError(
                        say.both("too_long", what=say.both("example"), start=text[:30], limit=LONGEST["example"])
                    )
                register.check(text)
        if not examples:
            raise ValueError(say.both("no_examples" if of_route is None else "none_of_route", name=route))
    return [text for _, text in examples]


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


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """The delimiter is the one that parts every row alike. In a single column, a comma is just a comma."""
    for delimiter in "\t;,\x1f":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        try:
            rows = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
        except csv.Error as error:
            raise ValueError(say.both("in_row", number=reader.line_num, cause=error)) from None
        has_header = any(len(cells) > 1 and _column(cells, TEXTS) is not None for _, cells in rows[:TITLE_ROWS])
        if has_header or (len(rows) > 1 and len({len(cells) for _, cells in rows}) == 1 and len(rows[0][1]) > 1):
            break
    return rows


def _column(cells: Sequence[str], headers: set[str]) -> int | None:
    return next((at for at, cell in enumerate(cells) if gist(cell) in headers), None)
