"""Cuts a question into mentions: each is a run of words, with all that it may mean in one table."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise

from agent.language.dates import Period
from agent.language.numbers import NumberReader
from agent.tools.table.reading.cells import CellIndex, Search
from agent.tools.table.reading.lexicon import FAINT, PART, WHOLE, Lexicon, lexicon
from agent.tools.table.vocabulary import Phrase, StemmedToken, phrase, tokens, vocabulary
from knowledge.tables import MOST_MATCHES, Schema

COMPARING = (">", ">=", "<", "<=", "between")
YIELDING = ("row", "single", "list", "latest", "earliest")
"""Cues that give way to a header of the same words."""
NAMES = {"year": "year annual 年", "quarter": "quarter 季度", "month": "month 月 月份", "day": "day daili 天"}
GRAINS = {word: grain for grain, words in NAMES.items() for word in words.split()}
LONGEST_PHRASE, MOST_SEARCHED = 14, 12
CODE = re.compile(r"[A-Za-z]{1,6}[-_]?\d{2,}[\w-]*", re.ASCII)


@dataclass(frozen=True)
class TableMention:
    text: str
    cue: str = ""
    columns: Mapping[int, float] = field(default_factory=dict)
    """How well it names each."""
    cells: Mapping[int, Sequence[str]] = field(default_factory=dict)
    is_fragment: bool = False
    """It is only a part of those cells."""
    is_cut: bool = False
    """It is a part of more cells than those."""
    number: Decimal | None = None
    period: Period | None = None
    grain: str = ""
    is_own: bool = False
    """It names the table, or its rows."""
    is_filler: bool = False
    """It sets no condition."""
    clause: int = field(default=0, compare=False)

    @property
    def word(self) -> str:
        return self.text.lower()

    def names(self, among: Collection[int]) -> float:
        """How well it names the best of these columns."""
        return max((score for column, score in self.columns.items() if column in among), default=0)

    @property
    def points(self) -> bool:
        """It says something of this table."""
        return not self.is_filler and bool(self.is_own or self.cells or self.columns)

    @property
    def is_unknown(self) -> bool:
        return self == TableMention(self.text)


def mentions(text: str, periods: Sequence[Period], table: Schema, search: Search, is_meant: bool) -> list[TableMention]:
    """Long columns are searched only if the question points into the table, or `is_meant` for it anyway."""
    known, words = lexicon(table), tokens(text)
    said = _cut(text, words, periods, known, known.cells)
    if not (known.unlisted and (is_meant or CODE.search(text) or any(mention.points for mention in said))):
        return said
    index, sought = CellIndex(known.cells), list(dict.fromkeys(_sought(said)))[:MOST_SEARCHED]
    for at in sorted(known.unlisted) if sought else ():
        # Prose holds any word, so it counts only where the question names its column or the rows.
        if not table.columns[at].is_prose or any(m.is_own or m.names([at]) or m.cue == "row" for m in said):
            found = search(table, at, sought)
            index.common |= {word for word, cells in zip(sought, found, strict=True) if len(cells) == MOST_MATCHES}
            index.add(at, dict.fromkeys(cell for cells in found for cell in cells), at in known.identifiers)
    return _cut(text, words, periods, known, index)


def _sought(said: Sequence[TableMention]) -> Iterator[str]:
    """What a cell would hold of the words that have no sure meaning yet. Chinese goes by pairs of characters."""
    for before, mention in pairwise([TableMention(""), *said]):
        is_sure = mention.cue or mention.is_filler or mention.is_own or WHOLE in mention.columns.values()
        is_sure = is_sure or bool(mention.cells and not mention.is_fragment and mention.number is None)
        if not (is_sure or (mention.number is not None and before.cue in COMPARING)):
            stems = [] if mention.period and len(mention.text) > 4 else phrase(mention.text)
            is_chinese = len(stems) > 1 and all(len(stem) == 1 and not stem.isascii() for stem in stems)
            yield from map("".join, pairwise(stems)) if is_chinese else (stem.rstrip("i") or stem for stem in stems)


def _cut(
    text: str, tokens: Sequence[StemmedToken], periods: Sequence[Period], lexicon: Lexicon, index: CellIndex
) -> list[TableMention]:
    """The cut that explains most, in the longest runs."""
    best: list[tuple[float, list[tuple[TableMention, int, int]]]] = [
        (-1 if at else 0, []) for at in range(len(tokens) + 1)
    ]
    for at in range(len(tokens)):
        for end, weight, mention in _from(text, tokens, at, periods, lexicon, index):
            score = best[at][0] + weight * (end - at) ** 1.3
            if score > best[end][0]:
                best[end] = (score, [*best[at][1], (mention, tokens[at].start, tokens[end - 1].end)])
    found: list[TableMention] = []
    for number, (mention, start, end) in enumerate(cut := best[-1][1]):
        is_acronym = len(mention.text) > 1 and mention.text.isupper() and not text.isupper()
        if is_acronym and (mention.is_filler or mention.cue == "it"):
            mention = TableMention(mention.text)  # IT and US are names
        gap = text[cut[number - 1][2] : start]
        if found and mention.is_unknown and found[-1].is_unknown and gap in ("", " "):
            found[-1] = TableMention(found[-1].text + gap + text[start:end])  # one name, or one Chinese word
        else:
            found.append(replace(mention, clause=len(re.findall("[，；。？]|[,;.?] ", text[:start]))))
    return found


def _from(
    text: str, tokens: Sequence[StemmedToken], at: int, periods: Sequence[Period], lexicon: Lexicon, index: CellIndex
) -> Iterator[tuple[int, float, TableMention]]:
    words, stems = vocabulary(), [token.stem for token in tokens]

    def until(end: int) -> str:
        return text[tokens[at].start : tokens[end - 1].end]

    yield at + 1, 0, TableMention(until(at + 1))
    if (amount := NumberReader([each.replace(",", "") for each in stems] + [""] * 4).cardinal(at)) and stems[at] != "a":
        is_compared = any(words.cues.get(tuple(stems[max(at - n, 0) : at])) in (*COMPARING, "most") for n in (1, 2, 3))
        if stems[at][0].isdecimal() or is_compared or stems[at - 1] == "前" or stems[at] not in ("one", "一"):
            cells = index.get(tuple(stems[at : amount[1]]))
            yield (
                amount[1],
                1.25 if is_compared else 1.02,
                TableMention(until(amount[1]), number=amount[0], cells=cells),
            )
    for period in periods:
        if period.span[0] <= tokens[at].start and not (at and tokens[at - 1].start >= period.span[0]):
            end = sum(token.start < period.span[1] for token in tokens)
            if end > at:
                yield end, 1.15 if lexicon.dates or lexicon.years else 0.9, TableMention(until(end), period=period)
    if code := CODE.match(text, tokens[at].start):
        yield sum(token.start < code.end() for token in tokens), 0.8, TableMention(code[0])
    for end in range(at + 1, min(len(tokens), at + LONGEST_PHRASE) + 1):
        yield from ((end, *each) for each in _meanings(tuple(stems[at:end]), until(end), lexicon, index))


def _meanings(said: Phrase, text: str, lexicon: Lexicon, index: CellIndex) -> Iterator[tuple[float, TableMention]]:
    words = vocabulary()
    cue, columns = lexicon.superlatives.get(said) or (words.cues.get(said, ""), lexicon.names.get(said, {}))
    named, is_own, is_neutral = max(columns.values(), default=0), said in lexicon.own, said in words.neutral
    cells, holders = index.get(said), index.get(said, is_fragment=True)
    is_in_table = is_own or named >= PART or cells or holders
    is_named = named == WHOLE
    is_filler = (said in words.filler and not (is_named and len(text) > 3)) or (is_neutral and not is_in_table)
    if is_named and ((len(said) > 1 and text.isascii()) or cue in YIELDING):
        cue = ""
    grain = GRAINS.get("".join(said), "")
    word = TableMention(text, cue, columns, grain=grain, is_own=is_own, is_filler=is_filler)
    if not word.is_unknown:
        yield 1.1 if is_named else 1 if cue or named > FAINT or is_filler or grain else 0.95 if is_own else 0.85, word
    is_common = all((each,) in words.filler or (each,) in words.cues for each in said) and text.isascii()
    if len(said) == 1 and said[0].isdecimal():
        return  # it is a number, which may yet turn out to be a cell
    if cells:
        # A cell such as "A", "IT" or "Open" is meant only where it is written so, or nothing else can be.
        is_exact = any(text in own for own in cells.values()) and not text.islower()
        if not is_common or is_exact or (len(text) > 3 and not cue):
            yield 1.05 if is_named else 1.2, replace(word, cue="", is_filler=False, cells=cells)
    elif holders:
        is_edged = text.isascii() and {said[:1], said[-1:]} & words.filler
        if not (is_common or is_edged or cue or is_filler or "".join(said).isdecimal()):
            is_cut = any(word in "".join(said) for word in index.common)
            yield 0.9, TableMention(text, cells=holders, is_fragment=True, is_cut=is_cut)
    negated = lexicon.names.get((said[0].removeprefix("un"), *said[1:]), {}) if said[0].startswith("un") else {}
    if negated.keys() & lexicon.flags:
        yield 1, TableMention(text, "not", negated)
