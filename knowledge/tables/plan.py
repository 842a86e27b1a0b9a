"""A question to a table, as code checks it. Columns go by their number, so no name of a user's reaches the SQL."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from knowledge.tables.schema import Column, Schema

Operation = Literal["lookup", "count", "distinct", "sum", "mean", "min", "max", "latest", "columns", "width"]
"""`latest` is the last value of a running balance. `columns` are the table's own, and `width` is their number."""
Test = Literal["is", "contains", "filled", "=", ">", ">=", "<", "<=", "between"]
MOST_ROWS = 1000
"""In an answer's download, and groups in its list."""
MOST_MATCHES = 300
PREFIX = "view of "
JOINT = " · "
"""Between the two labels of a group and its subgroup."""
ENTRY = "entry_no"
"""A further column that a SELECT sees beside a running balance. It is greatest in the latest row."""
WANTED = {"filled": 0, "between": 2, **dict.fromkeys(("=", ">", ">=", "<", "<="), 1)}


class Filter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    column: NonNegativeInt
    test: Test
    values: tuple[str, ...] = ()
    """Cells for `is`, words for `contains`, and else plain numbers or dates in ISO 8601."""
    negated: bool = False


class QueryPlan(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    operation: Operation
    column: NonNegativeInt | None = None
    """What is looked up or worked on. None for a count of rows, or for whole rows."""
    filters: tuple[Filter, ...] = ()
    group: NonNegativeInt | None = None
    subgroup: NonNegativeInt | None = None
    """A second column to group by."""
    period: Literal["year", "quarter", "month", "day"] | None = None
    """By which a date is grouped."""
    rank: Literal["most", "least"] | None = None
    """Keep the first `limit` groups, or the first rows `by` a column, and any that tie with them."""
    by: NonNegativeInt | None = None
    limit: int = Field(default=1, ge=1, le=MOST_ROWS)

    @property
    def columns(self) -> set[int]:
        """All that it uses."""
        named = [self.column, self.group, self.subgroup, self.by, *(each.column for each in self.filters)]
        return {number for number in named if number is not None}

    @property
    def is_whole_rows(self) -> bool:
        return self.operation == "lookup" and self.column is None

    def check(self, columns: Sequence[Column]) -> None:
        """Raises ValueError unless it fits the table."""
        if any(number >= len(columns) for number in self.columns):
            raise ValueError("The table has no such column.")
        named = (self.column, self.group, self.by)
        kind, group, by = (None if number is None else columns[number].kind for number in named)
        is_balance = self.column is not None and columns[self.column].role == "balance"
        kinds = {"sum": ["number"], "mean": ["number"], "min": ["number", "date"], "max": ["number", "date"]}
        faults = [
            self.operation in kinds and kind not in kinds[self.operation],
            self.operation == "distinct" and not kind,
            self.operation == ("sum" if is_balance else "latest"),
            self.operation == "lookup" and (group or (self.rank and by in (None, "text"))),
            self.operation != "lookup" and self.rank and not group,
            self.subgroup is not None and (self.rank or not group),
            self.period and group != "date",
            *(len(each.values) != WANTED.get(each.test, len(each.values) or 1) for each in self.filters),
            *(each.test in WANTED and each.values and columns[each.column].kind == "text" for each in self.filters),
        ]
        if any(faults):
            raise ValueError("The plan does not fit the kinds of the table's columns.")


@dataclass(frozen=True)
class Outcome:
    """What running a plan gave: its results, and the rows behind them."""

    results: list[tuple[str | None, Decimal | str | None]]
    """A label and a value: for each group; for each different cell that was looked up; or one with no label."""
    matched: int
    skipped: int
    """Of the matching rows, those whose cell is blank or of another kind than its column."""
    rows: list[tuple[str | None, ...]]
    """The first of the matching rows, as they stand."""
    ranked_by: Sequence[Decimal | str | None] = ()
    """Where rows are ranked: the value that each of those is ranked by."""
    is_mixed: bool = False
    """It compares or adds amounts in different currencies, and so means nothing."""


@dataclass(frozen=True)
class Select:
    """A query that sql.py has checked, and the tables that its views stand for."""

    sql: str
    tables: Mapping[str, Schema]


class BadQuery(ValueError):
    """Why a SELECT was refused or failed: a key for the table tool to word, and its detail."""

    def __init__(self, key: str, detail: str = "") -> None:
        super().__init__(key, detail)
        self.key, self.detail = key, detail


Rows = tuple[list[str], list[tuple[object, ...]]]
"""A SELECT's header, and its first rows."""
