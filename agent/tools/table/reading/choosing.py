"""Gathers the readings of a question in each table in scope, and decides whether one of them is proved."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from weakref import WeakKeyDictionary

from dateutil.relativedelta import relativedelta

from agent.contract import RECENT, Request
from agent.language.dates import Period, periods
from agent.records import Value
from agent.tools.table.reading.cells import Search
from agent.tools.table.reading.choices import DOUBTFUL, LIKELY, Choices, replay
from agent.tools.table.reading.conditions import Unanswerable
from agent.tools.table.reading.lexicon import FAINT, PART, WHOLE, lexicon
from agent.tools.table.reading.mentions import TableMention, mentions
from agent.tools.table.reading.planning import HARMLESS, Planner
from agent.tools.table.subject import Subject, period_of, subjects
from agent.tools.table.vocabulary import CAMEL
from knowledge.models.encoder import Encoder, Vectors
from knowledge.tables import Outcome, QueryPlan, Schema

Run = Callable[[Schema, QueryPlan], Outcome]
LONGEST = 300
MOST_COMPARED, MOST_LEFT_OUT = 6, 2
ALIKE = 0.4
"""Tables whose merits differ by less fit alike."""
LEAST_EVIDENCE, PLAIN_EVIDENCE = 0.5, 1.3
UNPLACED_COST, FOREIGN_COST = 1.2, 0.5
LEFT_OUT = 0.5
"""The probability that a word with no place does not matter."""
SIMILAR = 0.5
"""How like a header or a cell an unknown word must be to be offered as that."""
CLAUSE_END = re.compile(r"(?:[,;:.!?] |[，；：。！？])(?=.{8})")
FEW_CELLS, MOST_EMBEDDED = 25, 80
_MEANINGS: WeakKeyDictionary[Schema, tuple[list[TableMention], Vectors]] = WeakKeyDictionary()


@dataclass(frozen=True)
class TableReading:
    table: Schema
    mentions: Sequence[TableMention] = field(repr=False)
    plan: QueryPlan | None = None
    unplaced: Sequence[TableMention] = ()
    fault: Unanswerable | None = None
    evidence: float = 0
    """How much of the question points into this table."""
    probability: float = 1
    certainty: float = 1
    taken: tuple[Value, ...] = ()
    follows: bool = False

    @property
    def merit(self) -> float:
        is_english = all(mention.text.isascii() or mention.text in "£€" for mention in self.mentions)
        is_foreign = is_english != any(column.name.isascii() for column in self.table.columns)
        is_read = self.plan or self.fault
        return self.evidence - FOREIGN_COST * is_foreign - UNPLACED_COST * (len(self.unplaced) + (not is_read))

    @property
    def subject(self) -> Subject | None:
        """What a follow-up would amend, were this reading only offered."""
        doubts = {"probability": self.probability, "certainty": self.certainty * LEFT_OUT ** len(self.unplaced)}
        return Subject.of(self.table, self.plan).model_copy(update=doubts) if self.plan else None

    @property
    def aggregates_notes(self) -> bool:
        """It asks for a sum, a mean or a count of a table whose rows are also searched as prose."""
        measures, cues = lexicon(self.table).measures, {mention.cue for mention in self.mentions}
        is_summed = cues & {"sum", "mean"} and any(m.names(measures) == WHOLE for m in self.mentions)
        is_counted = "how_many" in cues and any(m.is_own and m.columns for m in self.mentions)
        return bool(is_summed or is_counted) and any(column.is_prose for column in self.table.columns)

    @property
    def can_be_offered(self) -> bool:
        """A word or two may be left out, but no figure, negation or operation."""
        is_weighty = any(
            m.cue not in ("", *HARMLESS, "end", "each", "distinct") or m.text[0].isdecimal() for m in self.unplaced
        )
        is_pointed = self.evidence >= LEAST_EVIDENCE * max(1, len(self.unplaced))
        is_anchored = any(
            (m.cells and not m.is_fragment) or m.period or m.is_own or WHOLE in m.columns.values()
            for m in self.mentions
        )
        if not self.plan or (self.unplaced and (self.plan.is_whole_rows or not is_anchored)):
            return False  # The word that was left out is what was asked about.
        return is_pointed and not is_weighty and len(self.unplaced) <= MOST_LEFT_OUT


def readings(
    request: Request, text: str, tables: Sequence[Schema], is_named: bool, search: Search
) -> list[TableReading]:
    """All of them, the best first. `is_named` if the user has said which files to look in."""
    found = _in_tables(request, text, tables, is_named, search)
    if (last := CLAUSE_END.split(text)[-1]) != text and all(each.unplaced for each in found):
        for each in _in_tables(request, last, tables, is_named, search):  # What came before it may be only talk.
            found.append(replace(each, evidence=each.evidence - ALIKE, certainty=each.certainty * LIKELY))
    return sorted(found, key=lambda reading: (-reading.merit, -reading.probability * reading.certainty))


def _in_tables(
    request: Request, text: str, tables: Sequence[Schema], is_named: bool, search: Search
) -> list[TableReading]:
    before, found = subjects(request), list[TableReading]()
    named_periods = periods(text, request.now)
    given = request.values("period")[0][-1:]
    earlier = period_of(given[0].value.split("/") if given else next((each.days for each in before), ()))
    attached = next((turn.attached for turn in reversed(request.history[-RECENT:]) if turn.attached), ())
    for table in tables:
        is_subject = any(each.table == table.key and each.certainty == 1 for each in before) or table.name in attached
        cut = mentions(text, named_periods, table, search, is_named or is_subject)
        is_unrelated = any(m.is_unknown for m in cut) and not any(m.points for m in cut)
        if found and is_unrelated and not (is_named or any(each.table == table.key for each in before)):
            continue
        said = [_as_period(mention, earlier) for mention in cut]
        for reading in _read(said, table, before):
            if attached and not (is_subject or is_named or any(m.cells or m.is_own for m in said)):
                reading = replace(reading, certainty=reading.certainty * DOUBTFUL)  # it may be about the attachment
            if said != cut:
                certainty = reading.certainty * (1 if given else LIKELY)
                reading = replace(reading, taken=(*reading.taken, *given), certainty=certainty)
            evidence = reading.evidence + PLAIN_EVIDENCE * is_named + (ALIKE + 0.01) * is_subject
            found.append(replace(reading, evidence=evidence))
    return found


def rivals(found: Sequence[TableReading], margin: float = ALIKE) -> list[TableReading]:
    """Those that fit about as well as the best, each plan once, with the probability that it is meant."""
    merged: dict[tuple[str, QueryPlan | None], TableReading] = {}
    for reading in (each for each in found if found[0].merit - each.merit < margin):
        weight = reading.probability * reading.certainty * math.exp(reading.merit - found[0].merit)
        first = merged.setdefault(key := (reading.table.key, reading.plan), replace(reading, probability=0))
        merged[key] = replace(first, probability=first.probability + weight)
    total = sum(reading.probability for reading in merged.values())
    held = max((each.certainty * LEFT_OUT ** len(each.unplaced) for each in merged.values()), default=0)
    shared = (replace(reading, probability=held * reading.probability / total) for reading in merged.values())
    return sorted(shared, key=lambda reading: -reading.probability)


def proved(found: Sequence[TableReading], run: Run) -> TableReading | None:
    """The reading that uses every word and assumes nothing, if no other fits or all give the same answer."""
    fitting = rivals(found)
    is_whole = all(each.plan and not each.unplaced and each.certainty == 1 for each in fitting)
    if not is_whole or fitting[0].evidence < LEAST_EVIDENCE or len(fitting) > MOST_COMPARED:
        return None
    if len(fitting) == 1:
        return fitting[0]
    answers: dict[tuple[object, ...], TableReading] = {}
    for reading in fitting:
        assert reading.plan
        outcome, columns = run(reading.table, reading.plan), reading.table.columns
        # "What did Acme pay?" is not about spending if no money went to Acme.
        if outcome.matched or not any(columns[at].is_flow for at in reading.plan.columns):
            answers.setdefault(_answer(reading.plan, outcome), reading)
    return next(iter(answers.values())) if len(answers) == 1 else None


def offered(found: Sequence[TableReading], request: Request, encoder: Encoder, run: Run) -> list[TableReading]:
    """The likely readings, among them those that take an unknown word for the header or cell that is most like it."""
    best = found[0]
    unknown = [mention for mention in best.unplaced if mention.is_unknown and not mention.text[0].isdecimal()]
    faint = [m for m in best.mentions if m.points and not (m.cue or m.cells) and 0 < m.names(m.columns) <= FAINT]
    likely = [reading for reading in found if reading.can_be_offered]
    is_near = len(best.unplaced) <= MOST_LEFT_OUT and best.evidence >= LEAST_EVIDENCE
    for word in [*unknown, *faint] if is_near else ():
        for meant, similarity in _like(word, best.table, encoder):
            said = [meant if each is word else each for each in best.mentions]
            # A guess is no better a fit than leaving the word out, so it gains no merit.
            evidence, left = best.evidence - UNPLACED_COST * word.is_unknown, len(best.unplaced) - word.is_unknown
            for each in _read(said, best.table, subjects(request)):
                if each.can_be_offered and len(each.unplaced) <= left and each.plan and not each.plan.is_whole_rows:
                    certainty, probability = each.certainty * similarity, 2 * each.probability
                    likely.append(replace(each, evidence=evidence, certainty=certainty, probability=probability))
    likely = [each for each in likely if best.merit - each.merit < 2 * UNPLACED_COST]
    by_answer: dict[tuple[object, ...], TableReading] = {}
    for reading in rivals(sorted(likely, key=lambda each: -each.merit), 2 * UNPLACED_COST)[:MOST_COMPARED]:
        if reading.plan and (outcome := run(reading.table, reading.plan)).matched and not outcome.is_mixed:
            same = by_answer.setdefault(answer := _answer(reading.plan, outcome), replace(reading, probability=0))
            by_answer[answer] = replace(same, probability=same.probability + reading.probability)
    return list(by_answer.values())


def _read(said: Sequence[TableMention], table: Schema, before: Sequence[Subject]) -> Iterator[TableReading]:
    own = [each for each in before if each.table == table.key]

    def run(choices: Choices) -> TableReading:
        planner, plan, fault = Planner(said, lexicon(table), choices, own), None, None
        try:
            plan = planner.plan()
        except Unanswerable as error:
            fault = error
        unplaced = [each for each in planner.unplaced(plan) if plan or each.is_unknown or each.cue == "beyond"]
        subject = planner.subject
        taken = (subject.value,) if subject and subject.value else ()
        pointing = sum(_evidence(each, plan) for each in said) + PLAIN_EVIDENCE * bool(
            (subject and plan) or planner.is_shape
        )
        return TableReading(table, said, plan, unplaced, fault, pointing, taken=taken, follows=bool(subject))

    return (replace(found, probability=path.share, certainty=path.certainty) for found, path in replay(run))


def _evidence(mention: TableMention, plan: QueryPlan | None) -> float:
    """A cell or a whole header points into a table more than a word for such things does."""
    if mention.cells:
        return PLAIN_EVIDENCE / 2 if mention.is_fragment or mention.number is not None else PLAIN_EVIDENCE
    is_used = not plan or plan.operation == "count" or mention.names(plan.columns)
    named = max(mention.columns.values(), default=0) if is_used else 0
    named = PLAIN_EVIDENCE if named == WHOLE else named + 0.1 if named > FAINT else 0
    if mention.is_filler or mention.cue in HARMLESS:
        named /= 4
    own = mention.is_own and mention.cue in ("", "row")
    is_phrase = " " in mention.text and (own or named > PART)
    return max(named, 0.8 * own) + 0.3 * own + 0.5 * is_phrase


def _as_period(mention: TableMention, earlier: Period | None) -> TableMention:
    """Reads "that year" and "the month before" by the period that was last asked about."""
    if not earlier or mention.cue not in ("then", "year_before", "month_before"):
        return mention
    is_month = earlier.first + relativedelta(months=1, days=-1) == earlier.last
    says_year, says_month = (any(word in mention.word for word in own) for own in (("year", "年"), ("month", "月")))
    if says_month and not is_month:
        return mention
    first, last = earlier.first, earlier.last
    if mention.cue == "then" and says_year:
        first, last = first.replace(month=1, day=1), first.replace(month=12, day=31)
    step = relativedelta(years=mention.cue == "year_before", months=mention.cue == "month_before")
    return TableMention(mention.text, period=Period(first - step, last + timedelta(1) - step - timedelta(1)))


def _answer(plan: QueryPlan, outcome: Outcome) -> tuple[object, ...]:
    """What the user would be told. Spending is the same as a negative amount."""
    cells = [(label, abs(size) if isinstance(size, Decimal) else size) for label, size in outcome.results]
    if plan.is_whole_rows:
        return tuple(outcome.rows)
    if plan.group is None:
        return tuple(size for _, size in cells)
    return tuple(label for label, _ in cells) if plan.rank else tuple(cells)


def _like(word: TableMention, table: Schema, encoder: Encoder) -> Iterator[tuple[TableMention, float]]:
    meanings, vectors = _MEANINGS.get(table) or _MEANINGS.setdefault(table, _meanings(table, encoder))
    similarities = encoder.similarity(vectors @ encoder.embed(word.word))
    for at in similarities.argsort()[::-1][:2]:
        if similarities[at] >= SIMILAR:
            yield meanings[at], min(float(similarities[at]), 0.9)


def _meanings(table: Schema, encoder: Encoder) -> tuple[list[TableMention], Vectors]:
    """The headers, and the cells of columns that have few, with their embeddings."""
    found = [TableMention(column.name, columns={at: PART}) for at, column in enumerate(table.columns)]
    for at in sorted(lexicon(table).texts - lexicon(table).identifiers):
        values = table.columns[at].values
        found += [
            TableMention(value, cells={at: [value]}) for value in values if table.columns[at].distinct <= FEW_CELLS
        ]
    found = found[:MOST_EMBEDDED]
    return found, encoder.embed_all([CAMEL.sub(" ", each.text).replace("_", " ").lower() for each in found])
