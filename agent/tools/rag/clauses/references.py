"""Reads the clauses that a message refers to."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from agent.language.numbers import number_words
from agent.language.patterns import NARROW, folded
from agent.tools.rag.clauses.vocabulary import CITED, words
from agent.tools.rag.vocabulary import FILE, NAME_WORD
from knowledge.clauses import Label
from knowledge.clauses.labels import COUNT, DOTTED, ENGLISH_KIND, ITEM, KINDS, NUMBER, PROVISIONS, number_of
from knowledge.reading.numbering import CHINESE, SPELT

MAX_MESSAGE = 300
MAX_REFERENCES = 10
ORDINALS = {word: str(place) for word, place in number_words()["english"]["ordinals"].items() if 0 < place <= 12}
LETTERS = frozenset("abcdefgh")
"""Those that cannot be Roman numerals in a list."""
ITEMS = rf"(?P<items>(?: ?\((?:{ITEM})\))*)"
AND, TO = r", ?and |, ?| ?& ?| and | or | vs\.? |[、和与及跟]", r" ?[-–~到至] ?| to | through "
REFERENCE = [
    re.compile(form)
    for form in (
        rf"(?<![a-z'])(?P<word>{ENGLISH_KIND})(?:[s§]?(?:\.? ?(?:no\.? ?|number |#)?(?=\d)| |(?<=art)\. )|(?<=§))"
        rf"(?P<number>(?!(?:i|a) (?!of|and|say)[a-z]|i'){NUMBER}){ITEMS}",
        rf"\b(?P<number>\d{{1,3}}(?=st|nd|rd|th)|{'|'.join(ORDINALS)})(?:st|nd|rd|th)? (?P<word>{ENGLISH_KIND})\b",
        rf"第 ?\(?(?P<number>{COUNT})\)? ?[大小]?(?P<word>部分|条款|[编章节条款项点步])"
        rf"(?P<added>之[{CHINESE}])?{ITEMS}项?",
        rf"第(?P<number>{COUNT})(?=(?:(?:{AND}|{TO})第?{COUNT})+(?P<word>[章节条款项步]))",
        rf"(?P<word>附件|附录|附表|条款|步骤) ?(?P<number>{COUNT}|[a-h](?![a-z])){ITEMS}",
        rf"(?<![\d.])(?P<number>{DOTTED}) ?(?P<word>条款|[节条款项]){ITEMS}",
    )
]
FURTHER = re.compile(
    rf"(?:{AND}|(?P<to>{TO}))第?(?P<number>(?![ai]\b){NUMBER}|{COUNT}|(?=\(\w+\)))(?P<word>[章节条款项步]?){ITEMS}"
)
NUMBER_ALONE = re.compile(
    rf"(?<![\w.$£€¥](?<![\u3400-\u9fff]))第?(?P<number>{DOTTED}|\d{{1,4}}|[{CHINESE}]+(?=[条(])|(?=\(\w+\)))"
    rf"(?P<added>[a-h]?)(?![\d%a-z]|\.\d)(?P<word>条?){ITEMS}"
)
WITHIN = re.compile(r",? ?(?:of |in |under )?(?:the )?|[的里中下]{1,2}")
WIDE = str.maketrans({wide: plain for wide, plain in NARROW.items() if plain in "().0123456789"} | {"\xa0": " "})


@dataclass(frozen=True)
class Reference:
    written: str
    labels: tuple[Label, ...]
    """Several where one lies in another: "Article IV, Section 2"."""


@dataclass(frozen=True)
class ClauseRequest:
    references: tuple[Reference, ...]
    rest: str
    """The message, folded, with a mark in place of the references."""
    is_worded: bool
    """A word such as "clause" stands with the number."""
    is_same: bool
    """It has no number, and may mean the last one again."""

    @property
    def label(self) -> Label:
        return self.references[0].labels[0]

    @property
    def is_compound(self) -> bool:
        return len(self.label.number) > 1 or len(self.references[0].labels) > 1

    @property
    def is_telling(self) -> bool:
        """It means nothing without a document, as "clause 4" and "section 2.2" do, and "Chapter 11" does not."""
        written, kind = str(self.label), self.label.kind
        return kind == "clause" or ("." in written and (kind in PROVISIONS or "(" in written))

    @property
    def is_text(self) -> bool:
        """It is spoken of as something to read: "what does 8(d) say about notice?"."""
        return (self.is_worded or self.is_compound) and self.stands_alone and bool(words().citing.search(self.rest))

    def is_bare(self, name: str = "") -> bool:
        """Whether it only asks what the clauses say."""
        return self._has_only(name) or bool(words().afterwards.search(self.rest))

    def names(self, name: str) -> bool:
        """Whether some unknown words must be a work's name, as in "what is nato article 5", and are no story."""
        return self._has_only(name) and not self.is_telling and not words().afterwards.search(self.rest)

    def _has_only(self, name: str) -> bool:
        """Whether, but for this name, it has only such words as "what does" and "say"."""
        return not NAME_WORD.search(words().small.sub(" ", self.rest.replace(name or FILE, " ", 1)))

    @property
    def stands_alone(self) -> bool:
        """The number is no part of a longer phrase, as it is in "section 8 housing" or 第一条短信."""
        return bool(words().ends_phrase.search(self.rest))


