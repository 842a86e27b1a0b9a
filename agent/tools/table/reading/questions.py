"""What a question asks of the rows that are left: a ranking, a count, a sum or a cell."""

from agent.tools.table.reading.choices import DOUBTFUL
from agent.tools.table.reading.conditions import RANKS, Unanswerable
from agent.tools.table.reading.lexicon import FAINT, HINT, PART, WHOLE
from agent.tools.table.reading.mentions import TableMention
from agent.tools.table.reading.targets import Fields, TargetReader, is_kind
from knowledge.tables import MOST_ROWS

FREQUENT = ("common", "popular", "often", "frequent", "busiest", "used", "最常")
EXTREME = {"most": "max", "least": "min"}
EXTREMES = tuple(EXTREME.values())
DEFINITE = ("the", "our", "my", "we", "i", "us", "current")
MEASURE_WORDS = tuple("个名位人家件只台本辆张份间套部节门户起趟批款")


class QuestionReader(TargetReader):
    def question(self) -> Fields | None:
        return self._ranking() or self._counting() or self._summing() or self._looking_up()

    def limit(self) -> int | None:
        for at, mention in enumerate(self.mentions):
            if mention.number is not None and at not in self.used and self.is_limit(at):
                self.used.add(at)
                return max(1, min(int(mention.number), MOST_ROWS))
        return None

    def rank(self) -> int | None:
        """Takes the word that ranks. In "top 3 by the highest price", it is "highest"."""
        at = self.find("max", "min", "latest", "earliest")
        at = self.find("most", "least") if at is None else at
        if at is not None:
            self.used |= {at} | {n for n, m in enumerate(self.mentions) if m.word in ("top", "bottom", "前")}
        return at

    def _ranking(self) -> Fields | None:
        if (at := self.rank()) is None:
            return None
        lexicon, cue, (wanted, period) = self.lexicon, self.mentions[at].cue, self.wanted()
        ranked: Fields = {"rank": RANKS[cue], "limit": self.limit() or 1}
        nouns = [n for n in self.beside(at, 1, 3) if n not in self.used]
        if cue in ("latest", "earliest"):
            return None if self.has("sum") else self._by_date(wanted, ranked)
        if wanted is None and not self.has("how_much", "how_many"):
            wanted = self._ranked_thing(at, nouns, ranked["limit"])
        if period or (wanted is not None and lexicon.columns[wanted].distinct < lexicon.columns[wanted].filled):
            period = period or ({"period": "day"} if wanted in lexicon.dates else {})
            return self._best_group(at, nouns, {"group": wanted, **period, **ranked})
        if self.mentions[at].word.split()[-1] in FREQUENT:
            self.used.remove(at)
            return None
        return self._best_row(at, nouns, wanted, ranked)

    def _by_date(self, wanted: int | None, ranked: Fields) -> Fields:
        by = self.date_column(range(len(self.mentions)))
        if wanted is None:
            wanted = self.measure() if self.has("how_much") else self.named_measure()
        return {"operation": "lookup", "column": self.lexicon.label if wanted is None else wanted, "by": by, **ranked}

    def _ranked_thing(self, at: int, nouns: list[int], limit: int) -> int | None:
        """The "customer" of "our best customer". "The biggest invoice" is an amount, and no invoice's number."""
        lexicon, mentions = self.lexicon, self.mentions
        is_amount = any(mentions[n].names(lexicon.measures) >= PART for n in nouns[:1])
        is_amount |= any(m.names(lexicon.measures) == WHOLE for m in mentions[:at]) and not self.says("which")
        thing = self.entity([*(() if is_amount else nouns), *self.beside(at, -1, 1)], lexicon.texts)
        is_code = thing in lexicon.identifiers and lexicon.is_unique(thing) and mentions[at].cue in ("max", "min")
        return None if is_code and limit == 1 else thing

    def _best_group(self, at: int, nouns: list[int], grouped: Fields) -> Fields:
        """As in "which city spent most"; or one row, as in "who made the biggest claim"."""
        mention = self.mentions[at]
        beside = nouns[:1] if mention.text.isascii() else self.beside(at, -1, 1)
        noun = next((self.mentions[n] for n in beside), TableMention(""))
        is_event = self.is_row_noun(noun) or noun.cue == "single" or is_kind(noun, "events")
        if (measure := self._ranking_measure(mention, noun, is_event)) is None:
            return grouped | self.counted(nouns[:1], grouped["group"])
        is_plural = noun.word.endswith(("s", "ing"))
        is_one = self.has("single") or mention.columns or (mention.cue in EXTREMES and is_event and not is_plural)
        operation: str | None
        if self.take("mean"):
            operation = "mean"
        elif self.has("sum") or is_one:
            operation = "sum" if self.has("sum") else None
        elif self.lexicon.is_level(measure) or measure in self.lexicon.years.values():
            is_named = grouped["group"] in self.lexicon.roles["label"] | self.lexicon.roles["person"]
            operation = None if is_named else self.choices.choose({None: 1, "mean": 1})
        else:
            is_total = mention.cue not in EXTREMES or is_kind(noun, "incoming", "outgoing", "spending")
            operation = "sum" if is_total else self.choices.choose({"sum": 1, None: 0.8})
        if operation or grouped.get("period", "day") != "day":
            return grouped | {"operation": operation or EXTREME[grouped["rank"]], "column": measure}
        ranked = {"rank": grouped["rank"], "limit": grouped["limit"]}
        return {"operation": "lookup", "column": grouped["group"], "by": measure, **ranked}

    def _ranking_measure(self, rank: TableMention, noun: TableMention, is_event: bool) -> int | None:
        """What groups are ranked by, or None for their number of rows. "The most" alone leaves that open."""
        lexicon = self.lexicon
        if self.take("how_many") or rank.word.split()[-1] in FREQUENT:
            return None
        if rank.cue in EXTREMES or self.has("sum", "mean"):
            return self.measure()
        is_named = any(m.names(lexicon.measures) == WHOLE or is_kind(m, "spending", "currency") for m in self.mentions)
        if is_event and not is_named and (noun.names(lexicon.measures) < HINT or self.choices.whether(0.4)):
            return None  # "The most orders" are rows, and "the most sales" may be.
        if (measure := self.named_measure()) is not None:
            return measure
        likely = [*sorted(lexicon.amounts), *sorted(lexicon.roles["quantity"])] or sorted(lexicon.measures)
        return self.directed(self.choices.choose(dict.fromkeys([*likely, None], 1.0)))

    def _best_row(self, at: int, nouns: list[int], wanted: int | None, ranked: Fields) -> Fields:
        """The greatest number itself, or a cell of its row."""
        lexicon, measure, said = self.lexicon, self.measure(), [self.mentions[n] for n in nouns[:2]]
        self.take("how_many")
        has_names = lexicon.label is not None and lexicon.label not in lexicon.identifiers
        is_thing = has_names and (any(map(self.is_row_noun, said)) or self.mentions[at].columns)
        is_thing = is_thing and not any(m.columns.get(measure or 0, 0) >= HINT for m in said)
        is_thing = is_thing and not any(m.columns.get(measure or 0, 0) == WHOLE for m in self.mentions[:at])
        is_picked = ranked["limit"] > 1 or self.says("which", "哪个", "哪", "哪款")
        if wanted is None and (is_thing or is_picked) and not self.has("how_much"):
            wanted = lexicon.label
        if wanted is not None or ranked["limit"] > 1:
            return {"operation": "lookup", "column": wanted, "by": measure, **ranked}
        if not all(map(self.is_one_row, said[:1])):
            self.choices.assume(DOUBTFUL)
        return {"operation": EXTREME[ranked["rank"]], "column": measure, **self.grouping()}

    def _counting(self) -> Fields | None:
        mentions, lexicon, quantities = self.mentions, self.lexicon, self.lexicon.roles["quantity"]
        if (at := self._how_many()) is None:
            return None
        self.used.add(at)
        nouns = self._noun_after(at)
        noun = mentions[nouns[0]] if nouns else TableMention("")
        named = noun.names(lexicon.measures)
        is_rows = noun.cue in ("row", "single") or (self.is_row_noun(noun) and named < WHOLE) or self.has("distinct")
        sold = [n for n, m in enumerate(mentions) if m.names(quantities) > FAINT]
        column = None
        if self.year_column is not None and not self.filters_on(self.year_column):
            column = self.year_column
        elif not is_rows and named > max(FAINT, noun.names(lexicon.amounts | lexicon.flows)):  # "how many hours"
            column = self.named(nouns, lexicon.measures)
        elif not is_rows and (noun.is_filler or not noun.columns):  # "how many candles did we sell"
            column = self.named(sold, quantities)
            if column is None and quantities and self._are_goods_counted():
                column = self.one_of(quantities)
        if column is None:
            return {**self.grouping(), **self.counted(nouns)}
        if lexicon.is_level(column) and not self.has("sum", "mean"):
            return {"operation": "lookup", "column": column}
        return {"operation": "mean" if self.take("mean") else "sum", "column": column, **self.grouping()}

    def _are_goods_counted(self) -> bool:
        """The pens of "how many blue pens" are units. Those of a whole category may as well be rows."""
        lexicon = self.lexicon
        is_category = self.filters_on(*lexicon.names.get(("type",), ()))
        return self.filters_on(*lexicon.roles["label"]) or (is_category and self.choices.whether(0.6))

    def _how_many(self) -> int | None:
        """多少 asks for a count only before a thing that is counted, such as 单 or 人."""
        at, much = self.find("how_many"), self.find("how_much")
        if much is None or self.mentions[much].text.isascii():
            return at
        if at is not None:  # The 几 of 几家店一共卖了多少 is "the several".
            if not (at < much and self.has("sum") and self.mentions[at].clause == self.mentions[much].clause):
                return at
            self.used.update([at, *(n for n in self.beside(at, 1, 1) if self.mentions[n].names(self.lexicon.texts))])
        counted = ("row", "single", "distinct")
        things = (
            m.cue in counted or m.text in MEASURE_WORDS or m.is_own or m.cells or m.names(self.lexicon.texts)
            for m in self.mentions[much + 1 : much + 2]
        )
        return much if any(things) else None

    def _noun_after(self, at: int) -> list[int]:
        """What "how many" counts, past any cells that describe it: the "tickets" of "how many open tickets"."""
        mentions = self.mentions
        after = [n for n in self.beside(at, 1, 4) if mentions[n].cue not in ("distinct", "sum", "again", "not")]
        after = [n for n in after if not mentions[n].names(self.lexicon.flags)]
        after = [n for n in after if n not in self.used or mentions[n].cells]
        if not (after or mentions[at].text.isascii()):
            after = list(self.beside(at, -1, 1))
        if after and mentions[after[0]].cells:
            return [n for n in after[1:2] if n == after[0] + 1 and n not in self.used and not mentions[n].is_filler]
        return after[:1]

    def _summing(self) -> Fields | None:
        grouping, is_mean = self.grouping(), self.take("mean")
        if not (is_mean or self.has("sum") or grouping):
            return None
        if is_mean and grouping.get("period") and not self.says("by", "按", "各"):
            raise Unanswerable("mean_of_periods")
        if is_mean and grouping and self.says("per", "每"):
            self.choices.assume()  # "the average per customer" may be one number
        measure = self.measure() if is_mean or self.has("sum", "how_much") else self.named_measure()
        if measure is None and grouping and not is_mean:  # "orders by month"
            measure = self.directed(self.choices.choose(dict.fromkeys([None, *self.lexicon.amounts], 1.0)))
            if measure is None:
                return {"operation": "count", **grouping}
        elif measure is not None and self.lexicon.is_level(measure) and not (is_mean or self.has("sum")):
            is_mean = measure not in self.lexicon.roles["balance"] and self.choices.whether(0.6)
        return {"operation": "mean" if is_mean else "sum", "column": measure, **grouping}

    def _looking_up(self) -> Fields | None:
        lexicon, (wanted, _) = self.lexicon, self.wanted()
        if wanted is None and not self.has("how_much"):
            others = set(range(len(lexicon.columns))) - {*lexicon.measures, *(each.column for each in self.filters)}
            others -= lexicon.flags.keys() if any(m.names(lexicon.measures) == WHOLE for m in self.mentions) else set()
            free = [
                n
                for n, m in enumerate(self.mentions)
                if not (m.cue or m.is_filler) and m.names(others) >= (WHOLE if self.is_row_noun(m) else HINT)
            ]
            wanted = self.entity(free, others)
        if wanted is None and not self.has("list"):
            measure = self.measure() if self.has("how_much") else self.named_measure()
            if measure is not None and any(m.word == "which" or m.word.startswith("哪") for m in self.mentions):
                return None  # a name was asked for, and no amount
            if measure is not None and (self.has("how_much") or not self.filters_on(measure)):
                return self._amount(measure)
        is_narrowed = self.filters or any(mention.names(lexicon.flags) for mention in self.mentions)
        is_bounded = any(each.column in lexicon.measures for each in self.filters)  # "expenses over $300"
        if wanted is None and self.has("list"):
            wanted = self.named(range(len(self.mentions)), lexicon.measures - lexicon.flows - lexicon.amounts)
        is_asked = self.has("list") or is_bounded or (is_narrowed and (wanted is not None or self.has("which")))
        return {"operation": "lookup", "column": wanted} if is_asked else None

    def _amount(self, measure: int) -> Fields:
        """With no word for the operation. What was spent or sold adds up; what a thing is or costs is one cell."""
        lexicon, total = self.lexicon, {"operation": "sum", "column": measure}
        if not (self.filters or self.inherited is not None or self.has("how_much") or self.says(*DEFINITE)):
            self.choices.assume(DOUBTFUL)  # "what is income?"
        if measure in lexicon.roles["balance"]:
            return total
        if lexicon.is_level(measure) or measure in lexicon.years.values():
            operation = "lookup" if self.filters else self.choices.choose({"mean": 1, "sum": 0.8})
            return {"operation": operation, "column": measure}
        is_verb = any(is_kind(m, "spending", "paying", "incoming", "outgoing", "money") for m in self.mentions)
        is_present = self.has("how_much", "which") and self.says("is", "do", "does", "s") and not self.says("worth")
        is_recurring = lexicon.dates and self.filters and not self.filters_on(*lexicon.dates)
        if is_recurring and (is_present or not is_verb) and self.choices.whether(0.4):  # "how much is my rent?"
            return {"operation": "lookup", "column": measure, "by": self.date_column(), "rank": "most"}
        if not (is_verb or self.filters or measure in lexicon.roles["quantity"]):
            self.choices.assume()
        return total
