"""The words by which a question can point into one table: at its columns, its cells, or the table itself."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePath
from weakref import WeakKeyDictionary

from agent.tools.table.reading.cells import CellIndex
from agent.tools.table.vocabulary import Phrase, holds, name_phrase, parts, phrase, vocabulary
from knowledge.tables import Schema

BRACKETED = re.compile(r"[(（\[].*")
CODE = re.compile(r"[A-Za-z#-]{0,6}[\d-]{2,}")
YEAR = re.compile(r"(?:FY ?)?((?:19|20)\d\d)年?")
WHOLE, SYNONYM, NOUN, PART, HINT, FAINT = 1.0, 0.9, 0.8, 0.7, 0.5, 0.25
"""How a phrase names a column: as its header, or another word for that; as the header's last words, or others of
them; as a word for such things, like "spend" for an amount; or only perhaps, which makes the reading an offer."""
NUMERIC = ("units", "mark", "formulas")
ORDINALS = (("first", "第一个"), ("second", "第二个"), ("third", "第三个"))
LEDGER_SHARE = 0.25
"""With fewer rows of money out, negative amounts may as well be refunds."""


class Lexicon:
    def __init__(self, schema: Schema) -> None:
        self.rows, self.columns, words = schema.rows, schema.columns, vocabulary()
        everything = range(len(self.columns))
        self.heads = [name_phrase(BRACKETED.sub("", column.name) or column.name) for column in self.columns]
        self.names: dict[Phrase, dict[int, float]] = defaultdict(dict)
        """How well a phrase names each column."""
        self.superlatives: dict[Phrase, tuple[str, dict[int, float]]] = {}
        self.roles: dict[str, set[int]] = defaultdict(set)
        self.identifiers = set(filter(self._is_identifier, everything))
        self.flags = {at: yes for at in everything if (yes := self._yes_cells(at))}
        numbers = {at for at, column in enumerate(self.columns) if column.kind == "number" or column.doubt in NUMERIC}
        self.measures = numbers - self.identifiers - self.flags.keys()
        self.dates = [at for at, column in enumerate(self.columns) if column.kind == "date" or column.doubt == "order"]
        self.texts = set(everything) - {*self.measures, *self.dates, *self.flags}
        self.years = {int(year[1]): at for at in self.measures if (year := YEAR.fullmatch(self.columns[at].name))}
        """The column for each year, in a table that has such."""
        self._heading = f"{schema.name} {schema.title}"
        self._title = name_phrase(
            f"{PurePath(schema.name).stem} | {schema.place.removeprefix('sheet ')} | {schema.title}"
        )
        self.own = {
            other
            for part in parts(self._title)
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
        self.cells, self.unlisted = CellIndex(), {at for at in self.texts if not self.columns[at].is_listed}
        for at in sorted(self.texts - self.unlisted):
            self.cells.add(at, self.columns[at].values, at in self.identifiers)

    def is_unique(self, column: int) -> bool:
        return self.columns[column].distinct > 0.9 * self.columns[column].filled

    def has_gaps(self, column: int) -> bool:
        return self.columns[column].filled < self.rows or self.columns[column].least == "0"

    def is_level(self, column: int) -> bool:
        """A price, an age or a score, which it makes little sense to add up unasked."""
        if self.columns[column].role == "worth":
            return False
        is_rated = column in self.roles["level"] | self.roles["pay"] | self.roles["balance"]
        return is_rated or self._has(column, vocabulary().kinds["level"]) or self.columns[column].unit == "%"

    @property
    def label(self) -> int | None:
        """The column that says what a row is: a name if it has one, or else its id."""
        texts = [at for at in sorted(self.texts - self.identifiers) if not self.columns[at].sources]
        named = [
            at for at in texts if self.columns[at].distinct > self.rows * (0.5 if at in self.roles["label"] else 0.8)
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
        return any(not own.sources or own.filled >= LEDGER_SHARE * self.rows for own in spending)

    def _is_identifier(self, at: int) -> bool:
        column, head = self.columns[at], self.heads[at]
        is_named = any(head[-len(word) :] == word for word in vocabulary().kinds["identifier"])
        is_code = column.kind == "text" and not column.doubt and all(map(CODE.fullmatch, column.values[:9] or " "))
        return is_code or (is_named and (column.is_whole or column.kind == "text"))

    def _yes_cells(self, at: int) -> list[str]:
        cells, kinds = {value: phrase(value) for value in self.columns[at].values[:5]}, vocabulary().kinds
        is_flag = all(said in kinds["yes"] or said in kinds["no"] for said in cells.values())
        is_count = self.columns[at].kind == "number" and len(cells) < 2
        return [value for value, said in cells.items() if said in kinds["yes"]] if is_flag and not is_count else []

    def _name(self, at: int) -> None:
        head, words, column = self.heads[at], vocabulary(), self.columns[at]
        for part in parts(name_phrase(column.name)):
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
        twins = [n for n, other in enumerate(self.heads) if other == head]
        nths = ORDINALS[twins.index(at)] if 1 < len(twins) <= len(ORDINALS) else ()  # "the second Amount"
        names = map(name_phrase, filter(None, [column.name, column.short_name]))
        self._offer([*names, *(phrase(nth) + head for nth in nths)], [at], WHOLE)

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
        return self._heading if at in self.years.values() else self.columns[at].name

    def _has(self, at: int, heads: Iterable[Phrase]) -> bool:
        name = name_phrase(self._words(at))
        return any(holds(name, head) for head in heads)

    def _offer(self, phrases: Iterable[Phrase], columns: Collection[int], score: float) -> None:
        for said in phrases if columns else ():
            self.names[said] |= {at: max(score, self.names[said].get(at, 0)) for at in columns}


_LEXICONS: WeakKeyDictionary[Schema, Lexicon] = WeakKeyDictionary()


def lexicon(schema: Schema) -> Lexicon:
    """Each lives as long as its table, so one user's tables never push out another's."""
    return _LEXICONS.get(schema) or _LEXICONS.setdefault(schema, Lexicon(schema))
