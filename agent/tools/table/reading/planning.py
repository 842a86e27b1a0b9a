"""One reading of a question: its plan, alone or as a follow-up, and the words that found no place in it."""

from collections.abc import Sequence
from itertools import pairwise

from agent.tools.table.reading.choices import DOUBTFUL, Choices
from agent.tools.table.reading.conditions import RANKS, Unanswerable
from agent.tools.table.reading.lexicon import HINT, PART, Lexicon
from agent.tools.table.reading.mentions import TableMention
from agent.tools.table.reading.questions import EXTREME, QuestionReader
from agent.tools.table.reading.targets import Fields, is_kind
from agent.tools.table.subject import Subject, period_of
from knowledge.tables import Filter, QueryPlan
from knowledge.tables.plan import Operation

ASKING = ("how_many", "how_much", "which", "who", "when", "where", "list")
LINKING = ("again", "only", "it", "them", "idle")
HARMLESS = (*LINKING, "row", "single", "list", "which", "how_much", "sum")
"""Cues that change nothing where the plan has no use for them."""
HAVING = ("a", "an", "any", "no", "without", "missing", "有", "没有", "没")
MONEY = ("money", "currency", "spending", "paying", "outgoing")


class Planner(QuestionReader):
    def __init__(self, mentions: Sequence[TableMention], lexicon: Lexicon, choices: Choices, before: Sequence[Subject]):
        """`before` has what the conversation is about in this table: several things, after an offer."""
        super().__init__(mentions, lexicon, choices)
        self.subject: Subject | None = None
        """What this reading goes on from."""
        self._before, self.is_shape = before, False

    def plan(self) -> QueryPlan | None:
        if shape := self._shape():
            return QueryPlan(operation=shape)
        is_elliptical = self._is_elliptical()
        if self._goes_on(is_elliptical):
            self.subject = self.choices.choose({each: each.probability for each in self._before})
            self.choices.assume(self.subject.certainty)
            self.inherited = self.subject.measure(self.lexicon)
        self.read_conditions(period_of(self.subject.days) if self.subject else None)
        if self.subject:
            self._keep_filters(self._rows_meant(self.subject))
        if not (fields := self._amended(self.subject.plan) if self.subject and is_elliptical else self.question()):
            return None
        self._having(fields)
        plan = self._as_balance(QueryPlan(filters=tuple(dict.fromkeys(self.filters)), **fields))
        for at in plan.columns:
            column, is_only_shown = self.lexicon.columns[at], plan.operation == "lookup" and at == plan.column
            if column.doubt == "formulas" or (column.doubt and not is_only_shown):
                raise Unanswerable(column.doubt, column.name)
        try:
            plan.check(self.lexicon.columns)
        except ValueError:
            return None
        is_joined = all(self.lexicon.columns[at].role == "joined" for at in plan.columns)
        return None if is_joined and plan.operation != "count" else plan  # that is the other sheet's to answer

    def _shape(self) -> Operation | None:
        """For a question about the table itself: "how many rows?", "what columns does it have?"."""
        words = [m for m in self.mentions if not (m.is_filler or m.is_own or m.cue in ("it", "idle", "sum"))]
        asking = {m.cue for m in words if not is_kind(m, "columns", "rows")}
        is_columns = any(is_kind(m, "columns") for m in self.mentions)
        is_count = bool(asking & {"how_many", "how_much"})
        is_rows = is_count and any(is_kind(m, "rows") for m in words) and not (self._before and self.has("it"))
        if not (asking and asking <= set(ASKING) and (is_columns or is_rows)):
            return None
        self.used, self.is_shape = set(range(len(self.mentions))), True
        return "count" if not is_columns else "width" if is_count else "columns"

    def unplaced(self, plan: QueryPlan | None) -> list[TableMention]:
        return [m for at, m in enumerate(self.mentions) if at not in self.used and not self._is_placed(m, plan)]

    def _is_placed(self, mention: TableMention, plan: QueryPlan | None) -> bool:
        """Whether a word that nothing took up only says again what the plan holds."""
        lexicon, columns = self.lexicon, plan.columns if plan else set()
        if mention.word in ("by", "按"):
            return bool(plan and (plan.rank or plan.filters))
        if mention.word in ("or", "或") and len({each.column for each in self.filters}) > 1:
            return any(len(each.values) > 1 and each.test == "is" for each in self.filters)
        if mention.cue or mention.is_filler:
            return mention.cue in ("", *HARMLESS)
        if mention.cells or mention.period:
            return False
        always = [at for at in lexicon.dates if lexicon.columns[at].filled == lexicon.rows]
        if mention.names(always) and mention.word.endswith("ed"):  # Each claim was "filed" on some day.
            return True
        money = columns & lexicon.measures - lexicon.roles["quantity"] - lexicon.roles["measure"] - lexicon.flows
        is_money = money and is_kind(mention, *MONEY)
        return bool(mention.names(columns) or is_money or self.is_row_noun(mention))

    def _is_marked(self) -> bool:
        """It begins with "and" or the like, or ends in 呢 or "instead"."""
        telling = [mention for mention in self.mentions if not mention.is_filler]
        return any(m.cue in ("again", "only") for m in telling[:1]) or self.says("呢", "instead")

    def _is_elliptical(self) -> bool:
        """It asks nothing by itself, as "and in July?" and "by region" do."""
        telling = [mention for mention in self.mentions if not mention.is_filler]
        if self.has(*ASKING) or all(m.cue in LINKING for m in telling):
            return False
        is_bare = all(m.cells or m.period or m.cue in ("not", "end") for m in telling)
        names_table = all(m.is_own or m.cue == "single" for m in telling) and len(self._before) > 0
        return is_bare or names_table or self._is_marked() or telling[0].cue == "each"

    def _goes_on(self, is_elliptical: bool) -> bool:
        is_narrowed = any(m.cells or m.is_own or m.number is not None for m in self.mentions)
        for at, (noun, word) in enumerate(pairwise(self.mentions), 1):
            if word.word == "that" and (noun.columns or noun.is_own or noun.cells):  # "orders that were cancelled"
                self.used.add(at)
        points_back = self.has("them") or (self.has("it") and not is_narrowed)
        if not self._before:
            if points_back or is_elliptical:  # at something that is not in this table
                self.choices.assume(DOUBTFUL)
            return False
        if points_back or is_elliptical or (self._is_marked() and not is_narrowed):
            return True
        return (self.has("it") or self._is_marked()) and self.choices.whether(0.6)

    def _rows_meant(self, subject: Subject) -> Sequence[Filter]:
        """After "who got the biggest payment?", "when was it?" means that row and "in total to them" all of theirs."""
        if not self.has("it", "them"):
            return subject.plan.filters
        if self.has("sum", "mean", "how_many", "each", *RANKS):
            return subject.wider
        return subject.wider if self.has("them") and self.choices.whether(0.5) else subject.filters

    def _keep_filters(self, earlier: Sequence[Filter]) -> None:
        """A new condition takes the place of the one on its column. One on another column may replace it too."""
        lexicon, own = self.lexicon, {each.column for each in self.filters if not each.negated}
        kept = [each for each in earlier if each.column not in own]
        is_new = own & lexicon.texts - {each.column for each in earlier}
        if is_new and not self.has("only", "them", "it") and self.choices.whether(0.5):
            kept = [each for each in kept if each.column not in lexicon.texts]
        self.filters[:0] = kept

    def _amended(self, earlier: QueryPlan) -> Fields:
        """The question before, with what this one changes: its ranking, grouping, operation or measure."""
        fields = earlier.model_dump(exclude={"filters"})
        if (at := self.rank()) is not None:
            cue, limit = self.mentions[at].cue, self.limit()
            if cue in ("latest", "earliest"):
                self.used.remove(at)
            elif earlier.rank or earlier.group is not None:
                fields |= {"rank": RANKS[cue], "limit": limit or earlier.limit}
            elif limit:
                fields |= {"operation": "lookup", "column": self.lexicon.label, "by": self.measure()}
                return fields | {"rank": RANKS[cue], "limit": limit}
            else:
                fields |= {"operation": EXTREME[RANKS[cue]], "column": self.measure()}
        if grouping := self.grouping():
            fields |= {"period": None} | grouping
            if earlier.operation == "lookup":
                fields |= {"operation": "sum", "column": self.inherited, "by": None}
        if (is_mean := self.take("mean")) or self.has("sum"):
            fields |= {"operation": "mean" if is_mean else "sum", "column": self.measure(), "by": None}
            return fields | ({"rank": None, "limit": 1} if fields["group"] is None else {})
        if (measure := self.named_measure()) is not None:
            self.take("each")
            is_counted = fields["operation"] in ("count", "distinct", "latest")
            fields |= {"by" if fields["by"] in self.lexicon.measures else "column": measure}
            fields |= {"operation": "sum"} if is_counted else {}
        return fields

    def _as_balance(self, plan: QueryPlan) -> QueryPlan:
        """A running balance is never added up. It is the latest one, by the end of any period."""
        lexicon = self.lexicon
        is_latest = plan.by in lexicon.dates and (plan.rank, plan.limit) == ("most", 1)
        if plan.column not in lexicon.roles["balance"] or not (plan.operation in ("sum", "latest") or is_latest):
            return plan
        self.take("end")
        filters = []
        for each in plan.filters:
            is_period = each.column in lexicon.dates and each.test in ("between", "<=") and not each.negated
            if not is_period or each.values[0][:4] > lexicon.columns[each.column].greatest:  # a year yet to come
                self.choices.assume()
            is_cut = is_period and plan.group is None
            filters.append(Filter(column=each.column, test="<=", values=each.values[-1:]) if is_cut else each)
        ranked = {"by": None, "rank": None} if is_latest else {}
        return plan.model_copy(update={"operation": "latest", "filters": tuple(filters), **ranked})

    def _having(self, fields: Fields) -> None:
        """A column that is only named sets a condition: "remote staff", "with no email", "how many expenses"."""
        lexicon = self.lexicon
        for at, mention in enumerate(self.mentions):
            taken = {fields.get("column"), fields.get("by"), fields.get("group"), *(f.column for f in self.filters)}
            if at in self.used or mention.cells or mention.cue not in ("", "not") or mention.columns.keys() & taken:
                continue
            if mention.names(lexicon.flags) >= HINT and not mention.is_own:
                among = set(lexicon.flags)
            elif mention.names(lexicon.flows) >= PART and not taken & lexicon.measures:
                among = lexicon.flows
            elif at and self.mentions[at - 1].word in HAVING:
                among = set(filter(lexicon.has_gaps, mention.columns))
            else:
                continue
            if (column := self.best({c: score for c, score in mention.columns.items() if c in among})) is not None:
                self.used.update(self.run_around(at, {column}))
                yes, negated = tuple(lexicon.flags.get(column, ())), mention.cue == "not" or self.is_negated(at)
                self.filters.append(Filter(column=column, test="is" if yes else "filled", values=yes, negated=negated))
