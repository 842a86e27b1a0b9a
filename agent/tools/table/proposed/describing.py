"""What a model is told of the tables: their columns, ranges, and the cells that match the message."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from agent.models.history import shortened, tokens
from agent.tools.table.reading.mentions import TableMention
from agent.tools.table.restating import titles
from knowledge.tables import Column, Schema
from knowledge.tables.plan import ENTRY
from knowledge.tables.schema import numbered, quoted

HOLDINGS_TOKENS, TABLES_TOKENS, TABLE_TOKENS = 450, 1500, 900
FEW_CELLS, SAMPLE_CELLS, MATCHING_CELLS, LONGEST_CELL = 16, 4, 8, 50
ROLES = {
    "balance": f"a running balance; {ENTRY} is greatest in the latest row",
    "spending": "money out, positive; NULL in other rows",
    "income": "money in, positive; NULL in other rows",
    "worth": "quantity times price",
    "joined": "looked up from another sheet",
}


def holdings(tables: Sequence[Schema]) -> str:
    lines = [
        f"{title}{f' ({table.title})' if table.title else ''}: {', '.join(table.names)}"
        for title, table in sorted(zip(titles(tables), tables, strict=True), key=lambda pair: pair[0])
    ]
    return _fitted([" ".join(line.split()) for line in lines], HOLDINGS_TOKENS, HOLDINGS_TOKENS // 3)


def views(tables: Sequence[Schema]) -> dict[str, Schema]:
    """Each table by its name in SQL, in the order of those names."""
    plain = (
        title.replace(PurePath(table.name).suffix, "") for title, table in zip(titles(tables), tables, strict=True)
    )
    names = numbered([re.sub(r"\W+", "_", name).strip("_").lower() or "table" for name in plain])
    return dict(sorted(zip(names, tables, strict=True), key=lambda pair: pair[0]))


def described(tables: dict[str, Schema], mentioned: dict[str, list[TableMention]]) -> str:
    """The tables that the message points into come first, since the last may be cut."""
    found = []
    for name, table in tables.items():
        said = mentioned[name]
        title = json.dumps(table.title, ensure_ascii=False) if table.title else ""
        lines = [f"Table {quoted(name)}, {table.rows} rows. {title}"]
        for at, (column, own) in enumerate(zip(table.columns, table.names, strict=True)):
            matching = [cell for mention in said for cell in mention.cells.get(at, ())[:MATCHING_CELLS]]
            lines.append(f"  {quoted(own)} {'; '.join(_facts(column, matching, table.rows))}")
        found.append((-sum(mention.points for mention in said), name, "\n".join(lines)))
    return _fitted([text for _, _, text in sorted(found)], TABLES_TOKENS, TABLE_TOKENS)


def _facts(column: Column, matching: Sequence[str], rows: int) -> Iterator[str]:
    yield f"{column.kind} {column.unit}".strip()
    yield from filter(None, [ROLES.get(column.role), column.doubt and "cannot be calculated with"])
    if column.currency is not None:
        yield "in several currencies, which are never added together"
    if column.kind != "text":
        yield f"{column.least} to {column.greatest}"
    elif column.distinct <= FEW_CELLS and column.is_listed:
        yield f"cells {_listed(column.values)}"
    else:
        yield f"{column.distinct} different, such as {_listed([*matching, *column.values[:SAMPLE_CELLS]])}"
    if column.filled < rows and not column.is_flow:
        yield f"{rows - column.filled} blank"


def _listed(cells: Sequence[str]) -> str:
    return json.dumps([cell[:LONGEST_CELL] for cell in dict.fromkeys(cells)][: 2 * FEW_CELLS], ensure_ascii=False)


def _fitted(parts: Sequence[str], budget: int, each: int) -> str:
    kept = []
    for part in (shortened(part, each) for part in parts):
        if (budget := budget - tokens(part)) >= 0:
            kept.append(part)
    return "\n".join([*kept, *[f"({len(parts) - len(kept)} more tables are not shown.)"] * (len(kept) < len(parts))])
