"""Reads a question against each table in scope, as it stands or as a follow-up, and picks the table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.contract import Request
from agent.tools.table import planning
from agent.tools.table.conditions import NAMED, Doubt
from agent.tools.table.lexicon import Lexicon, lexicon
from agent.tools.table.mentions import COMPARING, Mention, mentions
from agent.tools.table.periods import periods
from agent.tools.table.planning import TableReading
from agent.tools.table.targets import RANKS
from agent.tools.table.words import tokens
from knowledge.encoder import Encoder
from knowledge.tables import Schema

NAME = "table"
LONGEST = 300
MOST_TABLES = 40
MOST_FOLLOW_UPS = 8
ALIKE = 0.15
SYNONYM, MARGIN = 0.68, 0.13
"""How like a header an unknown word must be, and how much more than like any other."""
OPERATIONS = ("how_many", "how_much", "sum", "mean", *RANKS)


@dataclass(frozen=True)
class Understood:
    reading: TableReading
    said: tuple[str, ...]
    """The question, then the follow-ups that changed it."""

    @property
    def is_whole(self) -> bool:
        return bool(self.reading.plan or self.reading.doubt) and not self.reading.unplaced


def understand(request: Request, text: str, tables: Sequence[Schema], encoder: Encoder) -> Understood | None:
    if len(text) > LONGEST or not tables:
        return None
    earlier = before.memo if (before := request.earlier(NAME)) else {}
    readings = sorted((_read([text], table, request) for table in tables[:MOST_TABLES]), key=_merit, reverse=True)
    own = Understood(_among(readings, earlier.get("table")), (text,))
    if (follow_up := _follow_up(request, text, tables, own)) and follow_up.is_whole:
        return follow_up
    if own.reading.evidence >= 1 and len(own.reading.unplaced) == 1:
        return replace(own, reading=_by_meaning(own.reading, encoder))
    return own


def _merit(reading: TableReading) -> float:
    asked = all(mention.text.isascii() or mention.text in "£€" for mention in reading.mentions)
    is_foreign = asked != any(column.name.isascii() for column in reading.table.columns)
    return (
        reading.evidence - 0.5 * is_foreign - 1.2 * len(reading.unplaced) - 0.5 * (not (reading.plan or reading.doubt))
    )


def _among(readings: list[TableReading], last: str | None) -> TableReading:
    """Of tables that fit alike, the one last asked about; or else the user is asked."""
    tied = [each for each in readings if _merit(readings[0]) - _merit(each) < ALIKE and not each.unplaced and each.plan]
    if len(tied) < 2:
        return readings[0]
    doubt = Doubt("which_table", *(" · ".join(filter(None, (each.table.name, each.table.place))) for each in tied))
    return next((each for each in tied if each.table.key == last), replace(tied[0], plan=None, doubt=doubt))


def _follow_up(request: Request, text: str, tables: Sequence[Schema], own: Understood) -> Understood | None:
    before = request.earlier(NAME)
    if not (before and (said := before.memo.get("said")) and len(said) <= MOST_FOLLOW_UPS):
        return None
    candidates = [table for table in tables if before.asks or table.key == before.memo["table"]][:MOST_TABLES]
    readings = sorted((_read([*said, text], table, request) for table in candidates), key=_merit, reverse=True)
    if not readings:
        return None
    new = _mentions(text, lexicon(readings[0].table), request)
    is_marked = any(m.cue == "again" for m in (*new[:2], *new[-1:])) or any(
        m.text.lower() in ("those", "them", "that") for m in new
    )
    is_telling = any(
        m.cells or m.period or m.columns or m.is_own or m.grain or m.number is not None or m.cue in OPERATIONS
        for m in new
    )
    is_bare = not own.reading.asks and len(new) <= 4
    return (
        Understood(_among(readings, None), (*said, text))
        if is_telling and (is_marked or is_bare or (before.asks and not own.is_whole))
        else None
    )


def _read(said: Sequence[str], table: Schema, request: Request) -> TableReading:
    words, found = lexicon(table), list[Mention]()
    for text in said:
        new = _mentions(text, words, request)
        found = _changed(found, new, words) if found else new
    return planning.read(found, words)


def _mentions(text: str, words: Lexicon, request: Request) -> list[Mention]:
    return mentions(text, tokens(text), periods(text, request.now), words)


def _changed(old: list[Mention], new: list[Mention], words: Lexicon) -> list[Mention]:
    """Each mention of a follow-up takes the place of the one of its kind, or else joins the question."""

    def kind(mention: Mention) -> object:
        if mention.period:
            return "year" if mention.period.is_year else "period"
        if mention.cells or mention.number is not None:
            return "number" if mention.number is not None else min(mention.cells)
        if mention.cue in OPERATIONS:
            return "operation"
        if mention.cue:
            return "test" if mention.cue in COMPARING else None
        return "measure" if not mention.is_filler and mention.names(words.measures) > 0.55 else None

    dated = next((m.period for m in old if m.period and m.period.has_year), None)
    years = [m.period.first.year for m in new if m.period and m.period.is_year]
    old = [replace(m, period=m.period.moved_to(years[0])) if m.period and years else m for m in old]
    added, changed = list[Mention](), set[object]()
    for mention in new:
        if mention.period and dated and not mention.period.has_year:
            mention = replace(mention, period=mention.period.in_year(dated.first.year))
        own = kind(mention)
        places = [
            at
            for at, each in enumerate(old)
            if own is not None and kind(each) in ((own, "year") if own == "period" else (own,))
        ]
        if own == "year" and any(each.period for each in old):
            continue
        if places and own not in changed and not (own == "operation" and mention.cue == "how_much"):
            old = [mention if at == places[0] else each for at, each in enumerate(old) if at not in places[1:]]
            changed.add(own)
        else:
            added.append(mention)
    return [*old, *(mention for mention in added if mention.cue != "again")]


def _by_meaning(reading: TableReading, encoder: Encoder) -> TableReading:
    """An unknown word may be another for one of the headers."""
    words, [word] = lexicon(reading.table), reading.unplaced
    if Mention(word) not in reading.mentions or len(words.columns) > MOST_TABLES:
        return reading
    vector = encoder.embed(word.lower())
    likenesses = sorted(
        ((encoder.likeness(float(row @ vector)), at) for at, row in enumerate(words.vectors(encoder))), reverse=True
    )
    if likenesses[0][0] < max([SYNONYM, *(other + MARGIN for other, _ in likenesses[1:2])]):
        return reading
    meant = Mention(word, columns={likenesses[0][1]: NAMED})
    other = planning.read([meant if each == Mention(word) else each for each in reading.mentions], words)
    return reading if other.unplaced else other
