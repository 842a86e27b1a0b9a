"""The answer: the value, how the question was read, the rows, and a chart."""

from collections.abc import Iterator, Sequence
from decimal import Context, Decimal
from itertools import accumulate, takewhile
from pathlib import Path, PurePath

from agent.records import Bar, File, Result
from agent.text import Language, Phrases, as_csv, literal
from agent.tools.table.restating import PlanGrammar
from agent.tools.table.subject import values_of
from knowledge.tables import Outcome, QueryPlan, Schema
from knowledge.tables.plan import JOINT

say = Phrases(Path(__file__).with_name("phrases.toml"))
Cell = Decimal | str | None
SHOWN_ROWS, SHOWN_GROUPS, SHOWN_COLUMNS, SHOWN_VALUES = 5, 24, 12, 5
LONGEST_CELL, LONGEST_READING = 60, 400
DOWNLOAD_BYTES, LEFT_OUT_BYTES = 28_000, 6_000
"""They are stored with the turn."""


def result(table: Schema, plan: QueryPlan, outcome: Outcome, language: Language) -> Result:
    value, headline = _answer(table, plan, outcome, language)
    grammar = PlanGrammar(table, table.name, language)
    reading = _cut(grammar.write("narrowed", plan), LONGEST_READING)
    count = say("row" if outcome.matched == 1 else "rows", language, count=outcome.matched)
    parts = [headline, say("read", language, plan=literal(reading), rows=count, table=origin(table))]
    if outcome.skipped and plan.column is not None:
        parts.append(say("skipped", language, count=outcome.skipped, column=literal(table.columns[plan.column].name)))
    carried = (table.columns[at].name for at in sorted(plan.columns) if table.columns[at].role == "carried")
    parts += [say("carried", language, column=literal(name)) for name in carried]
    if table.left_out:
        lines = (JOINT.join(filter(None, dict.fromkeys(row))) for row in table.left_out_rows[:3])
        first = "; ".join(literal(_cut(line, LONGEST_CELL)) for line in lines) + "; …" * (table.left_out > 3)
        parts.append(say("left_out", language, count=table.left_out, rows=first))
    if plan.group is None:
        kept = [at for at, column in enumerate(table.columns) if not column.sources or at in plan.columns]
        if len(kept) > SHOWN_COLUMNS:
            kept.sort(key=lambda at: at > 0 and at not in plan.columns)
        rows: Sequence[Sequence[Cell]] = [[row[at] for at in kept] for row in outcome.rows]
        header, total = [table.columns[at].name for at in kept], outcome.matched
        shown = max(SHOWN_ROWS, min(plan.limit, SHOWN_GROUPS))
    else:
        rows = [(label or say("blank", language), size) for label, size in outcome.results]
        names = JOINT.join(table.columns[at].name for at in (plan.group, plan.subgroup) if at is not None)
        header, total = [names, grammar.write("plan", plan)], len(rows)
        shown = SHOWN_GROUPS * (len(rows) > 1)
    found = _with_rows(table, parts, header, rows, shown, total, language)
    left_out = [_file(table, "left-out", table.left_out_rows, LEFT_OUT_BYTES)[0]] * (table.left_out > 3)
    values = values_of(table, plan, outcome, reading)
    return found.model_copy(update={"value": value, "values": values, "files": (*found.files, *left_out)})


def selected(
    tables: Sequence[Schema],
    reading: str,
    header: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    unit: str,
    language: Language,
) -> Result:
    """The answer to a model's query. A single row has the value in its first cell."""
    first = rows[0][0] if len(rows) == 1 else None
    sign = "%" if unit == "%" and isinstance(first, Decimal) else ""
    origins = say("comma", language).join(map(origin, tables))
    parts = [
        "" if first is None else f"**{literal(_cut(_shown(first), LONGEST_READING))}{sign}**",
        say("read_by_model", language, plan=literal(_cut(reading.rstrip(".。"), LONGEST_READING)), table=origins),
    ]
    shown = SHOWN_GROUPS * (len(rows) > 1 or len(header) > 1)
    found = _with_rows(tables[0], parts, header, rows, shown, len(rows), language)
    return found.model_copy(update={"value": plain(first)})


