"""The quantities in a message, each with its unit, and the units that the answer is wanted in."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from agent.language.automaton import Compiler, State, matches
from agent.language.numbers import NumberReader, is_digits
from agent.language.patterns import folded
from agent.language.roles import QUESTION, STOP
from agent.language.units import NAMED, ratio, singulars, unit_names, units
from agent.records import Span
from agent.text import toml_beside

TOKEN = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d{1,15}(?:\.\d{1,9})?|(?<![\w.])\.\d+|[a-z]+(?:'[a-z]+)?|\S")
CODE = re.compile(r"(?<![a-z\d])[a-z]{1,2}$")
MEASURE_WORDS = tuple("个人件份张只杯瓶包盒本次支条")
MOST_MARKED = 30
"""Marks compare each quantity with all the others, and only short stories need them."""
WORDS = toml_beside(__file__, "quantities.toml")


@dataclass(frozen=True)
class Quantity:
    span: Span
    value: Fraction
    text: str = ""
    unit: str = ""
    """A symbol of units.toml, % for a share, or : for a time such as 5:30 whose unit was not said."""
    per: str = ""
    per_size: int = 1
    noun: str = ""
    """The word after it."""
    marks: str = ""
    """How it stands to the other quantities and to the question."""

    @property
    def kind(self) -> str:
        return units()[self.unit].kind if self.unit in units() else self.unit or "number"

    @property
    def traits(self) -> tuple[str, ...]:
        size = f"size {len(str(int(self.value)))} {self.value.denominator > 1}"
        per = f"per {units()[self.per].kind}" if self.per else "whole"
        spelt = "digits" if re.search(r"\d", self.text) else f"spelt {self.text[:5]}"
        return (
            self.kind,
            f"unit {self.unit}",
            per,
            f"{self.kind} {per}",
            size,
            spelt,
            self.text[-1:],
            *self.marks.split(),
        )


@dataclass(frozen=True)
class WantedUnit:
    unit: str = ""
    per: str = ""
    per_size: int = 1


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(WORDS["cues"][name], re.ASCII)


@cache
def _unit_names() -> State[str]:
    return unit_names(Compiler(NAMED))


@cache
def _spellings() -> dict[str, str]:
    plurals = {form: word for form, word in singulars(_unit_names()).items() if form not in _unit_names().words}
    return {form: word for form, word in (plurals | WORDS["spellings"]).items() if form not in WORDS["units"]}


def is_money(unit: str) -> bool:
    return unit in units() and units()[unit].kind == "money"


class QuantityFinder:
    """Finds the quantities in one text, from left to right."""

    def __init__(self, text: str) -> None:
        self.text, self.plain = text, folded(text).replace("％", "%").replace("：", ":")
        self.tokens = list(TOKEN.finditer(self.plain))
        words = [token[0].replace(",", "") if is_digits(token[0]) else token[0] for token in self.tokens]
        self.words = [f"0{w}" if w[0] == "." and w[1:] else _spellings().get(w, w) for w in words] + [""] * 8
        self.numbers, self.taken = NumberReader(self.words), set[int]()
        self.quantities = list(self._quantities())
        self.wanted = self._loose_units()
        if len(self.quantities) <= MOST_MARKED:
            self.quantities = [replace(each, marks=self._marks(each)) for each in self.quantities]

    @property
    def loose_currencies(self) -> set[str]:
        """Those that are named with no number, as in "what's that in pounds?"."""
        loose = (at for at, word in enumerate(self.words) if word and at not in self.taken)
        named = (found[0] if (found := self._unit(at)) else "GBP" * (self.words[at] == "pound") for at in loose)
        return set(filter(is_money, named))

    def _marks(self, own: Quantity) -> str:
        def is_like(one: str, other: str) -> bool:
            return one in units() and other in units() and units()[one].kind == units()[other].kind

        others = [each for each in self.quantities if each is not own and each.unit != "%"]
        marks = {
            "least": all(own.value < each.value for each in others),
            "most": all(own.value > each.value for each in others),
            "wanted": is_like(own.unit, self.wanted.unit),
            "wanted-per": is_like(own.unit, self.wanted.per),
            "per-wanted": is_like(own.per, self.wanted.unit),
            "other-wanted-per": any(is_like(each.unit, self.wanted.per) for each in others),
            "counts": any(is_like(own.unit, each.per) for each in others),
            "counted": any(is_like(own.per, each.unit) for each in others),
            "twin": any(
                is_like(own.unit, each.unit) or (own.noun == each.noun and own.noun.isalpha()) for each in others
            ),
        }
        return " ".join(mark for mark, holds in marks.items() if holds and own.unit != "%")

    def _phrase(self, table: str, at: int) -> tuple[str, int] | None:
        """The longest entry of one of quantities.toml's tables that starts here."""
        for end in range(at + 4, at, -1):
            said = "".join(self.words[at:end]) if not self.words[at].isascii() else " ".join(self.words[at:end])
            if self.words[end - 1] and said in WORDS[table]:
                return WORDS[table][said], end
        return None

    def _unit(self, at: int) -> tuple[str, int] | None:
        if own := self._phrase("units", at):
            return own if own[0] else None
        if self.words[at] == "pound" and not cue("weighing").search(self.plain):
            return None  # as likely money
        found: list[tuple[int, str, dict[str, None]]] = matches(_unit_names(), self.words, at)
        return (found[0][1], found[0][0]) if found else None

    def _per(self, at: int, *, bare: bool = False) -> tuple[str, int, int] | None:
        """As in "a kilo", "per 100 km", "weekly" and 每小时: the unit, how many of it, and the end."""
        if named := self._phrase("per", at):
            return named[0], 100 if self.words[at] == "百" else 1, named[1]
        if self.words[at] not in WORDS["cues"]["per"].split():
            return None
        at += 1 + (self.words[at + 1] in ("个", "/"))
        size = 100 if self.words[at] in ("100", "百") else 1
        if unit := self._unit(at + (size > 1)) or (self.words[at] == "月" and ("month", at + 1)):
            return (unit[0], size, unit[1]) if units()[unit[0]].kind != "money" else None
        return ("km", size, at + 1) if size > 1 and bare else None

    def _number(self, at: int) -> tuple[Fraction, str, int] | None:
        """A value, the unit that its wording implies, and its end."""
        words = self.words
        if named := self._phrase("numbers", at):
            return (Fraction(named[0].rstrip("%")), "%" * named[0].endswith("%"), named[1]) if named[0] else None
        if words[at : at + 3] == list("百分之") and (share := self.numbers.cardinal(at + 3)):
            return Fraction(share[0]) / 100, "%", share[1]
        if words[at] in ("k", "point", "千", "万", "百", "亿") or not (found := self.numbers.cardinal(at)):
            return None
        value, end = Fraction(found[0]), found[1]
        if words[end] == "k":
            value, end = value * 1000, end + 1
        if words[end - 1] == "k" and value <= 100_000 and cue("running").search(self.plain):
            return value / 1000, "km", end
        if words[end : end + 2] == list("分之") and (top := self.numbers.cardinal(end + 2)) and value:
            return Fraction(top[0]) / value, "%", top[1]
        if words[end] == ":" and len(words[end + 1]) == 2 and words[end + 1].isdecimal():
            return value + Fraction(words[end + 1]) / 60, ":", end + 2
        for start in (end - 1, end, end + 1) if words[end] == "and" else (end - 1, end):  # 3/4, 1 1/2
            over, bar, under = words[start : start + 3]
            if bar == "/" and over.isdecimal() and under.isdecimal() and int(over) < int(under) <= 16:
                return value * (start >= end) + Fraction(int(over), int(under)), "", start + 3
        if not is_digits(words[at]) and (pair := self.numbers.small(end + (words[end] == "-"))) and pair[0] < 10:
            value, end = (value + int(pair[0]), pair[1]) if words[end] == "-" else (value, end)
        if words[end] == "折" or (words[end + 1] == "折" and words[end] in self.numbers.chinese["digits"]):
            paid = Fraction(f"{value}{self.numbers.figures(end)[0]}") if words[end] != "折" else value
            return 1 - paid / (10 if paid < 10 else 100), "%", end + 1 + (words[end] != "折")
        if scaled := self._phrase("scales", end):
            return value * Fraction(scaled[0].rstrip("%")), "%" * scaled[0].endswith("%"), scaled[1]
        return value, "", end

    def _with_unit(self, value: Fraction, at: int) -> tuple[Fraction, str, int]:
        """With a half or a smaller unit that follows: 两斤半, 32块8, "1 hour 45"."""
        if half := self._phrase("halves", at):
            scale = self.numbers.english["scales"].get(self.words[half[1]], 1)
            value, at = (value + Fraction(1, 2)) * scale, half[1] + (scale > 1)
        found = self._unit(at) or self._unit(at + (self.words[at] in ("-", "个")))
        if half and self.words[at - 2 : at + 1] == list("个半月"):
            found = "month", at + 1
        if not found or (self.words[at : found[1]] == ["分"] and value >= 60):  # 9000分18期
            return value, "", at
        unit, end = found
        if half := self._phrase("halves", end):
            return value + Fraction(1, 2), unit, half[1]
        start = end + (self.words[end] in ("and", "零"))
        if value.denominator > 1 or self._per(start) or not (rest := self.numbers.cardinal(start)):
            return value, unit, end
        minor, after = self._unit(rest[1]) or ("", rest[1])
        if rest[0] % 1 or self._phrase("scales", rest[1]) or (self._per(rest[1]) and unit != "CNY" and not minor):
            return value, unit, end
        if self.words[end - 1] == "块" and minor in ("", "角") and rest[0] < 100:
            is_next = self.words[rest[1]] in MEASURE_WORDS or (
                self.words[start] == "一" and self.words[rest[1]].isalpha()
            )
            cents = Fraction(rest[0]) * (10 if rest[0] < 10 and self.words[end] != "零" else 1)
            return (value, unit, end) if is_next else (value + cents / 100, unit, after)
        smaller = units()[unit].minor or {"year": "month"}.get(unit)
        if smaller and (minor == smaller or (not minor and start == end and unit != "year")) and rest[0] < 60:
            return value + Fraction(rest[0]) * ratio(smaller, unit), unit, after
        return value, unit, end

    def _quantities(self) -> Iterator[Quantity]:
        at = 0
        while self.words[at]:
            is_idiom = (idiom := self._phrase("numbers", at)) and not idiom[0]
            if is_idiom or (self.words[at] == "一" and self._per(at) and not cue("bought").search(self._before(at))):
                at = idiom[1] if idiom and is_idiom else at + 1
                continue
            is_size = self.words[at] in ("100", "百") and at and self._per(at - 1)  # "litres per 100 km"
            if is_size or self._is_code(at) or not (found := self._number(at)):
                at += 1
                continue
            value, unit, end = found
            if unit == ":" and (said := self._unit(end)) and said[0] in ("min", "h"):
                unit, end = said
            elif not unit:
                value, unit, end = self._with_unit(value, end)
            if not unit and at and (sign := self._unit(at - 1)) and not self.words[at - 1].isalpha():
                unit = sign[0] if is_money(sign[0]) else ""
            unit, _, per = WORDS["rates"].get(unit, unit).partition("/")
            size, after = 1, end
            if not per and (rate := self._per(end, bare=True) or (self.words[end].isalpha() and self._rate_after(end))):
                per, size, after = rate
            span = self.tokens[at].start(), self.tokens[end - 1].end()
            if cue("me_too").search(self._before(at)) or cue("and_me").match(self.plain, span[1]):
                value += 1
            self.taken |= {*range(at - (not self.words[at - 1].isalnum()), after)}
            yield Quantity(span, value, self.text[slice(*span)], unit, per, size, self.words[end][:4])
            at = after

    def _is_code(self, at: int) -> bool:
        """Digits that are joined to the letters before them, as in A4 and Q3, but not in rs20, x4 or 5ft10."""
        joined = CODE.search(self._before(at)) if is_digits(self.tokens[at][0]) else None
        return bool(joined and joined[0] != "x" and not ((unit := self._unit(at - 1)) and is_money(unit[0])))

    def _rate_after(self, noun: int) -> tuple[str, int, int] | None:
        """The "a day" of "30 pages a day"."""
        return self._per(noun + 1) if self.words[noun + 1] in ("a", "an", "per", "/", "every", "each") else None

    def _before(self, at: int) -> str:
        return self.plain[max(self.tokens[at].start() - 30, 0) : self.tokens[at].start()]

    def _loose_units(self) -> WantedUnit:
        """A unit with no number is the question's, or else says what its neighbour is per: 一斤32块, "monthly rent"."""
        wanted, at = WantedUnit(), 0
        openings = [0, *(stop.end() for stop in STOP.finditer(self.plain))]
        while self.words[at]:
            rate, unit, start = self._per(at), self._unit(at), self.tokens[at].start()
            if at in self.taken or not (rate or unit) or self.words[at - 1].startswith("compound"):
                at += 1
                continue
            opening = openings[bisect(openings, start + 1) - 1]
            closing = stop.start() if (stop := STOP.search(self.plain, start)) else len(self.plain)
            own = [n for n, each in enumerate(self.quantities) if opening <= each.span[0] < closing]
            later = [n for n in own if self.quantities[n].span[0] > start]
            until = self.quantities[later[0]].span[0] if later else closing
            since = max([opening, *(self.quantities[n].span[1] for n in own if n not in later)])
            is_asked = QUESTION.search(self.plain, since, until) or (not own and closing >= len(self.plain) - 2)
            if rate and is_asked:
                wanted = replace(wanted, per=rate[0], per_size=rate[1])
            elif rate and own and not self.quantities[n := (later or own[-1:])[0]].per:
                self.quantities[n] = replace(self.quantities[n], per=rate[0], per_size=rate[1])
            elif unit and (unit[0] in WORDS["rates"] or cue("in_unit").search(self._before(at))):
                first, _, per = WORDS["rates"].get(unit[0], unit[0]).partition("/")
                wanted = replace(wanted, unit=first, per=per or wanted.per)
            at = rate[2] if rate else unit[1] if unit else at
        return wanted


def is_year(quantity: Quantity, text: str) -> bool:
    """Whether a number of this text may well name a year: "in 2025", 2025年."""
    start, end = quantity.span
    return any(found.start() <= start < found.end() <= end + 1 for found in cue("year").finditer(folded(text)))


def is_label(quantity: Quantity, text: str) -> bool:
    """Whether a number of this text says which one, and not how many: "clause 2.2", 第三条."""
    return bool(cue("numbering").search(folded(text[: quantity.span[0]])))


def quantities(text: str) -> list[Quantity]:
    return QuantityFinder(text).quantities
