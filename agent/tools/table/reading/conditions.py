"""Turns the mentions that narrow a question into filters, and notes which mentions that used up."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal

from agent.language.dates import Period
from agent.tools.table.reading.choices import DOUBTFUL, Choices
from agent.tools.table.reading.lexicon import FAINT, HINT, PART, WHOLE, Lexicon
from agent.tools.table.reading.mentions import COMPARING, TableMention
from knowledge.tables import Filter

TRAILING = {"or_more": ">=", "or_less": "<="}
RANKS = {"most": "most", "max": "most", "latest": "most", "least": "least", "min": "least", "earliest": "least"}
MOST_YEARS = 3


class Unanswerable(Exception):
    """The question is read, and the table cannot answer it: a key of phrases.toml, and the column's name."""

    def __init__(self, key: str, name: str = "") -> None:
        super().__init__(key)
        self.key, self.name = key, name


def weight(score: float) -> float:
    """A whole header outweighs any hints."""
    return 3 if score == WHOLE else score


class ConditionReader:
    def __init__(self, mentions: Sequence[TableMention], lexicon: Lexicon, choices: Choices) -> None:
        self.mentions, self.lexicon, self.choices = mentions, lexicon, choices
        self.used: set[int] = set()
        self.filters: list[Filter] = []
        self.year_column: int | None = None
        """The one that was asked for, in a table with a column for each year."""

    def read_conditions(self, earlier: Period | None) -> None:
        """`earlier` is the period that the conversation is about, if this question goes on with it."""
        self._period(earlier)
        for at, mention in enumerate(self.mentions):
            if mention.number is not None and at not in self.used:
                self._number(at)
        for at, mention in enumerate(self.mentions):
            if mention.cells and at not in self.used:
                self._cell(at)

    def beside(self, at: int, step: int, reach: int = 2) -> Iterator[int]:
        """The nearest mentions on one side, past filler."""
        places = range(at + step, len(self.mentions) if step > 0 else -1, step)
        telling = (n for n in places if not self.mentions[n].is_filler or self.mentions[n].columns)
        return (n for n, _ in zip(telling, range(reach), strict=False))

    def one_of(self, columns: Iterable[int]) -> int | None:
        options = dict.fromkeys(sorted(columns), 1.0)
        return self.choices.choose(options) if options else None

    def best(self, scores: Mapping[int, float]) -> int | None:
        """Columns that are named equally well are a choice, and one that is hardly named is an assumption."""
        top = max(scores.values(), default=0)
        if 0 < top <= FAINT:
            self.choices.assume(DOUBTFUL)
        return self.one_of(column for column, score in scores.items() if score == top)

    def named(self, places: Iterable[int], among: Collection[int]) -> int | None:
        """The column that the first of these mentions to name one names, with its neighbours: "base salary"."""
        for at in places:
            if at not in self.used and not self.mentions[at].cells and self.mentions[at].names(among):
                run = self.run_around(at, among)
                column = self.best({c: sum(weight(self.mentions[n].columns.get(c, 0)) for n in run) for c in among})
                self.used.update(n for n in run if not self.mentions[n].cue and column in self.mentions[n].columns)
                return column
        return None

    def run_around(self, at: int, among: Collection[int]) -> list[int]:
        run = [at]
        for step in (-1, 1):
            for n in range(at + step, len(self.mentions) if step > 0 else -1, step):
                if n in self.used or self.mentions[n].cells or not self.mentions[n].names(among):
                    break
                run.append(n)
        return run

    def directed(self, column: int | None) -> int | None:
        """A ledger's amount is its spending or its income. Where no word says which, it may also be the net."""
        lexicon = self.lexicon
        flows = {at for at in lexicon.flows if column in lexicon.columns[at].sources}
        if column is None or not (flows and lexicon.is_ledger):
            return column
        said = {at: max(mention.columns.get(at, 0) for mention in self.mentions) for at in flows}
        if max(said.values()) >= PART:
            return self.best(said)
        return self.choices.choose({**dict.fromkeys(sorted(flows), 1.0), column: 0.9})

    def date_column(self, places: Iterable[int] = ()) -> int | None:
        column = self.named(places, self.lexicon.dates)
        column = self.one_of(self.lexicon.own_dates) if column is None else column
        if column is not None and self.lexicon.columns[column].doubt:
            raise Unanswerable("order", self.lexicon.columns[column].name)
        return column

    def is_negated(self, at: int) -> bool:
        for before in self.beside(at, -1, 3):
            mention = self.mentions[before]
            if mention.cue == "not" and before not in self.used and mention.clause == self.mentions[at].clause:
                self.used.add(before)
                return True
            if mention.cue or mention.cells or mention.is_unknown:
                break
        return False

    def is_limit(self, at: int) -> bool:
        """The 3 of "top 3" and of "the 3 biggest"."""
        before, after = self.mentions[max(at - 1, 0)], [self.mentions[n] for n in self.beside(at, 1, 1)]
        is_ranked = before.word in ("top", "bottom", "first", "last", "前") or before.cue == "which"
        follows_rank = any(
            self.mentions[n].cue in RANKS and not self.mentions[n].text.isascii() for n in self.beside(at, -1, 1)
        )
        return is_ranked or follows_rank or ((before.is_filler or not at) and any(each.cue in RANKS for each in after))

    def _number(self, at: int) -> None:
        mentions, measures, mention = self.mentions, self.lexicon.measures, self.mentions[at]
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
        percent = {n for n in after[:1] if mentions[n].text == "%"}
        if cue == "=" and (self.is_limit(at) or self._is_key(at)):
            return
        unit = [n for n in range(at + 1, len(mentions)) if n not in own | percent][:1]
        # A bare number is a condition only right beside a column's name, so that "10% of that total" is none.
        nearby = (
            [*unit, *self.beside(min(own), -1, 1)] if cue == "=" else [*unit, *self.beside(min(own), -1, 3), *after]
        )
        nearby = [n for n in nearby if mentions[n].names(measures) >= (PART if cue == "=" else HINT)]
        # A header comes before a unit: in 数学不到60分, the 分 fits every subject.
        column = self.named(sorted(nearby, key=lambda n: -mentions[n].names(measures)), measures)
        if column is None and cue != "=":
            column = self.one_of(self._holding(mention.number or Decimal()) or self.lexicon.amounts)
        if (column := self.directed(column)) is not None and (not percent or self.lexicon.is_level(column)):
            self.used |= own | percent
            scale = self._scale(column, Decimal(values[-1]), bool(percent))
            self.filters.append(self._filter(column, cue, [f"{Decimal(v).scaleb(scale):f}" for v in values], min(own)))

    def _scale(self, at: int, bound: Decimal, is_percent: bool) -> int:
        """The power of ten between a bound and its column: 0.7 may be 70%, and 70% is 0.7 among fractions."""
        column = self.lexicon.columns[at]
        if column.unit == "%" and not is_percent and 0 < bound <= 1:
            return self.choices.choose({2: 1, 0: 1}) if Decimal(column.least or 0) <= 1 else 2
        return -2 if is_percent and column.unit != "%" and Decimal(column.greatest or 0) <= 1 else 0

    def _holding(self, number: Decimal) -> set[int]:
        """For a bound that names no column: those that it divides."""
        columns = {at: self.lexicon.columns[at] for at in self.lexicon.measures - self.lexicon.roles["balance"]}
        return {
            at for at, own in columns.items() if own.least and Decimal(own.least) <= number <= Decimal(own.greatest)
        }

    def _is_key(self, at: int) -> bool:
        """The 17 of "order 17": an id that is named beside it, or a long one that a column holds."""
        mention, lexicon = self.mentions[at], self.lexicon
        keys = {c for c in lexicon.identifiers if lexicon.columns[c].kind == "number"} | mention.cells.keys()
        beside = list(self.beside(at, -1))
        if any(self.mentions[n].names(lexicon.measures) > max(FAINT, self.mentions[n].names(keys)) for n in beside[:1]):
            return False
        column = self.named(beside, mention.cells)
        column = self.named(beside, keys) if column is None else column
        if column is None and (len(mention.text) > 2 or any(self.mentions[n].is_own for n in beside)):
            column = self.one_of(mention.cells)
        if column is None:
            return False
        self.used.add(at)
        self._add(self._filter(column, "is", mention.cells.get(column) or [mention.text], at))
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
        following = self.mentions[run[-1] + 1 : run[-1] + 2]
        is_modifier = mention.text.islower() and any(each.names(lexicon.measures) == WHOLE for each in following)
        if mention.is_fragment and is_modifier and self.choices.whether(0.5):  # "card fees" may be all the fees
            self.used.update(run)
            return
        near = [*self.beside(run[-1], 1, 1), *self.beside(at, -1, 1)]
        column = self.named([n for n in near if not self._is_asked_for(n)], set(cells))
        if column is None:
            column = self.one_of({each.column for each in self.filters} & cells.keys() or cells)
        assert column is not None
        is_verb = at and self.mentions[at - 1].word in ("we", "i", "ever")  # "the invoices we sent" may be all
        if is_verb or (mention.is_fragment and len(cells[column]) > 1 and column in lexicon.roles["person"]):
            self.choices.assume()
        self.used.update(run)
        part = " ".join(self.mentions[n].text for n in run).casefold()
        test, values = "is", cells[column]
        if mention.is_cut and column in lexicon.unlisted:
            self.choices.assume()  # The letters may also stand inside other words.
            test, values = "contains", [part]
        elif mention.is_fragment and len(values) > 1 and column not in lexicon.unlisted:
            for shorter in (part, part.removesuffix("s")):
                if set(values) == {value for value in lexicon.columns[column].values if shorter in value.casefold()}:
                    test, values = "contains", [shorter]
        self._add(self._filter(column, test, values, at))

    def _is_asked_for(self, at: int) -> bool:
        return any(self.mentions[n].cue in ("which", "how_many") for n in self.beside(at, -1, 1))

    def _filter(self, column: int, test: str, values: Sequence[str], at: int) -> Filter:
        return Filter.model_validate({"column": column, "test": test, "values": values, "negated": self.is_negated(at)})

    def _add(self, new: Filter) -> None:
        """Two values of one column mean either."""
        for number, old in enumerate(self.filters):
            if (old.column, old.test, new.test) == (new.column, "is", "is") and (old.negated or not new.negated):
                self.filters[number] = old.model_copy(update={"values": tuple(dict.fromkeys(old.values + new.values))})
                return
            if old.column == new.column and not (old.negated or new.negated):
                self.choices.assume(DOUBTFUL)  # "hotels and taxis" are either, which filters cannot say
        self.filters.append(new)

    def _period(self, earlier: Period | None) -> None:
        lexicon, places = self.lexicon, [at for at, mention in enumerate(self.mentions) if mention.period]
        said = [period for at in places if (period := self.mentions[at].period)]
        years, yearless = [each for each in said if each.is_year], [each for each in said if not each.has_year]
        if len(said) == 2 and years and yearless:
            said = [yearless[0].in_year(years[0].first.year)]
        if len(said) != 1:
            return
        [period] = said
        if earlier and not period.has_year:
            period = period.in_year(earlier.first.year)
        elif earlier and period.is_year and earlier.first.year == earlier.last.year != period.first.year:
            period = self.choices.choose({period: 1, earlier.in_year(period.first.year): 2})
        numbered = [at for at in lexicon.identifiers if {"year", "年"} & set(lexicon.heads[at])]
        if period.is_year and period.first.year in lexicon.years:
            self.year_column = lexicon.years[period.first.year]
        elif (column := self.date_column(list(self.beside(places[0], -1, 3)))) is not None:
            period = self._with_year(period, column)
            ends = tuple(day.isoformat() for day in (period.first, period.last) if day not in (date.min, date.max))
            test = "<=" if period.first == date.min else ">=" if period.last == date.max else "between"
            self.filters.append(self._filter(column, test, ends, places[0]))
        elif numbered and f"{period.first:%m%d}{period.last:%m%d}" == "01011231":
            ends = (str(period.first.year), str(period.last.year))
            self.filters.append(self._filter(numbered[0], "between", ends, places[0]))
        else:
            return
        self.used.update(places)

    def _with_year(self, period: Period, column: int) -> Period:
        """A month with no year is any of that name in the table, the latest most likely."""
        if period.has_year:
            return period
        own = self.lexicon.columns[column]
        first, last = date.fromisoformat(own.least), date.fromisoformat(own.greatest)
        options = [period.in_year(year) for year in range(first.year, last.year + 1)]
        fitting = [each for each in options if each.first <= last and each.last >= first] or options[-1:]
        return self.choices.choose({each: 2.0**age for age, each in enumerate(fitting[-MOST_YEARS:])})
