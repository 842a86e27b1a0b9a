"""The words by which a question can point into one table: at its columns, its cells, or the table itself."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import PurePath

from agent.tools.table.words import Phrase, holds, name_phrase, phrase, vocabulary
from knowledge.tables import Schema

LONGEST_VALUE = 14
BRACKETED = re.compile(r"[(（\[].*")
YEAR = re.compile(r"(?:FY ?)?((?:19|20)\d\d)年?")
WHOLE, SYNONYM, NOUN, PART, HINT, FAINT = 1.0, 0.9, 0.8, 0.7, 0.5, 0.25
"""How a phrase names a column: as its header, or another word for that; as the header's last words, or others of
them; as a word for such things, like "spend" for an amount; or only perhaps, which makes the reading an offer."""
LEDGER_SHARE = 0.25
"""With fewer rows of money out, negative amounts may as well be refunds."""


class Lexicon:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.columns, words = schema, schema.columns, vocabulary()
        everything = range(len(self.columns))
        self.heads = [name_phrase(BRACKETED.sub("", column.name) or column.name) for column in self.columns]
        self.names: dict[Phrase, dict[int, float]] = defaultdict(dict)
        """How well a phrase names each column."""
        self.superlatives: dict[Phrase, tuple[str, dict[int, float]]] = {}
        self.roles: dict[str, set[int]] = defaultdict(set)
        self.identifiers = set(filter(self._is_identifier, everything))
        self.flags = {at: yes for at in everything if (yes := self._yes_cells(at))}
        numbers = {at for at, column in enumerate(self.columns) if column.kind == "number" or column.doubt == "units"}
        self.measures = numbers - self.identifiers - self.flags.keys()
        self.dates = [at for at, column in enumerate(self.columns) if column.kind == "date" or column.doubt == "order"]
        self.texts = set(everything) - {*self.measures, *self.dates, *self.flags}
        self.years = {int(year[1]): at for at in self.measures if (year := YEAR.fullmatch(self.columns[at].name))}
        """The column for each year, in a table that has such."""
        self._title = name_phrase(
            f"{PurePath(schema.name).stem} | {schema.place.removeprefix('sheet ')} | {schema.title}"
        )
        self.own = {
            other
            for part in _parts(self._title)
            if part not in words.filler
            for other in (part, *words.same.get(part, ()))
        }
        """The phrases that name the table, or what each of its rows is."""
        for at in everything:
            self.roles[self.columns[at].role].add(at)
            self._name(at)
        self._by_subject()
        self.amounts = self._amounts()
        """The columns that hold what a row comes to, in money."""
        self._name_money()
        self.cells: dict[Phrase, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.fragments: dict[Phrase, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for at in set(everything) - self.flags.keys() - self.measures:
            for value in self.columns[at].values:
                self._index(at, value)

    def is_unique(self, column: int) -> bool:
        return self.columns[column].distinct > 0.9 * self.columns[column].filled

    def has_gaps(self, column: int) -> bool:
        return self.columns[column].filled < self.schema.rows or self.columns[column].least == "0"

    def is_level(self, column: int) -> bool:
        """A price, an age or a score, which it makes little sense to add up unasked."""
        if self.columns[column].role == "worth":
            return False
        is_rated = column in self.roles["level"] | self.roles["pay"] | self.roles["balance"]
        return is_rated or self._is(column, "level") or self.columns[column].unit == "%"

    @property
    def label(self) -> int | None:
        """The column that says what a row is: a name if it has one, or else its id."""
        texts = [at for at in sorted(self.texts - self.identifiers) if not self.columns[at].sources]
        named = [
            at
            for at in texts
            if self.columns[at].distinct > self.schema.rows * (0.5 if at in self.roles["label"] else 0.8)
        ]
        keys = sorted(self.identifiers, key=lambda at: not self.is_unique(at))
        return next(iter(named or keys or sorted(self.roles["label"])), None)

    @property
    def own_dates(self) -> list[int]:
        """The date of the row itself, as OrderDate is beside OrderID; or else all the dates."""
        nouns = {word for at in self.identifiers for word in self.heads[at]} | {*self._title, "date", "日", "期"}
        return [at for at in self.dates if nouns.issuperset(self.heads[at])] or self.dates

    @property
    def flows(self) -> set[int]:
        return self.roles["spending"] | self.roles["income"]

    @property
    def levels(self) -> set[int]:
        """The columns of prices, rents and salaries."""
        return set(filter(self.is_level, self.roles["money"])) | self.roles["price"] | self.roles["pay"]

    @property
    def is_catalogue(self) -> bool:
        """Each row is another thing with a price, and no sale of one."""
        is_unique = any(self.is_unique(at) for at in self.roles["label"])
        return bool(self.roles["price"]) and (is_unique or not self.dates) and not self._has_customers

    @property
    def _has_customers(self) -> bool:
        return any(score >= PART for score in self.names.get(phrase("customer"), {}).values())

    @property
    def is_ledger(self) -> bool:
        """It plainly has money going both ways."""
        spending = (self.columns[at] for at in self.roles["spending"])
        return any(not own.sources or own.filled >= LEDGER_SHARE * self.schema.rows for own in spending)

    def _is_identifier(self, at: int) -> bool:
        column, head = self.columns[at], self.heads[at]
        is_named = any(head[-len(word) :] == word for word in vocabulary().kinds["identifier"])
        is_code = column.kind == "text" and all(
            re.fullmatch(r"[A-Za-z#-]{1,6}[\d-]{2,}", v) for v in column.values[:9] or " "
        )
        return is_code or (is_named and (column.is_whole or column.kind == "text"))

    def _yes_cells(self, at: int) -> list[str]:
        cells, words = {value: phrase(value) for value in self.columns[at].values[:5]}, vocabulary()
        is_flag = all(said in words.kinds["yes"] or said in words.kinds["no"] for said in cells.values())
        is_count = self.columns[at].kind == "number" and len(cells) < 2
        return (
            [value for value, said in cells.items() if said in words.kinds["yes"]] if is_flag and not is_count else []
        )

    def _name(self, at: int) -> None:
        head, words, column = self.heads[at], vocabulary(), self.columns[at]
        for part in _parts(name_phrase(column.name)):
            if column.role == "worth":
                self._offer([part], [at], HINT)
            elif part == head:
                self._offer([part], [at], WHOLE)
                self._offer(words.same.get(part, ()), [at], SYNONYM)
            elif part not in words.filler:
                # The "order" of OrderQty and the "unit" of UnitPrice hardly name an amount.
                is_noun, is_modifier = head[-len(part) :] == part, at in self.measures and part[0].isascii()
                self._offer([part], [at], NOUN if is_noun else FAINT if is_modifier else PART)
                self._offer(words.same.get(part, ()), [at], PART if is_noun else FAINT if is_modifier else HINT)
        self._offer([name_phrase(column.name)], [at], WHOLE)

    def _by_subject(self) -> None:
        for subject in vocabulary().subjects:
            is_text = subject.role in ("person", "place", "label")
            among = self.texts if subject.role == "person" else self.texts - self.identifiers
            fitting = {at for at in (among if is_text else self.measures) if self._has(at, subject.heads)}
            fitting -= self.roles["worth"] | self.roles["balance"]
            if subject.role == "money":
                fitting |= {at for at in self.measures if set(self.columns[at].unit + self._words(at)) & set("$€£¥")}
            if subject.role == "quantity":
                fitting -= self.roles["money"]
            if subject.role == "person":  # "Product name" is no person's
                fitting |= {at for at in among if self.heads[at] in vocabulary().kinds["name"]}
            if subject.role == "label":
                fitting -= {at for at in self.roles["person"] if self.heads[at] != ("name",)}
            self.roles[subject.role] |= fitting
            self._offer(subject.says, fitting, HINT)
            self._offer(() if subject.role in ("place", "label") else subject.heads, fitting, FAINT)
            for cue, phrases in (("max", subject.greatest), ("min", subject.least)):
                usable = fitting or (self.roles["money"] if subject.role == "price" else set())
                self.superlatives |= {said: (cue, dict.fromkeys(usable, HINT)) for said in phrases if usable}

    def _amounts(self) -> set[int]:
        """An Amount or a LineTotal comes before a Fee or a TotalCost, which are parts of one."""
        if self.is_ledger:
            return {source for at in self.flows for source in self.columns[at].sources} or self.flows
        money = {at for at in self.roles["money"] - self.flows if not self.is_level(at)} | self.roles["worth"]
        endings = vocabulary().kinds["amount"]
        whole = {at for at in money if any(self.heads[at][-len(ending) :] == ending for ending in endings)}
        return whole | self.roles["worth"] or money

    def _name_money(self) -> None:
        """A word for money that comes in names no money that goes out, and the other way round."""
        kinds, roles = vocabulary().kinds, self.roles
        amounts = self.amounts
        self._offer(kinds["money"], amounts | self.flows, HINT)
        self._offer(kinds["currency"], amounts | self.flows | self.levels, HINT)
        self._offer(kinds["balance"], roles["balance"], PART)
        self.own |= {*(kinds["price_list"] if self.is_catalogue else ()), *(kinds["ledger"] if self.is_ledger else ())}
        amounts = amounts - roles["worth"] if self.is_catalogue else amounts  # Stock is neither spent nor earned.
        for side, other, role in (("outgoing", "incoming", "spending"), ("incoming", "outgoing", "income")):
            named = {at for at in roles["money"] - self.flows if self._has(at, kinds[side]) and not self.is_level(at)}
            is_opposed = any(holds(self._title, word) for word in kinds[other])
            is_opposed |= side == "outgoing" and self._has_customers
            opposed = {at for at in amounts - named if is_opposed or self._has(at, kinds[other])}
            if self.is_ledger:
                self._offer([*kinds[side], *kinds["paying"]], roles[role], PART)
            else:
                is_open = side == "outgoing" or roles["balance"]
                self._offer(kinds[side], named | (amounts - opposed) | (roles[role] if is_open else set()), HINT)
                self._offer(kinds[side], opposed, FAINT)
            self._offer(kinds["spending"], named if side == "outgoing" and not self.is_ledger else (), HINT)
        self._offer(kinds["spending"], roles["spending"], PART if self.is_ledger else HINT)
        self._offer([*kinds["spending"], *kinds["paying"]], () if self.is_ledger else amounts, HINT)

    def _words(self, at: int) -> str:
        """What a column for one year holds is said in the table's title."""
        return f"{self.schema.name} {self.schema.title}" if at in self.years.values() else self.columns[at].name

    def _has(self, at: int, heads: Iterable[Phrase]) -> bool:
        name = name_phrase(self._words(at))
        return any(holds(name, head) for head in heads)

    def _is(self, at: int, kind: str) -> bool:
        return self._has(at, vocabulary().kinds[kind])

    def _offer(self, phrases: Iterable[Phrase], columns: Collection[int], score: float) -> None:
        for said in phrases if columns else ():
            self.names[said] |= {at: max(score, self.names[said].get(at, 0)) for at in columns}

    def _index(self, at: int, value: str) -> None:
        said = phrase(value)
        for other in {said, *vocabulary().same_cells.get(said, ())} if said else ():
            self.cells[other][at].append(value)
        if at in self.identifiers and len(said) == 2 and said[1].isdecimal() and len(said[1]) > 2:
            self.cells[said[1:]][at].append(value)  # "order 1203" for SO-1203
        if self.columns[at].kind == "text" and at not in self.identifiers and len(said) <= LONGEST_VALUE:
            for part in set(_parts(said, longest=5)) - {said}:
                self.fragments[part][at].append(value)


@lru_cache(maxsize=64)
def lexicon(schema: Schema) -> Lexicon:
    return Lexicon(schema)


def _parts(whole: Phrase, longest: int = 8) -> Iterator[Phrase]:
    """Its runs of words. A Chinese character alone is no word, unless it is all that there is."""
    for start in range(len(whole)):
        for end in range(start + 1, min(len(whole), start + longest) + 1):
            if end - start > 1 or len(whole[start]) > 1 or len(whole) == 1:
                yield whole[start:end]