@lru_cache(maxsize=64)
def citing(text: str, before: Label | None = None) -> ClauseRequest | None:
    """`before` is the clause that was just quoted, after which "and 2.3?" or "and (c)?" is enough."""
    if len(text) > MAX_MESSAGE:
        return None
    plain = folded(text).translate(WIDE)
    worded = _worded(plain)
    if not (found := worded or _neighbour(plain, before) or _unworded(plain, before) or _same(plain, before)):
        return None
    references, rest, reached = list[Reference](), "", 0
    for start, end, label in found:
        between, last = plain[reached:start], references[-1] if references else None
        if last and WITHIN.fullmatch(between) and _may_lie_in(label, last, between):
            references[-1] = Reference(last.written + text[reached:end], (*last.labels, label))
        else:
            references.append(Reference(text[start:end] if worded and end > start else str(label), (label,)))
            rest += "" if last and re.fullmatch(f"{AND}|{TO}|", between) else between + CITED
        reached = end
    return ClauseRequest(
        tuple(references[:MAX_REFERENCES]), rest + plain[reached:], bool(worded), found[0][0] == reached
    )


def _may_lie_in(label: Label, reference: Reference, between: str) -> bool:
    return (label.kind == "item" and not between) or all(label.kind != other.kind for other in reference.labels)


def labels_in(text: str) -> set[Label]:
    """Those that a passage mentions."""
    return {label for _, _, label in _worded(folded(text).translate(WIDE))}


Placed = tuple[int, int, Label]


def _worded(plain: str) -> list[Placed]:
    placed: list[Placed] = []
    for found in sorted((m for form in REFERENCE for m in form.finditer(plain)), key=lambda m: m.start()):
        if not placed or found.start() >= placed[-1][1]:
            placed += _with_further(found)
    return placed


def _unworded(plain: str, before: Label | None) -> list[Placed]:
    """A number with no word is a clause's if it looks it, as 2.2 and 5(b) do, or if one was just quoted."""
    if not (found := NUMBER_ALONE.search(plain)):
        return []
    placed = _with_further(found, before)
    return placed if before or found["word"] or (found["number"] and len(placed[0][2].number) > 1) else []


def _neighbour(plain: str, before: Label | None) -> list[Placed]:
    """Reads "the next one"."""
    if not (before and (found := words().neighbour.search(plain))):
        return []
    (*outer, last), step = before.number, 1 if found["next"] else -1
    moved = str(int(last) + step) if last.isdecimal() else chr(ord(last) + step) if last in LETTERS else ""
    return [(*found.span(), replace(before, number=(*outer, moved)))] if moved.isalnum() else []


def _same(plain: str, before: Label | None) -> list[Placed]:
    """In "and in the handbook?", the number is understood."""
    at = lead.start() if (lead := re.search(r" (?:in|of|from) ", plain)) else len(plain.rstrip(" ?？.。!！"))
    return [(at, at, before)] if before else []


def _with_further(first: re.Match[str], before: Label | None = None) -> list[Placed]:
    """A reference, and the numbers that go on from it: "clauses 2.1, 2.3 and 4 to 6"."""
    placed = [(first.start(), first.end(), _label(first, before))]
    while found := FURTHER.match(first.string, placed[-1][1]):
        last = placed[-1][2]
        label, start = _label(found, last), found.start("number") - (found.string[found.start("number") - 1] == "第")
        is_quantity = len(label.number) < len(last.number) and found.string[found.end() :][1:2].isalpha()
        if found["number"] in SPELT or label.kind != last.kind or is_quantity:
            break
        ends = (last.number[-1], label.number[-1])
        if found["to"] and last.number[:-1] == label.number[:-1] and all(map(str.isdecimal, ends)):
            between = range(int(ends[0]) + 1, int(ends[1]))[:MAX_REFERENCES]
            placed += [(start, start, replace(label, number=(*label.number[:-1], str(at)))) for at in between]
        placed.append((start, found.end(), label))
    return placed


def _label(found: re.Match[str], before: Label | None) -> Label:
    parts = found.groupdict("")
    written = ORDINALS.get(parts["number"], parts["number"])
    number = number_of(written + parts.get("added", ""))
    if before and not number:
        number = before.number[:-1] or before.number
    kind = KINDS.get(parts["word"], before.kind if before else "")
    return Label(number + number_of(parts.get("items", ""), in_list=True), kind)
