"""What a question asks of the rows that are left. Every mention must end up in the plan, or be named as unplaced."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.tools.table.conditions import FAINT, NAMED, WHOLE, Doubt
from agent.tools.table.lexicon import Lexicon
from agent.tools.table.mentions import Mention
from agent.tools.table.targets import RANKS, Fields, Targets
from agent.tools.table.words import phrase, vocabulary
from knowledge.tables import MOST_ROWS, Filter, Plan, Schema

HARMLESS = ("", "again", "row", "single", "list", "which", "how_much", "sum", "distinct")
"""Cues that change nothing where the plan has no use for them."""
FREQUENT = ("common", "popular", "often", "frequent", "busiest", "used", "最常")
MEASURE_WORDS = "个名位人家件只台本辆张份间套部节门户起趟批款"
HAVING = ("a", "an", "any", "no", "without", "missing", "有", "没有", "没")


@dataclass(frozen=True)
class TableReading:
    table: Schema
    plan: Plan | None = None
    filters: Sequence[Filter] = ()
    unplaced: Sequence[str] = ()
    doubt: Doubt | None = None
    evidence: float = 0
    """How much of the question points into this table."""
    asks: bool = False
    mentions: Sequence[Mention] = field(default=(), repr=False)


def read(mentions: Sequence[Mention], lexicon: Lexicon) -> TableReading:
    planner, plan, doubt = Planner(mentions, lexicon), None, None
    try:
        planner.read()
        plan = planner.plan()
    except Doubt as error:
        doubt = error
    unplaced = [m.text for m in mentions if m.is_unknown or m.cue == "beyond"] if doubt else planner.unplaced()
    asks = any(mention.cue not in ("", "again", "not", "row", "single", "beyond") for mention in mentions)
    evidence = sum(map(_evidence, mentions))
    return TableReading(lexicon.schema, plan, planner.filters, unplaced, doubt, evidence, asks, mentions)


def _evidence(mention: Mention) -> float:
    if mention.cells:
        return 0.7 if mention.is_fragment or mention.number is not None else 1.3
    named = max(mention.columns.values(), default=0)
    named = (named + 0.3 * (named >= WHOLE) + 0.5 * mention.text.count(" ") * (named > 0.6)) * (
        0.4 if mention.cue or mention.is_filler else 1
    )
    return max(named, 0.8 * mention.is_own * (mention.cue in ("", "row"))) + 0.3 * mention.is_own


class Planner(Targets):
    def plan(self) -> Plan | None:
        if not (fields := self._ranking() or self._counting() or self._summing() or self._looking_up()):
            return None
        self._having()
        plan = Plan(filters=tuple(self.filters), **fields)
        column = None if plan.column is None or plan.operation == "lookup" else self.lexicon.columns[plan.column]
        if column and column.doubt:
            raise Doubt(column.doubt, column.name)
        in_plan = {plan.column, plan.group, plan.by, *(each.column for each in plan.filters)}
        for at, mention in enumerate(self.mentions):
            is_shortened = self._is_part_of_a_name(mention, in_plan)
            if is_shortened or (mention.columns.keys() & in_plan and not (mention.cue or mention.cells)):
                self.used.add(at)
        try:
            plan.check(self.lexicon.schema)
        except ValueError:
            return None
        return plan

    def _is_part_of_a_name(self, mention: Mention, columns: set[int | None]) -> bool:
        """As 仓 is of 仓库: each character is in the table's name or one of these headers."""
        schema = self.lexicon.schema
        names = "".join([schema.name, schema.title, *(schema.columns[at].name for at in columns if at is not None)])
        return mention.is_unknown and not mention.text.isascii() and set(mention.text) <= set(names)

    def unplaced(self) -> list[str]:
        def is_idle(mention: Mention) -> bool:
            if mention.cue or mention.is_filler:
                return mention.cue in HARMLESS or mention.word == "by"
            is_unit = (
                mention.word in ("$", "£", "€", "元", "块", "块钱")
                or phrase(mention.text) in vocabulary().kinds["spending"]
            )
            is_hint = mention.columns and max(mention.columns.values()) < NAMED
            return not mention.cells and bool(is_hint or is_unit or mention.is_neutral or self.is_row_noun(mention))

        return [m.text for at, m in enumerate(self.mentions) if at not in self.used and not is_idle(m)]

    def _ranking(self) -> Fields | None:
        if (at := self._find_rank()) is None:
            return None
        self.used.add(at)
        lexicon, mentions, (wanted, period) = self.lexicon, self.mentions, self.wanted()
        self.used |= {n for n, m in enumerate(mentions) if m.word in ("top", "bottom", "前", "by")}
        ranked: Fields = {"rank": RANKS[mentions[at].cue], "limit": self._limit()}
        nouns = [n for n in self.beside(at, 1, 3) if n not in self.used]
        if mentions[at].cue in ("latest", "earliest"):
            by = self.named(range(len(mentions)), lexicon.dates)
            wanted = self.measure(or_usual=self.has("how_much")) if wanted is None else wanted
            column, by = lexicon.label if wanted is None else wanted, min(lexicon.dates or [0]) if by is None else by
            return {"operation": "lookup", "column": column, "by": by, **ranked} if lexicon.dates else None
        if wanted is None and not self.has("how_much", "how_many"):
            is_amount = any(mentions[n].names(lexicon.measures) >= NAMED for n in nouns[:1])
            is_amount |= any(m.names(lexicon.measures) >= WHOLE for m in mentions[:at]) and not self.says("which")
            wanted = self.entity([*(() if is_amount else nouns), *self.beside(at, -1, 1)], lexicon.texts)
            is_code = wanted in lexicon.identifiers and lexicon.is_unique(wanted) and mentions[at].cue in ("max", "min")
            wanted = None if is_code else wanted  # "the biggest invoice" is an amount
        is_grouped = period or (wanted is not None and not lexicon.is_unique(wanted))
        if is_grouped and (groups := self._best_group(at, nouns, wanted)):
            return groups | period | ranked
        if mentions[at].word.split()[-1] in FREQUENT:
            self.used.remove(at)
            return None
        return self._best_row(at, nouns, wanted, ranked)

    def _find_rank(self) -> int | None:
        """In "top 3 by the highest price", it is "highest"."""
        at = self.find("max", "min", "latest", "earliest")
        return self.find("most", "least") if at is None else at

    def _limit(self) -> int:
        for at, mention in enumerate(self.mentions):
            if mention.number is not None and at not in self.used and self.is_limit(at):
                self.used.add(at)
                return max(1, min(int(mention.number), MOST_ROWS))
        return 1

    def _best_group(self, at: int, nouns: list[int], group: int | None) -> Fields | None:
        """As in "which city spent most". None where one row is meant, as in "who made the biggest claim"."""
        lexicon, mention, is_extreme = self.lexicon, self.mentions[at], self.mentions[at].cue in ("max", "min")
        near = [self.mentions[n] for n in (nouns[:1] if mention.text.isascii() else self.beside(at, -1, 1))]
        is_counted = any(self.is_row_noun(m) or m.cue in ("how_many", "single") or m.cells for m in near)
        said = [m for n, m in enumerate(self.mentions) if n not in self.used and not m.is_filler]
        is_counted = is_counted and not any(m.names(lexicon.measures) >= 0.55 for m in near)
        is_counted = is_counted and not any(m.names(lexicon.measures) >= WHOLE for m in said)
        is_counted = is_counted and not (self._is_spent() and lexicon.roles["money"] and not self.says("did"))
        is_summed, is_mean = self.has("sum"), self.take("mean") is not None
        self.take("how_many")
        if not is_extreme and (is_counted or mention.word.split()[-1] in FREQUENT):
            return {"group": group, **self.counted(nouns[:1], group)}
        is_single = self.has("single") or (is_extreme and any(self.is_row_noun(self.mentions[n]) for n in nouns[:2]))
        measure = self.measure(or_usual=is_single or is_extreme or is_summed or mention.word in ("top", "best"))
        is_level = measure is not None and lexicon.is_level(measure) and is_extreme
        if (is_single or is_level or mention.columns) and not (is_summed or is_mean):
            return None
        if measure is None:
            return {"group": group, **self.counted(nouns[:1], group)}
        return {"operation": "mean" if is_mean else "sum", "column": measure, "group": group}

    def _best_row(self, at: int, nouns: list[int], wanted: int | None, ranked: Fields) -> Fields:
        """The greatest number itself, or a cell of its row."""
        lexicon, measure, said = self.lexicon, self.measure(), [self.mentions[n] for n in nouns[:2]]
        self.take("how_many")
        has_names = lexicon.label is not None and lexicon.label not in lexicon.identifiers
        is_thing = has_names and (any(map(self.is_row_noun, said)) or self.mentions[at].columns)
        is_thing = is_thing and not any(m.columns.get(measure or 0, 0) >= NAMED for m in said)
        is_thing = is_thing and not any(m.columns.get(measure or 0, 0) >= WHOLE for m in self.mentions[:at])
        is_picked = ranked["limit"] > 1 or self.says("which", "哪个", "哪", "哪款")
        if wanted is None and (is_thing or is_picked) and not self.has("how_much"):
            wanted = lexicon.label
        if wanted is None:
            return {"operation": "max" if ranked["rank"] == "most" else "min", "column": measure, **self.grouping()}
        return {"operation": "lookup", "column": wanted, "by": measure, **ranked}

    def _counting(self) -> Fields | None:
        mentions, lexicon = self.mentions, self.lexicon
        if (at := self._how_many()) is None:
            return None
        self.used.add(at)
        nouns = self._noun_after(at)
        noun = mentions[nouns[0]] if nouns else Mention("")
        named = noun.names(set(lexicon.measures) - lexicon.flags.keys())
        is_rows = noun.cue in ("row", "single") or (self.is_row_noun(noun) and named < WHOLE) or self.has("distinct")
        free = [n for n, m in enumerate(mentions) if n not in self.used and not m.cells]
        sold = [n for n in free if mentions[n].names(lexicon.roles["quantity"]) > FAINT]
        column = None
        if not is_rows and named > FAINT and named > noun.names(lexicon.roles["money"]):  # "how many hours"
            column = self.named(nouns, lexicon.measures)
        elif not is_rows and sold and (noun.is_filler or not noun.columns):  # "how many candles did we sell"
            column = self.named(sold, set(lexicon.roles["quantity"]))
        elif not is_rows and (noun.is_filler or not noun.columns) and self._names_goods():  # "how many blue pens"
            column = self.best(lexicon.roles["quantity"])
        if column is None:
            return {**self.grouping(), **self.counted(nouns)}
        return {"operation": "sum" if self.take("mean") is None else "mean", "column": column, **self.grouping()}

    def _names_goods(self) -> bool:
        roles = self.lexicon.roles
        goods = {at for at in roles["label"] if roles["person"].get(at, 0) <= 0.1}
        return any(each.column in goods for each in self.filters)

    def _how_many(self) -> int | None:
        """多少 asks for a count only before a thing that is counted, such as 单 or 人."""
        at, much = self.find("how_many"), self.find("how_much")
        if at is not None or much is None or self.mentions[much].text.isascii():
            return at
        counted = ("row", "single", "distinct")
        things = (
            m.cue in counted or m.text in tuple(MEASURE_WORDS) or m.is_own or m.cells or m.names(self.lexicon.texts)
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
        is_mean, is_summed, grouping = self.take("mean") is not None, self.has("sum"), self.grouping()
        if not (is_mean or is_summed or grouping):
            return None
        if is_mean and "period" in grouping and self.says("per", "monthly", "daily"):
            raise Doubt("mean_of_periods")
        measure = self.measure(or_usual=is_mean or is_summed or self.has("how_much"))
        if measure is None and grouping and not is_mean:
            return {"operation": "count", **grouping}
        return {"operation": "mean" if is_mean else "sum", "column": measure, **grouping}

    def _looking_up(self) -> Fields | None:
        lexicon, (wanted, _) = self.lexicon, self.wanted()
        if wanted is None and not self.has("how_much"):
            others = set(range(len(lexicon.columns))) - {*lexicon.measures, *(each.column for each in self.filters)}
            others -= lexicon.flags.keys() if any(m.names(lexicon.measures) >= WHOLE for m in self.mentions) else set()
            least = [WHOLE if self.is_row_noun(m) else 0.5 for m in self.mentions]
            free = [
                n for n, m in enumerate(self.mentions) if not (m.cue or m.is_filler) and m.names(others) >= least[n]
            ]
            wanted = self.entity(free, others)
        if wanted is None:
            wanted = self.measure(or_usual=self.has("how_much"))
            if wanted is not None and any(m.word == "which" or m.word.startswith("哪") for m in self.mentions):
                return None  # a name was asked for, and no amount
            if wanted is not None and (not lexicon.is_level(wanted) or self._is_spent()):
                return {"operation": "sum", "column": wanted}
        is_narrowed = self.filters or any(mention.names(lexicon.flags) for mention in self.mentions)
        is_asked = self.has("list", "which") or (wanted is not None and is_narrowed)
        return {"operation": "lookup", "column": wanted} if is_asked else None

    def _is_spent(self) -> bool:
        """ "How much did we spend" adds prices up, where "how much does it cost" looks one up."""
        return any(phrase(mention.text) in vocabulary().kinds["spending"] for mention in self.mentions)

    def _having(self) -> None:
        """A column of yes and no that is named sets a condition, as in "remote staff". So does "with no email"."""
        lexicon = self.lexicon
        for at, mention in enumerate(self.mentions):
            if at in self.used or mention.cells or mention.cue not in ("", "not") or not mention.columns:
                continue
            flags = mention.columns.keys() & lexicon.flags.keys() if not mention.is_own else set()
            column = max(flags or mention.columns, key=mention.columns.__getitem__)
            has_gaps = lexicon.columns[column].filled < lexicon.schema.rows or lexicon.columns[column].least == "0"
            if flags:
                self.used.update(self.run_around(at, {column}))
                yes, negated = tuple(lexicon.flags[column]), mention.cue == "not" or self.is_negated(at)
                self.filters.append(Filter(column=column, test="is", values=yes, negated=negated))
            elif at and self.mentions[at - 1].word in HAVING and mention.columns[column] > 0.5 and has_gaps:
                self.used.add(at)
                self.filters.append(Filter(column=column, test="filled", negated=self.is_negated(at)))
