"""The cells that a phrase may mean. A schema lists those of short columns, and the database is asked for the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from agent.tools.table.vocabulary import Phrase, parts, phrase, vocabulary
from knowledge.tables import Schema

Search = Callable[[Schema, int, Sequence[str]], list[list[str]]]
"""For each word, cells of a column that hold it."""


class CellIndex:
    def __init__(self, base: "CellIndex | None" = None) -> None:
        self._base = base
        self._found: dict[tuple[Phrase, bool], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.common: set[str] = set()
        """Words that stand in more cells than were fetched."""

    def add(self, column: int, cells: Iterable[str], is_code: bool) -> None:
        for cell in cells:
            said = phrase(cell)
            wholes = {said, *vocabulary().same_cells.get(said, ())}
            if is_code and len(said) == 2 and said[1].isdecimal() and len(said[1]) > 2:
                wholes.add(said[1:])  # "order 1203" for SO-1203
            for whole in wholes:
                self._found[whole, False][column].append(cell)
            for part in () if is_code else set(parts(said, longest=5)) - {said}:
                self._found[part, True][column].append(cell)

    def get(self, said: Phrase, is_fragment: bool = False) -> dict[int, list[str]]:
        """By their columns, the cells that are this phrase, or else those that it is a part of."""
        return (self._base.get(said, is_fragment) if self._base else {}) | self._found.get((said, is_fragment), {})
