"""Where code has proved nothing, a model writes one SELECT. Code checks it, runs it and words the answer."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from pathlib import Path

from agent import proposals
from agent.contract import Request
from agent.language.dates import periods
from agent.models.base import Model
from agent.models.history import shortened, tokens
from agent.proposals import Refused
from agent.records import Result, Value
from agent.runtime.threads import in_thread
from agent.tools.table import wording
from agent.tools.table.proposed import describing
from agent.tools.table.proposed.literals import AllowedLiterals
from agent.tools.table.reading.choosing import LONGEST
from agent.tools.table.reading.mentions import mentions
from agent.tools.table.subject import NAME, amount, unit_of
from agent.tools.table.wording import Cell, say
from knowledge import Knowledge, Unavailable
from knowledge.tables import BadQuery, Schema

MESSAGE_TOKENS, QUERY_TOKENS, CONVERSATION_TOKENS = 200, 150, 600
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
MENDABLE = ("failed", "empty", "not_allowed", "no_such_table", "summed_balance", "currencies", "made_up")


class RetryableFault(Refused):
    """A fault that the model is told of, for one second try."""

    def __init__(self, cause: str, sql: str) -> None:
        super().__init__(cause)
        self.sql = sql


async def proposed(knowledge: Knowledge, model: Model, request: Request, tables: Sequence[Schema]) -> Result | None:
    """None if the model says that the tables cannot answer. Raises Refused."""
    views = describing.views(tables)
    fixed = Path(__file__).with_name("prompt.txt").read_text(encoding="utf-8")
    asked, cells = await in_thread(_asked, knowledge, request, views)

    async def check(reply: str) -> Result | None:
        return await in_thread(_answer, knowledge, request, views, cells, reply)

    try:
        return await proposals.propose(model, request, NAME, fixed, asked, check)
    except RetryableFault as fault:
        last = shortened(fault.sql, QUERY_TOKENS)
        again = f"{asked}\n\nYour last query: {last}\n{fault} Mend it, or say that you cannot."
        return await proposals.propose(model, request, NAME, fixed, again, check)


def _asked(knowledge: Knowledge, request: Request, views: dict[str, Schema]) -> tuple[str, set[str]]:
    """What the model is sent, and the cells that match the message."""
    message, restated = (shortened(text, MESSAGE_TOKENS) for text in (request.message, request.proposal))
    last = " ".join(before.query.split()) if (before := request.earlier(NAME)) else ""
    told = proposals.conversation(request).splitlines()
    while tokens("\n".join(told)) > CONVERSATION_TOKENS:
        del told[1]  # the oldest, under the heading
    search = partial(knowledge.cells, user=request.user)
    said = {name: mentions(f"{message}\n{restated}", [], table, search, True) for name, table in views.items()}
    cells = {cell for own in said.values() for m in own for matching in m.cells.values() for cell in matching}
    parts = [
        describing.described(views, said),
        f"Today is {request.now:%A %Y-%m-%d}.",
        "\n".join(told),
        last and f"The last query: {shortened(last, QUERY_TOKENS)}",
        f"Message: {message}",
        restated and f"Asked of the tables: {restated}",
    ]
    return "\n\n".join(filter(None, parts)), cells


def _answer(
    knowledge: Knowledge, request: Request, views: dict[str, Schema], cells: set[str], reply: str
) -> Result | None:
    from knowledge.tables.sql import checked  # The parser takes a quarter of a second to import.

    proposal, language = proposals.json_in(reply, request), request.language
    if proposal.get("cannot"):
        proposals.judge(request, NAME, checked=say("model_cannot", language))
        return None
    sql, reading = proposal.get("sql"), proposal.get("reading")
    if not (isinstance(sql, str) and isinstance(reading, str) and reading.strip()):
        raise Refused(proposals.say("not_json", language))
    try:
        query = checked(sql, views)
        tables = list(query.select.tables.values())
        grounds = AllowedLiterals(request, tables, cells)
        if made_up := [each.text for each in query.constants if not grounds.holds(*each)]:
            raise BadQuery("made_up", made_up[0][:60])
        if not grounds.has_figures_of(reading, query.shown):
            raise BadQuery("figure_in_reading")
        header, found = knowledge.select(query.select, user=request.user)
        rows = [tuple(map(_cell, row)) for row in found]
        if all(row[0] is None for row in rows):
            raise BadQuery("empty")
    except BadQuery as fault:
        cause = say(f"query_{fault.key}", language, detail=fault.detail)
        raise (RetryableFault(cause, sql) if fault.key in MENDABLE else Refused(cause)) from None
    except Unavailable as error:
        raise Refused(str(error)) from None
    proposals.judge(request, NAME, checked=say("query_checked", language))
    units = {unit_of(c, table) for table in tables for c in table.columns if c.name.lower() in query.columns}
    currencies = units - {"", "%"} if proposal.get("unit") == "money" else set()
    unit = "%" if proposal.get("unit") == "%" else currencies.pop() if len(currencies) == 1 else ""
    reading = " ".join(reading.split())
    about = {"context": reading, "origin": ", ".join(dict.fromkeys(table.name for table in tables))}
    values = tuple(value.model_copy(update=about) for value in _values(rows, unit, request))
    result = wording.selected(tables, reading, header, rows, unit, language)
    return result.model_copy(update={"query": query.shown, "values": values})


def _cell(value: object) -> Cell:
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        number = Decimal(str(value))
        return number if number.is_finite() else None
    if isinstance(value, datetime):
        return value.date().isoformat()
    return None if value is None else str(value)


def _values(rows: Sequence[Sequence[Cell]], unit: str, request: Request) -> Iterator[Value]:
    """The answer's amount or date, a winner's figure, and the period that the message names."""
    for cell in rows[0][:2] if len(rows) == 1 else ():
        if isinstance(cell, Decimal):
            yield amount(Decimal(wording.plain(cell) or 0), unit)
            break
        if cell and ISO_DAY.fullmatch(cell):
            yield Value(kind="date", value=cell, text=cell)
    said = [each for each in periods(request.text[:LONGEST], request.now) if each.has_year]
    if len(said) == 1 and date.min < said[0].first <= said[0].last < date.max:
        yield Value(kind="period", value=f"{said[0].first}/{said[0].last}")
