"""The columns that a question asks about: its measure, what it looks up, and what it groups by."""

from collections.abc import Callable, Sequence
from typing import Any

from agent.tools.table.reading.choices import DOUBTFUL
from agent.tools.table.reading.conditions import MOST_YEARS, RANKS, ConditionReader, weight
from agent.tools.table.reading.lexicon import FAINT, HINT, PART, WHOLE
from agent.tools.table.reading.mentions import TableMention
from agent.tools.table.vocabulary import phrase, vocabulary

Fields = dict[str, Any]
"""Some of a plan's."""
AND = ("and", "和", "与", "跟")


def is_kind(mention: TableMention, *kinds: str) -> bool:
    return any(phrase(mention.text) in vocabulary().kinds[kind] for kind in kinds)


class TargetReader(ConditionReader):
    inherited: int | None = None
    """The measure of the question before, where this one goes on from it."""

    def find(self, *cues: str) -> int | None:
        return next((at for at, m in enumerate(self.mentions) if m.cue in cues and at not in self.used), None)

    def has(self, *cues: str) -> bool:
        return self.find(*cues) is not None

    def take(self, *cues: str) -> bool:
        at = self.find(*cues)
        self.used |= {at} if at is not None else set()
        return at is not None

    def filters_on(self, *columns: int) -> bool:
        return any(each.column in columns for each in self.filters)

    def says(self, *words: str) -> bool:
        return any(mention.word in words for mention in self.mentions)

    def is_row_noun(self, mention: TableMention) -> bool:
        """As "teachers" in a table of them, and "products" where each row has a product's id."""
        keys = (c for c in mention.columns if c in self.lexicon.identifiers or c == self.lexicon.label)
        return mention.cue == "row" or any(map(self.lexicon.is_unique, keys)) or (mention.is_own and not mention.cells)

    def named_measure(self) -> int | None:
        """The column of numbers that most of the remaining words name, or that is named best."""
        lexicon = self.lexicon
        if self.year_column is not None:
            return self.year_column
        free = [m for at, m in enumerate(self.mentions) if (at not in self.used or m.cue in RANKS) and not m.cells]
        free = [m for m in free if m.cue != "sum" and m.names(lexicon.measures) > FAINT * (m.is_own or m.is_filler)]
        free = [m for m in free if m.names(lexicon.measures) > FAINT or not m.names(lexicon.texts)]
        scores = {c: [weight(m.columns[c]) for m in free if c in m.columns] for c in lexicon.measures}
        if not any(scores.values()):
            return None
        heaviest = max(map(sum, scores.values()))
        widest = max((sum(score > FAINT for score in own), sum(own)) for own in scores.values())
        fitting = {c for c, own in scores.items() if sum(own) == heaviest or (len(own), sum(own)) == widest}
        if max(max(own, default=0) for own in scores.values()) <= FAINT:
            self.choices.assume(DOUBTFUL)
        return self._narrowed(fitting)

    def measure(self) -> int | None:
        """The column that is named, or else the money, or else any column of numbers."""
        lexicon = self.lexicon
        if (column := self.named_measure()) is not None or (column := self.inherited) is not None:
            return column
        totals = {c for m in self.mentions if m.cue == "sum" for c in lexicon.measures if m.columns.get(c) == WHOLE}
        money = lexicon.amounts | lexicon.levels
        if not self.says("how much"):  # which is always money
            money |= lexicon.roles["quantity"] if not lexicon.amounts - lexicon.roles["worth"] else set()
        return self._narrowed(totals or money or lexicon.measures)

    def _narrowed(self, columns: set[int]) -> int | None:
        """One of these, once the rest of the question has ruled some out."""
        lexicon, roles = self.lexicon, self.lexicon.roles
        if self.inherited in columns:
            return self.inherited
        if years := sorted(year for year, at in lexicon.years.items() if at in columns):
            return self.choices.choose({lexicon.years[year]: 2.0**age for age, year in enumerate(years[-MOST_YEARS:])})
        if self.says("how much"):
            columns = columns - roles["quantity"] or columns
        if self.has("sum") and columns <= roles["price"]:  # "total price" may be that of all the units
            columns = columns | lexicon.amounts
        elif columns & roles["price"] and lexicon.is_catalogue and not self.has("sum", "each"):
            columns = columns - lexicon.amounts or columns  # what a thing in stock costs is its price
        elif self.has("sum", "each") or self.filters_on(*lexicon.dates) or not self.filters_on(*roles["label"]):
            columns = columns - roles["price"] or columns
        if any(source in columns for at in lexicon.flows for source in lexicon.columns[at].sources):
            columns = columns - lexicon.flows if lexicon.is_ledger or lexicon.flows <= columns else columns
        bounded = columns & {each.column for each in self.filters}
        said = lexicon.flows & {each.column for each in self.filters} if columns & lexicon.amounts else set()
        return self.directed(self.one_of(said or bounded or columns))

    def wanted(self) -> tuple[int | None, Fields]:
        """The column that "which …", "who", "when" or "where" asks for, and the period if it is a date's."""
        lexicon = self.lexicon
        fixed = {f.column for f in self.filters if f.test == "is" and len(f.values) == 1 and not f.negated}
        if (at := self.find("who", "when", "where")) is not None:
            return self._by_role(at, fixed), {}
        for at in (n for n, m in enumerate(self.mentions) if m.cue == "which" or m.word in ("top", "bottom")):
            nouns = [n for n in self.beside(at, 1, 2) if self.mentions[n].number is None]
            is_compound = nouns[:2] == [at + 1, at + 2] and self.mentions[at + 2].names(lexicon.texts) == WHOLE
            nouns = nouns[1:2] if is_compound else nouns[:1]  # "which sales channel"
            if nouns and lexicon.dates and (grain := self.mentions[nouns[0]].grain):
                self.used.add(nouns[0])
                return self.date_column(), {"period": grain}
            if (column := self.entity(nouns, {*lexicon.texts, *lexicon.dates} - fixed)) is not None:
                return column, {}
            # "Which client paid most?" asks who, among the rows of client payments.
            if lexicon.is_ledger and self.says("which") and any(self.mentions[n].cells for n in nouns):
                self.choices.assume()
                return self.one_of(lexicon.roles["person"] - fixed), {}
        return None, {}

    def _by_role(self, at: int, fixed: set[int]) -> int | None:
        lexicon, cue, everywhere = self.lexicon, self.mentions[at].cue, range(len(self.mentions))
        if cue == "when":
            self.used |= {at} if lexicon.dates else set()
            return self.date_column(everywhere)
        varying = {column for column in lexicon.texts - fixed if lexicon.columns[column].distinct > 1}
        role = lexicon.roles["person" if cue == "who" else "place"] & varying
        if not role and cue == "who":
            role = lexicon.roles["label"] & varying or {each for each in varying if each == lexicon.label}
            if not lexicon.is_ledger:  # whose descriptions name the payee
                self.choices.assume()
        self.used |= {at} if role else set()
        role = role - lexicon.identifiers or role
        named = self.named(everywhere, role)
        return self.one_of(role) if named is None else named

    def entity(self, places: Sequence[int], among: set[int]) -> int | None:
        """The column for a noun such as "order": its name or id, and not its date or its line's number."""
        lexicon = self.lexicon
        for at in places:
            mention = self.mentions[at]
            if (
                at in self.used
                or mention.cells
                or not mention.columns
                or mention.names(among) < max(mention.columns.values()) - 0.2
            ):
                continue
            around = self.run_around(at, among)
            scores = {c: sum(weight(self.mentions[n].columns.get(c, 0)) for n in around) for c in among}
            for column in (c for c in among if FAINT < scores[c] < WHOLE):
                is_key = column in lexicon.identifiers and lexicon.heads[column][-1:] not in (("number",), ("号",))
                scores[column] += 0.2 * (column in lexicon.roles["label"]) - 0.2 * (column in lexicon.dates)
                scores[column] += 0.1 * is_key
            if any(scores.values()):
                best = self.best(scores)
                is_row = best == lexicon.label and not lexicon.is_ledger and lexicon.is_unique(best or 0)
                if not is_row and all(self.mentions[n].columns.get(best or 0, 0) <= HINT for n in around):
                    self.choices.assume()  # "people" may be the customers, and may not
                self.used.update(n for n in around if not self.mentions[n].cue and best in self.mentions[n].columns)
                return best
        return None

    def grouping(self) -> Fields:
        """By one column, or by two. A date comes first."""
        first = self._group(lambda mention: mention.cue == "each")
        if not (first and (second := self._group(lambda mention: mention.cue == "each" or mention.word in AND))):
            return first
        return second | {"subgroup": first["group"]} if second["period"] else first | {"subgroup": second["group"]}

    def _group(self, leads: Callable[[TableMention], bool]) -> Fields:
        lexicon = self.lexicon
        for at, mention in ((at, mention) for at, mention in enumerate(self.mentions) if at not in self.used):
            nouns = list(self.beside(at, 1, 1)) if leads(mention) else []
            noun = self.mentions[nouns[0]] if nouns else TableMention("")
            grain = noun.grain or (mention.word.endswith("ly") and mention.grain)
            if grain and any(grain in lexicon.heads[column] for column in lexicon.measures):  # a monthly cost
                self.used.update([at, *nouns] if nouns else [])
            elif grain and lexicon.dates and noun.names(lexicon.texts) < WHOLE:
                self.used.update([at, *nouns])
                return {"group": self.date_column(), "period": grain}
            # "Per order" is no grouping where each row is one. A total by a column is, even if no cell repeats.
            elif nouns and self.is_row_noun(noun) and self.has("mean") and self.is_one_row(noun):
                self.used.update([at, *nouns])
            elif (column := self.entity(nouns, {*lexicon.texts, *lexicon.dates, *lexicon.flags})) is not None:
                self.used.add(at)
                return {"group": column, "period": "day" if column in lexicon.dates else None}
        return {}

    def is_one_row(self, noun: TableMention) -> bool:
        """An order is not, where its id stands on each of its lines."""
        keys = noun.columns.keys() & self.lexicon.identifiers
        return not keys or any(map(self.lexicon.is_unique, keys))

    def counted(self, nouns: Sequence[int], group: int | None = None) -> Fields:
        """Rows; or the different values of a column, where the noun names one that repeats."""
        lexicon, is_distinct = self.lexicon, self.take("distinct")
        said = [self.mentions[n] for at in nouns for n in (at, at + 1) if n < len(self.mentions)]
        if not is_distinct and said:
            is_lines = any(m.cue == "row" or m.word.rstrip("s").endswith((" line", " row")) for m in said)
            is_lines = is_lines or (
                is_kind(said[0], "events") and said[0].names(lexicon.texts - lexicon.identifiers) >= PART
            )
            if is_lines or (self.is_row_noun(said[0]) and not said[0].names(lexicon.identifiers)):
                is_placed = not (said[0].cells or said[0].is_unknown or said[0].names(lexicon.flows) >= PART)
                self.used.update(nouns[:1] if is_placed else ())
                return {"operation": "count"}
        is_own = any(mention.is_own for mention in said[:1]) and not is_distinct
        column = self.entity(nouns, (lexicon.identifiers if is_own else lexicon.texts) - {group})
        if column is None or (lexicon.columns[column].distinct == lexicon.rows and not is_distinct):
            return {"operation": "count"}
        return {"operation": "distinct", "column": column}
