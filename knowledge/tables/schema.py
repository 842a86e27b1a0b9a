"""What is known of a table without looking at its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "number", "date"]
Role = Literal["", "balance", "spending", "income", "worth", "joined", "carried"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    distinct: int
    filled: int
    values: tuple[str, ...] = ()
    """Each different cell as it stands, or the first few of many. None of amounts or dates."""
    least: str = ""
    greatest: str = ""
    """As a plain number, or in ISO 8601."""
    unit: str = ""
    """What stands beside each number, such as $, % or kg."""
    is_whole: bool = False
    doubt: str = ""
    """Why it is not calculated with: its `units`, its dates' `order`, its decimal `mark`, `formulas` or a `total`."""
    role: Role = ""
    """What derived.py found it to be."""
    sources: tuple[int, ...] = ()
    """If it is not in the file: the columns that it was worked out from."""
    currency: int | None = None
    """The column that gives each row's currency, where they differ."""
    is_float: bool = False
    """Its numbers are too small or too large for fixed decimals."""
    is_prose: bool = False
    short_name: str = ""
    """Without the groups that a header of several rows puts it in."""

    @property
    def is_listed(self) -> bool:
        return len(self.values) == self.distinct

    @property
    def is_flow(self) -> bool:
        """It has a value only in the rows of money out, or only in those of money in."""
        return self.role in ("spending", "income")


@dataclass(frozen=True, eq=False)
class Schema:
    name: str
    """Its file's."""
    place: str
    title: str
    rows: int
    columns: tuple[Column, ...]
    key: str = ""
    """Its document's version, and its number there."""
    is_newest_first: bool = False
    """The order in which its balance runs."""
    left_out: int = 0
    """How many rows are totals, headings or notes."""
    left_out_rows: Sequence[Sequence[str]] = ()
    """The first of them."""

    @property
    def names(self) -> list[str]:
        """Its columns' names, all different."""
        return numbered([column.name for column in self.columns])


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that came before."""
    seen = Counter[str]()
    unique: list[str] = []
    for name in names:
        own = name
        while own in seen:
            seen[name] += 1
            own = f"{name} ({seen[name]})"
        seen[own] += 1
        unique.append(own)
    return unique


def quoted(name: str) -> str:
    """As SQL writes a name."""
    return '"' + name.replace('"', '""') + '"'