def _with_rows(
    table: Schema,
    parts: Sequence[str],
    header: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    shown: int,
    total: int,
    language: Language,
) -> Result:
    """The text, then the first rows, all of them as a file, and a chart if each is a label and a figure."""
    file, lines = _file(table, "rows", [header, *rows], DOWNLOAD_BYTES)
    grid = _grid(header, rows[:shown]) if rows and shown else ""
    more = say("more", language, shown=min(shown, len(rows)), count=total, download=max(lines - 1, 0))
    bars = tuple(
        Bar(label=plain(row[0]) or "", size=float(row[1]), text=_shown(row[1]))
        for row in rows[:SHOWN_GROUPS]
        if len(row) == 2 and isinstance(row[1], Decimal)
    )
    text = "\n\n".join(filter(None, [*parts, grid, more if grid and total > min(shown, lines - 1) else ""]))
    return Result(text=text, files=(file,) if lines > 1 else (), chart=bars if len(bars) > 1 else ())


def _file(table: Schema, name: str, rows: Sequence[Sequence[Cell]], room: int) -> tuple[File, int]:
    """As many rows as fit in so many bytes of JSON, and their number."""
    sizes = accumulate(sum(len(str(cell).encode()) + 5 for cell in row) for row in rows)
    count = sum(1 for _ in takewhile(lambda size: size <= room, sizes))
    content = as_csv(list(map(plain, row)) for row in rows[:count])
    return File(name=f"{PurePath(table.name).stem}-{name}.csv", media_type="text/csv", content=content), count


def origin(table: Schema) -> str:
    return literal(" · ".join(filter(None, (table.name, table.place))))


def _answer(table: Schema, plan: QueryPlan, outcome: Outcome, language: Language) -> tuple[str | None, str]:
    found = [(label, size) for label, size in outcome.results if size is not None or label is not None]
    if not found or (not outcome.matched and plan.operation not in ("count", "distinct")):
        return None, say("no_rows" if not outcome.matched else "no_cells", language)
    if plan.group is not None and not (plan.rank and len(found) == 1):
        return None, say("tie", language) if plan.rank and len(found) > plan.limit else ""
    if plan.by is not None and plan.limit > 1:
        return None, ""  # The rows follow, in their order.
    if plan.operation == "lookup" and (plan.column is None or len(found) > 1):
        cells = say("comma", language).join(literal(label or "") for label, _ in found[:SHOWN_VALUES])
        return None, say("several", language, cells=cells + "…" * (len(found) > SHOWN_VALUES)) if cells else ""
    [(label, size)] = found
    if plan.group is not None:
        return label, f"**{literal(label or '')}** ({_shown(size)})"
    column = None if plan.column is None else table.columns[plan.column]
    if plan.operation == "lookup":
        is_code = (label or "").startswith("0") and (label or "").isdecimal()
        shown = _shown(size) if column and column.is_flow else label or ""
        ranked_by = "".join(f" ({_shown(each)})" for each in outcome.ranked_by[:1] if plan.by != plan.column)
        return label if size is None or is_code else plain(size), f"**{literal(shown)}**{ranked_by}"
    unit = column.unit if column and plan.operation != "distinct" else ""
    shown = f"{unit}{_shown(size)}" if unit and unit[-1] in "$€£¥₹" else f"{_shown(size)}{' ' * (len(unit) > 1)}{unit}"
    return plain(size), f"**{literal(shown)}**"


def plain(size: Cell) -> str | None:
    """As the calculator writes a number: exact where it is whole, and else to 12 significant digits."""
    if not isinstance(size, Decimal):
        return size
    return str(int(size)) if size == int(size) else f"{Context(max(12, size.adjusted() + 3)).normalize(size):f}"


def _shown(size: Cell) -> str:
    if not isinstance(size, Decimal):
        return size or ""
    if size == int(size):
        return f"{int(size):,}"
    return f"{Context(4).normalize(size):f}" if abs(size) < 1 else f"{size:,.2f}"


def _cut(text: str, longest: int) -> str:
    return text[:longest] + "…" * (len(text) > longest)


def _grid(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    def cells(row: Sequence[Cell]) -> Iterator[str]:
        for at, cell in enumerate(row[:SHOWN_COLUMNS]):  # A number in the first column is a label, such as a year.
            yield literal(_cut(_shown(cell) if at else plain(cell) or "", LONGEST_CELL))

    lines = [f"| {' | '.join(cells(row))} |" for row in (header, *rows)]
    lines.insert(1, "|---" * len(header[:SHOWN_COLUMNS]) + "|")
    return "\n".join(lines)
