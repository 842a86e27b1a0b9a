"""What is known of a table without looking at its rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["text", "number", "date"]
Role = Literal["", "balance", "spending", "income", "worth", "joined"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    distinct: int
    filled: int
    values: tuple[str, ...] = ()
    """Each different cell as it stands, unless there are too many, or they are amounts or dates."""
    least: str = ""
    greatest: str = ""
    """As a plain number, or in ISO 8601."""
    unit: str = ""
    """What stands beside each number, such as $, % or kg."""
    is_whole: bool = False
    doubt: str = ""
    """Why it could not be typed: `units` that differ, or dates whose `order` of day and month nothing shows."""
    role: Role = ""
    """What derived.py found it to be."""
    sources: tuple[int, ...] = ()
    """If it is not in the file: the columns that it was worked out from."""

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
