"""Turns the mentions that narrow a question into filters, and notes which mentions that used up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from agent.tools.table.lexicon import Lexicon
from agent.tools.table.mentions import COMPARING, Mention
from agent.tools.table.periods import TablePeriod
from knowledge.tables import Filter

ALIKE = 0.02
"""Two columns whose scores differ by less fit alike."""
FAINT, NAMED, WHOLE = 0.3, 0.7, 0.99
"""How well a word names a column: hardly; as meant, and no mere hint of a verb's; by its whole header."""
TRAILING = {"or_more": ">=", "or_less": "<="}
UNITS = ("%", "k")


class Doubt(Exception):
    """Something to ask or tell the user: a key of phrases.toml, and the names that fill it."""

    def __init__(self, key: str, *names: str) -> None:
        super().__init__(key)
        self.key, self.names = key, names


def weight(score: float) -> float:
    """A whole header outweighs any hints."""
    return 3 if score >= WHOLE else score


class Conditions:
    def __init__(self, mentions: Sequence[Mention], lexicon: Lexicon) -> None:
        self.mentions, self.lexicon = mentions, lexicon
        self.used: set[int] = set()
        self.filters: list[Filter] = []

    def read(self) -> None:
        for at, mention in enumerate(self.mentions):
            if mention.number is not None and at not in self.used:
                self._number(at)
        for at, mention in enumerate(self.mentions):
            if mention.cells and at not in self.used:
                self._cell(at)
        self._periods([at for at, mention in enumerate(self.mentions) if mention.period])

    def beside(self, at: int, step: int, reach: int = 2) -> Iterator[int]:
        """The nearest mentions on one side, past filler."""
        places = range(at + step, len(self.mentions) if step > 0 else -1, step)
        telling = (n for n in places if not self.mentions[n].is_filler or self.mentions[n].columns)
        return (n for n, _ in zip(telling, range(reach), strict=False))

    def best(self, scores: dict[int, float] | Counter[int]) -> int | None:
        ranked = sorted(scores, key=lambda column: -scores[column])
        if len(ranked) > 1 and scores[ranked[0]] - scores[ranked[1]] < ALIKE:
            tied = (column for column in ranked if scores[ranked[0]] - scores[column] < ALIKE)
            raise Doubt("which_column", *(self.lexicon.columns[column].name for column in tied))
        return ranked[0] if ranked else None

    def named(self, places: Iterator[int] | Sequence[int], among: Sequence[int] | set[int]) -> int | None:
        """The column that the first of these mentions to name one names, with its neighbours: "base salary"."""
        for at in places:
            if at not in self.used and not self.mentions[at].cells and self.mentions[at].columns.keys() & among:
                run, scores = self.run_around(at, among), dict.fromkeys(among, 0.0)
                for column in among:
                    scores[column] = sum(weight(self.mentions[n].columns.get(column, 0)) for n in run)
                self.used.update(n for n in run if not self.mentions[n].cue)
                return self.best(scores)
        return None

    def run_around(self, at: int, among: Sequence[int] | set[int]) -> list[int]:
        run = [at]
        for step in (-1, 1):
            for n in range(at + step, len(self.mentions) if step > 0 else -1, step):
                if n in self.used or self.mentions[n].cells or not self.mentions[n].columns.keys() & among:
                    break
                run.append(n)
        return run

    def is_negated(self, at: int) -> bool:
        for before in self.beside(at, -1, 3):
            mention = self.mentions[before]
            if mention.cue == "not" and before not in self.used and mention.clause == self.mentions[at].clause:
                self.used.add(before)
                return True
            if mention.cue or mention.cells or mention.is_unknown:
                break
        return False

    def _number(self, at: int) -> None:
        mentions, lexicon, mention = self.mentions, self.lexicon, self.mentions[at]
        before = next((n for n in self.beside(at, -1) if mentions[n].cue or not mentions[n].columns), None)
        after = list(self.beside(at, 1, 3))
        cue, values, own = "" if before is None else mentions[before].cue, [f"{mention.number:f}"], {at}
        upper = next((n for n in range(at + 1, len(mentions))[:4] if mentions[n].number is not None), None)
        joint = "".join(mentions[n].text for n in range(at + 1, upper or at)).strip("$£€块元")
        if upper and (cue == "between" or joint in ("to", "到", "至")):
            values.append(f"{mentions[upper].number:f}")
            own, cue, after = own | set(range(at, upper + 1)), "between", list(self.beside(upper, 1, 3))
        elif cue not in COMPARING[:4]:
            last = next((n for n in after if mentions[n].cue in TRAILING), None)
            cue, own = ("=", own) if last is None else (TRAILING[mentions[last].cue], own | {last})
        if before is not None and mentions[before].cue == cue:
            own.add(before)
        own |= {n for n in after[:1] if mentions[n].text in UNITS}
        if cue == "=" and (self.is_limit(at) or self._is_key(at)):
            return
        unit = [n for n in range(at + 1, len(mentions)) if n not in own][:1]
        nearby = [n for n in (*unit, *self.beside(min(own), -1, 3), *after[:2]) if n not in self.used]
        nearby = [n for n in nearby if mentions[n].names(lexicon.measures) > FAINT]
        # A header comes before a unit: in 数学不到60分, the 分 fits every subject.
        column = self.named(sorted(nearby, key=lambda n: mentions[n].names(lexicon.measures) < WHOLE), lexicon.measures)
        if column is None and cue != "=":
            column = self._holding(mention.number or Decimal())
        if column is not None:
            self.used |= own
            self.filters.append(self._filter(column, cue, values, min(own)))

    def _holding(self, number: Decimal) -> int | None:
        """For a bound that names no column: the usual one, unless the number lies only in another's range."""
        columns, money = self.lexicon.columns, self.lexicon.roles["money"]
        fitting = [
            at for at in self.lexicon.measures if Decimal(columns[at].least) <= number <= Decimal(columns[at].greatest)
        ]
        is_usual = not fitting or money.keys() & fitting
        return self.usual_measure() if is_usual else self.best(dict.fromkeys(fitting, 1.0))

    def usual_measure(self) -> int | None:
        """What "how much" is about where nothing says: the money, or the only number."""
        measures = [column for column in self.lexicon.measures if column not in self.lexicon.flags]
        money = self.lexicon.roles["money"] or self.lexicon.roles["pay"]
        return self.best(money or dict.fromkeys(measures, 1.0))

    def is_limit(self, at: int) -> bool:
        """The 3 of "top 3" and of "the 3 biggest"."""
        ranks = ("most", "least", "max", "min", "latest", "earliest")
        before, after = self.mentions[max(at - 1, 0)], [self.mentions[n] for n in self.beside(at, 1, 1)]
        is_ranked = before.text.lower() in ("top", "bottom", "first", "last", "前") or before.cue == "which"
        follows_rank = any(
            self.mentions[n].cue in ranks and not self.mentions[n].text.isascii() for n in self.beside(at, -1, 1)
        )
        return is_ranked or follows_rank or (before.text.lower() == "the" and any(each.cue in ranks for each in after))

    def _is_key(self, at: int) -> bool:
        """The 17 of "order 17": an id that is named beside it, or that no other column holds."""
        mention, lexicon = self.mentions[at], self.lexicon
        keys = {c for c in lexicon.identifiers if lexicon.columns[c].kind == "number"} | mention.cells.keys()
        beside = list(self.beside(at, -1))
        if any(self.mentions[n].names(lexicon.measures) > max(FAINT, self.mentions[n].names(keys)) for n in beside[:1]):
            return False
        holding = [c for c in keys if c in mention.cells or not lexicon.columns[c].values]
        column = self.named(beside, holding) if holding else None
        column = self.named(beside, keys) if column is None else column
        if column is None and (len(mention.text) > 2 or any(self.mentions[n].is_own for n in beside)):
            column = self.best(dict.fromkeys(holding, 1.0))
        if column is None:
            return False
        self.used.add(at)
        self._add(Filter(column=column, test="is", values=tuple(mention.cells.get(column) or [mention.text])))
        return True

    def _cell(self, at: int) -> None:
        mention, lexicon = self.mentions[at], self.lexicon
        run, cells = [at], {column: list(values) for column, values in mention.cells.items()}
        for n in range(at + 1, len(self.mentions)):  # "yellow jersey" is parts of one name, though not in its order
            other = self.mentions[n]
            both = {c: [v for v in cells[c] if v in other.cells[c]] for c in cells.keys() & other.cells.keys()}
            if not (mention.is_fragment and other.is_fragment and any(both.values())):
                break
            run, cells = [*run, n], {column: values for column, values in both.items() if values}
        near = [*self.beside(run[-1], 1, 1), *self.beside(at, -1, 1)]
        column = self.named([n for n in near if not self._is_asked_for(n)], set(cells))
        if column is None:
            same = [each.column for each in self.filters if each.column in cells]
            # Of a category and the names in it, the category is meant.
            column = same[0] if same else self.best({c: -lexicon.columns[c].distinct for c in cells})
        assert column is not None
        is_verb = mention.is_neutral and at and self.mentions[at - 1].word in ("we", "i", "ever")
        if is_verb and lexicon.names.get(("status",), {}).get(column):
            return  # "the invoices we sent" may be all of them, or those whose status is Sent
        self.used.update(run)
        part = " ".join(self.mentions[n].text for n in run).casefold()
        holding = (
            {value for value in lexicon.columns[column].values if part in value.casefold()}
            if mention.is_fragment
            else ()
        )
        is_plain_part = len(cells[column]) > 1 and set(cells[column]) == holding
        test, values = ("contains", [part]) if is_plain_part else ("is", cells[column])
        self._add(self._filter(column, test, values, at))

    def _is_asked_for(self, at: int) -> bool:
        return any(self.mentions[n].cue in ("which", "how_many") for n in self.beside(at, -1, 1))

    def _filter(self, column: int, test: str, values: Sequence[str], at: int) -> Filter:
        return Filter.model_validate({"column": column, "test": test, "values": values, "negated": self.is_negated(at)})

    def _add(self, new: Filter) -> None:
        """Two values of one column mean either."""
        for number, old in enumerate(self.filters):
            if (old.column, old.test, new.test) == (new.column, "is", "is") and (old.negated or not new.negated):
                self.filters[number] = old.model_copy(update={"values": old.values + new.values})
                return
        self.filters.append(new)

    def _periods(self, places: list[int]) -> None:
        said = [period for at in places if (period := self.mentions[at].period)]
        years, yearless = [each for each in said if each.is_year], [each for each in said if not each.has_year]
        if len(said) == 2 and years and yearless:
            said = [yearless[0].in_year(years[0].first.year)]
        if len(said) != 1:
            return
        if not self.lexicon.dates:
            self._in_years(places, said[0])
            return
        column = self.named(list(self.beside(places[0], -1, 3)), self.lexicon.dates)
        column = self.lexicon.dates[0] if column is None else column
        if self.lexicon.columns[column].doubt:
            raise Doubt("order", self.lexicon.columns[column].name)
        period = self._with_year(said[0], column)
        self.used.update(places)
        ends = tuple(day.isoformat() for day in (period.first, period.last) if day not in (date.min, date.max))
        test = "<=" if period.first == date.min else ">=" if period.last == date.max else "between"
        self.filters.append(self._filter(column, test, ends, places[0]))

    def _with_year(self, period: TablePeriod, column: int) -> TablePeriod:
        """A month with no year is the table's only one of that name."""
        if period.has_year:
            return period
        first, last = (
            date.fromisoformat(end)
            for end in (self.lexicon.columns[column].least, self.lexicon.columns[column].greatest)
        )
        options = [period.in_year(year) for year in range(first.year, last.year + 1)]
        fitting = [each for each in options if each.first <= last and each.last >= first] or options[-1:]
        if len(fitting) > 1:
            raise Doubt("which_year", *(str(year) for year in (first.year, last.year)))
        return fitting[0]

    def _in_years(self, places: list[int], period: TablePeriod) -> None:
        """For a table whose years are numbers."""
        years = [
            c
            for c, head in enumerate(self.lexicon.heads)
            if {"year", "年"} & set(head) and c in self.lexicon.identifiers
        ]
        if years and (period.first.month, period.first.day, period.last.month, period.last.day) == (1, 1, 12, 31):
            self.used.update(places)
            self.filters.append(
                Filter(column=years[0], test="between", values=(str(period.first.year), str(period.last.year)))
            )
