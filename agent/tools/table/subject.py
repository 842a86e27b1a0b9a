"""What the conversation is about: the values that a result carries, and how a later question takes them up."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from agent.contract import RECENT, Request
from agent.language.dates import Period, span_of
from agent.language.units import units
from agent.records import Record, Value
from agent.tools.table.reading.choices import LIKELY
from agent.tools.table.reading.lexicon import Lexicon, lexicon
from knowledge.tables import Column, Filter, Outcome, QueryPlan, Schema

NAME = "table"
SIGNS = {"$": "USD", "£": "GBP", "€": "EUR", "¥": "CNY", "元": "CNY", "₹": "INR", "%": "%"}


class Subject(Record):
    """The table, plan and filters of an earlier answer."""

    table: str
    """Its key."""
    plan: QueryPlan
    filters: tuple[Filter, ...]
    """The rows that "they" means: those of the plan, or of its winner."""
    wider: tuple[Filter, ...] = ()
    """Where the answer was one row: all the rows of whoever it named, or all that it was picked from."""
    probability: float = 1
    certainty: float = 1
    days: tuple[str, ...] = ()
    """The first and last of the period that it is about."""
    value: Value | None = None

    @classmethod
    def of(cls, table: Schema, plan: QueryPlan, outcome: Outcome | None = None) -> "Subject":
        words, labels = lexicon(table), [label for label, _ in outcome.results if label] if outcome else []
        filters = (*plan.filters, *(_winners(plan, outcome) if outcome else ()))
        wider = plan.filters if plan.group is None and plan.limit == 1 else filters
        if plan.operation == "lookup" and plan.column in words.texts and len(labels) == 1:
            periods = (each for each in plan.filters if each.column in words.dates)
            wider = (*periods, Filter(column=plan.column, test="is", values=tuple(labels)))
        days = [each.values for each in filters if each.test == "between" and each.column in words.dates]
        days += [span_of(str(year)) for year, at in words.years.items() if at in plan.columns]
        return cls(table=table.key, plan=plan, filters=filters, wider=wider, days=days[-1] if days else ())

    def measure(self, words: Lexicon) -> int | None:
        named = (self.plan.column, self.plan.by, *(f.column for f in self.filters if f.column in words.flows))
        return next((at for at in named if at in words.measures), None)


def subjects(request: Request) -> list[Subject]:
    """The last turn's rows, or the readings that it offered. Those of a turn before it are less than certain."""
    turns = [*filter(None, [request.steps]), *(turn.results for turn in reversed(request.history))]
    for back, results in enumerate(turns[:RECENT]):
        certainty = LIKELY if back else 1
        for result in reversed(results):
            if result.query:  # No plan says which rows a model's query was about, so only a model can go on from it.
                return []
            if rows := [value for value in result.values if value.kind == "rows"]:
                found = Subject.model_validate_json(rows[-1].value)
                return [found.model_copy(update={"certainty": certainty, "value": rows[-1]})]
            if offered := result.tool == NAME and result.memo.get("offered"):
                likely = map(Subject.model_validate_json, offered)
                return [each.model_copy(update={"certainty": each.certainty * certainty}) for each in likely]
    return []


def period_of(days: Sequence[str]) -> Period | None:
    return Period(date.fromisoformat(days[0][:10]), date.fromisoformat(days[-1][:10])) if days else None


def values_of(table: Schema, plan: QueryPlan, outcome: Outcome, reading: str) -> tuple[Value, ...]:
    """Its amount or date, the period that it is about, and its rows."""
    subject = Subject.of(table, plan, outcome)
    found = [Value(kind="rows", value=subject.model_dump_json(exclude_defaults=True), text=reading)]
    found += [Value(kind="period", value="/".join(subject.days))] if subject.days else []
    sizes = [(plan.column, size) for _, size in outcome.results] if plan.group is None or plan.rank else []
    if len(sizes) == 1:
        is_label = plan.by is not None and plan.column not in lexicon(table).measures
        for at, size in [*sizes, *((plan.by, each) for each in outcome.ranked_by[:1] if is_label)]:
            column = None if at is None or plan.operation in ("count", "distinct") else table.columns[at]
            if isinstance(size, Decimal) and not (column and at in lexicon(table).identifiers):
                found.append(amount(size, unit_of(column, table) if column else ""))
            elif size and column and column.kind == "date":
                found.append(Value(kind="date", value=str(size), text=str(size)))
    unique = dict.fromkeys(found)
    return tuple(value.model_copy(update={"context": reading, "origin": table.name}) for value in unique)


def amount(size: Decimal, unit: str = "") -> Value:
    text = f"{size:f}".rstrip("0").rstrip(".") if size % 1 else str(int(size))
    return Value(kind="amount", value=text, unit=unit)


def unit_of(column: Column, table: Schema) -> str:
    """Its symbol in units.toml, from beside its numbers or from its header."""
    written = column.unit or column.name + table.title * (column.name.isdecimal())
    bracketed = written.rpartition("(")[2].rstrip(")")
    if (column.unit or "(" in written) and bracketed in units():
        return bracketed
    return next((symbol for sign, symbol in SIGNS.items() if sign in written), "")


def _winners(plan: QueryPlan, outcome: Outcome) -> Iterator[Filter]:
    labels = [label for label, _ in outcome.results if label]
    if plan.rank and plan.group is not None and labels:
        if not plan.period:
            yield Filter(column=plan.group, test="is", values=tuple(labels))
        elif len(labels) == 1:
            yield Filter(column=plan.group, test="between", values=span_of(labels[0]))
    elif plan.by is not None and outcome.ranked_by:
        yield _reaching(plan.by, plan.rank == "most", outcome.ranked_by[-1])
    elif plan.operation in ("min", "max") and plan.column is not None and plan.group is None and outcome.matched:
        yield _reaching(plan.column, plan.operation == "max", outcome.results[0][1])


def _reaching(column: int, is_greatest: bool, bound: Decimal | str | None) -> Filter:
    text = amount(bound).value if isinstance(bound, Decimal) else str(bound)
    return Filter(column=column, test=">=" if is_greatest else "<=", values=(text,))
