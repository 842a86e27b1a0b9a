"""The number with which a line begins: 2.2, (b), Article IV, 第十二条."""

import re
import unicodedata
from dataclasses import dataclass

from knowledge.reading.numbering import CHINESE, SPELT, counted

WORDS = {
    "part": "part title 编 部分",
    "chapter": "chapter chap ch 章",
    "schedule": "schedule appendix annex exhibit 附件 附录 附表",
    "article": "article art 条",
    "section": "section sec sect § 节",
    "clause": "clause subclause cl 条款",
    "rule": "rule regulation",
    "paragraph": "paragraph para subparagraph subsection 款",
    "item": "item point 项 点",
    "step": "step 步 步骤",
}
"""Each kind of clause with its words, the largest first."""
KINDS = {word: kind for kind, words in WORDS.items() for word in words.split()}
DIVISIONS = ("part", "chapter", "schedule")
PROVISIONS = ("article", "section", "clause", "rule", "paragraph")
"""People say any of these for any other."""

ENGLISH_KIND = "|".join(sorted((word for word in KINDS if word < "一"), key=len, reverse=True))
DOTTED = r"\d{1,3}(?:\.\d{1,3}){1,5}"
NUMBER = rf"(?:\d{{1,4}}(?:\.\d{{1,3}}){{0,5}}[a-z]?|[ivxl]{{1,7}}|{'|'.join(SPELT)}|[a-h])(?![a-z\d])"
COUNT = rf"(?:\d{{1,4}}(?:\.\d{{1,3}}){{0,5}}|[{CHINESE}]{{1,8}})"
ITEM = rf"\d{{1,3}}|[A-Za-z]|[ivx]{{2,5}}|[IVX]{{2,5}}|[{CHINESE}]{{1,3}}"
FORMS = [
    re.compile(form)
    for form in (
        rf"(?i:(?P<word>{ENGLISH_KIND})\.? ?(?P<number>{NUMBER}))(?=\s*$|[.:;)]|\s*[-–—]|\s+[^a-z\s])",
        rf"第 ?(?P<number>{COUNT}) ?(?P<word>部分|[编章节条步])(?P<added>之[{CHINESE}])?(?!的|规定|第)",
        rf"(?P<word>附件|附录|附表|步骤) ?(?P<number>{COUNT}|[A-H])",
        # In a table, a number may come behind its column's name.
        rf"(?:[^:;]{{1,12}}: (?={DOTTED};))?(?P<number>{DOTTED})(?=[.:;、]?(?:\s|$|[\u3400-\u9fff]))",
        rf"(?P<mark>[(（])(?P<number>{ITEM})[)）]",
        rf"(?P<number>{ITEM})(?P<mark>[.)](?=\s|[\u3400-\u9fff])|[、．）])",
        r"(?P<number>[①-⑳])",
    )
]
IN_HEADING = re.compile(r"(?P<number>\d{1,2})(?= +\D)")

Number = tuple[str, ...]
"""5(b) is ("5", "b"). Roman and Chinese numerals become digits, but for the small Roman ones of a list."""


@dataclass(frozen=True, slots=True)
class Label:
    number: Number
    kind: str = ""
    """One of `WORDS`, where a word stands with the number."""

    def __str__(self) -> str:
        return "".join(f".{part}" if part.isdecimal() else f"({part})" for part in self.number).lstrip(".")


@dataclass(frozen=True, slots=True)
class Marker:
    """A label as a document prints it."""

    label: Label
    look: str
    """What it shares with the others of its list, but for the numerals."""
    places: frozenset[tuple[str, int]]
    """Where it stands in each series that it may be of: (i) is the ninth letter, or the first Roman numeral."""
    end: int

    @property
    def dots(self) -> int:
        return sum(map(str.isdecimal, self.label.number[1:]))

    def is_like(self, other: "Marker") -> bool:
        return self.look == other.look and not dict(self.places).keys().isdisjoint(dict(other.places))

    def follows(self, other: "Marker") -> bool:
        return self.look == other.look and any((series, place - 1) in other.places for series, place in self.places)


def marker_of(line: str, *, is_heading: bool = False) -> Marker | None:
    indent = len(line) - len(line.lstrip(" \u3000\xa0"))
    forms = (*FORMS, IN_HEADING) if is_heading else FORMS
    if not (found := next(filter(None, (form.match(line, indent) for form in forms)), None)):
        return None
    written, parts = found["number"], found.groupdict("")
    kind = KINDS.get(parts.get("word", "").lower(), "")
    number = number_of(written + parts.get("added", ""), in_list=not kind and written.islower())
    if kind or len(number) > 1:
        return Marker(Label(number, kind), kind + "." * written.count("."), frozenset({("", 0)}), found.end())
    return Marker(Label(number), f"{indent // 2}{parts.get('mark')}{is_heading}", _places(written), found.end())


def number_of(written: str, *, in_list: bool = False) -> Number:
    parts = re.findall(rf"\d+|[a-z]+|之?[{CHINESE}]+", unicodedata.normalize("NFKC", written).lower())
    return tuple(
        part if in_list and part.isascii() and part.isalpha() else str(counted(part) or part) for part in parts
    )


def _places(written: str) -> frozenset[tuple[str, int]]:
    places, plain = set(), unicodedata.normalize("NFKC", written).lower()
    if place := counted(plain):
        series = "1" if written.isdecimal() else "i" if written.isascii() else "①" if written.isdigit() else "一"
        places.add((series.upper() if written.isupper() else series, place))
    if len(plain) == 1 and plain.islower():
        places.add(("A" if written.isupper() else "a", ord(plain) - ord("a") + 1))
    return frozenset(places)
