"""Finds the rows that only add up others. The figures decide, and a word such as "Total" lowers the proof they need."""

import re
from collections.abc import Iterator, Sequence
from statistics import median_high

from knowledge.reading.office.number_formats import UNCALCULATED
from knowledge.reading.tables import MergedAcross, Row
from knowledge.tables.cells import Cells

SUM = r"(?:grand |sub-? ?)?totals?|sum|合\s*计|总\s*计|小\s*计|总和|汇总"
SUM_WORD = re.compile(rf"(?<![a-z])(?:{SUM})(?![a-z])", re.IGNORECASE)
BARE_SUM = re.compile(rf"(?:{SUM})\W*(?:[(（].*)?", re.IGNORECASE)
BARE_MEAN = re.compile(r"(?:average|avg|mean|平均[值分数]?)\W*(?:[(（].*)?", re.IGNORECASE)
MOST_NESTED, SAMPLE_ROWS = 12, 200
LEAST_DIGITS, LEAST_SIZE = 3, 10
"""A shorter or smaller figure too easily equals a sum by chance."""
CENT, NEARLY = 0.011, 0.1


class TotalFinder:
    def __init__(self, rows: Sequence[Row], columns: Sequence[Cells]) -> None:
        self._rows = rows
        self._numbers = [own.values for own in columns if own.column.kind == "number"]
        self._labels = [own.texts for own in columns if own.column.kind != "number"]
        self._dates = [own.values for own in columns if own.column.kind == "date"]
        self._usual = median_high(len(self._label(at)) for at in range(min(len(rows), SAMPLE_ROWS)))
        self._named = {at: n for n, texts in enumerate(self._labels) for at in _naming_a_total(texts)}
        """The rows with a word such as "Total", and the column in which it stands."""
        self.found = {at for at, row in enumerate(rows) if _is_heading(row, len(columns))}
        """The totals, and the notes and headings that have a row of their own."""
        self.is_open = False
        """The last row is called a total and is nearly one, so it may be either."""
        self._scan(range(len(rows)), is_upward=False)
        if self._named.keys() - self.found:  # A total may stand above its rows.
            self._scan(range(len(rows))[::-1], is_upward=True)
        # In a column of such as "Total housing", or at the end under a total, "Net total" is a total too.
        peers = {n for at, n in self._named.items() if at in self.found and not BARE_SUM.fullmatch(self._name(at))}
        for at, n in self._named.items():
            is_alone = len(self._label(at)) == 1 and SUM_WORD.search(self._name(at)) and not self._is_dated(at)
            if is_alone and (n in peers or (at == len(rows) - 1 and at - 1 in self.found)):
                self.found.add(at)
        self.is_open &= len(rows) - 1 not in self.found

    def _scan(self, order: range, is_upward: bool) -> None:
        """Compares rows with the sums since the table's start, and since each of the last few totals or headings."""
        sums, counts = [0.0] * len(self._numbers), [0] * len(self._numbers)
        starts = [(list(sums), list(counts))]
        for at in order:
            figures = {n: float(cell) for n, values in enumerate(self._numbers) if (cell := values[at])}
            has_gap = not is_upward and len(self._label(at)) < self._usual
            if at not in self.found and (at in self._named or has_gap or (at == order[-1] and not is_upward)):
                runs = [
                    [(own, sums[n] - before[n], counts[n] - counted[n]) for n, own in figures.items()]
                    for before, counted in starts[:1] + starts[1:][-MOST_NESTED:]
                ]
                if any(self._adds_up(at, run, has_gap) for run in runs) or self._is_plainly_named(at):
                    self.found.add(at)
                elif at == len(self._rows) - 1 and SUM_WORD.search(self._name(at)) and not self._is_dated(at):
                    self.is_open |= any(abs(own - total) < NEARLY * abs(total) for own, total, _ in runs[0])
            if at in self.found:
                starts.append((list(sums), list(counts)))
                continue
            for n, own in figures.items():
                sums[n] += own
                counts[n] += 1

    def _adds_up(self, at: int, run: Sequence[tuple[float, float, int]], has_gap: bool) -> bool:
        """`run` has each figure of the row, with the sum and the count of those before it in its column."""
        if any(map(BARE_MEAN.fullmatch, self._label(at)[:1])):
            return any(count > 1 and round(total / count, _places(own)) == own for own, total, count in run)
        equal = [(own, count) for own, total, count in run if own and abs(own - total) <= min(CENT, abs(own) / 500)]
        if not equal or (len(equal) < len(run) and (self._is_dated(at) or at not in self._named) and self._label(at)):
            return False
        size, rows = max((abs(own), count) for own, count in equal)
        if at in self._named or not self._label(at):
            return rows > 1 or (len(self._named) > 2 and len(self._label(at)) == 1)
        is_telling = len(equal) > 1 or len(f"{size:.15g}".replace(".", "").strip("0")) >= LEAST_DIGITS
        return not self._is_dated(at) and (rows > 1 and size >= LEAST_SIZE if has_gap else rows > 2 and is_telling)

    def _is_plainly_named(self, at: int) -> bool:
        """A bare "Subtotal", or "North Total" under North, needs no proof. A dated payment to Total is none."""
        if self._is_dated(at) or not SUM_WORD.search(name := self._name(at)):
            return False
        is_of_group = SUM_WORD.sub("", name).strip(" :：-") in self._rows[at - 1]
        return bool(BARE_SUM.fullmatch(name)) or is_of_group or UNCALCULATED in self._rows[at]

    def _name(self, at: int) -> str:
        return (self._labels[self._named[at]][at] or "") if at in self._named else ""

    def _label(self, at: int) -> list[str]:
        return [cell for texts in self._labels if (cell := texts[at])]

    def _is_dated(self, at: int) -> bool:
        return any(values[at] for values in self._dates)


def _naming_a_total(texts: Sequence[str | None]) -> Iterator[int]:
    named = {cell for cell in set(texts) if cell and (SUM_WORD.search(cell) or BARE_MEAN.fullmatch(cell))}
    return (at for at, cell in enumerate(texts if named else ()) if cell in named)


def _is_heading(row: Row, width: int) -> bool:
    is_alone = row.count("") >= len(row) - 1 or isinstance(row[-1], MergedAcross)
    return width > 2 and is_alone and len(set(row) - {""}) == 1


def _places(number: float) -> int:
    return min(len(f"{number:.15g}".partition(".")[2]), 6)
