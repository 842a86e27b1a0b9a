"""Numbers in digits and in English or Chinese words. Each reader gives what it read and where that ends."""

from collections.abc import Sequence
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, localcontext
from functools import cache
from typing import Any

from agent.text import toml_beside

Amount = tuple[Decimal, int]
UNROUNDED = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
UNITS_AFTER_THOUSAND = ("克", "米", "瓦", "卡", "焦", "帕")


@cache
def number_words() -> dict[str, Any]:
    return toml_beside(__file__, "numbers.toml")


def is_digits(word: str) -> bool:
    return word[:1].isdecimal()


class NumberReader:
    """`words` ends with empty ones, to look ahead into. `apart` takes "two hundred and six" as two numbers."""

    def __init__(self, words: Sequence[str], apart: bool = False) -> None:
        self.words, self.apart = words, apart
        self.english: dict[str, dict[str, int]] = number_words()["english"]
        self.chinese: dict[str, dict[str, int]] = number_words()["chinese"]

    def starts_fraction(self, at: int) -> bool:
        """For a reader that knows fractions: "a hundred and two thirds" does not hold 102."""
        return False

    def cardinal(self, at: int) -> Amount | None:
        word = self.words[at]
        if is_digits(word) and "e" in word:
            return Decimal(word), at + 1
        with localcontext(UNROUNDED):
            if not word.isascii() or (is_digits(word) and self.words[at + 1] in self.chinese["scales"]):
                return self._chinese(at)
            return self._english(at)

    def figures(self, at: int) -> tuple[str, int]:
        """Digits that are said one by one, as after a decimal point."""
        if self.words[at].isdecimal():
            return self.words[at], at + 1
        names = self.chinese["digits"] | self.english["ones"] | {"oh": 0, "o": 0}
        said = ""
        while names.get(self.words[at], 10) < 10 and self.words[at] != "两":
            said += str(names[self.words[at]])
            at += 1
        return said, at

    def _english(self, at: int, below: int | None = None) -> Amount | None:
        """Groups, each with a smaller scale than the one before: two million, five hundred thousand and six."""
        if not (group := self._hundreds(at)):
            return None
        value, end = group
        scale = self.english["scales"].get(self.words[end])
        if not scale or (self.words[end] == "k" and self.words[end + 1] in ("in", "to", "into")):
            return None if below and value >= below else group
        if below and value * scale >= below:
            return None
        value, end = value * scale, end + 1
        rest = None if self.words[end - 1] in ("k", "dozen") else self._rest(end, scale)
        return (value + rest[0], rest[1]) if rest else (value, end)

    def _rest(self, at: int, below: int) -> Amount | None:
        joined = self.words[at] == "and"
        if (joined and (self.apart or is_digits(self.words[at + 1]))) or self.starts_fraction(at + joined):
            return None
        return None if self.words[at + joined] in self.english["scales"] else self._english(at + joined, below)

    def _hundreds(self, at: int) -> Amount | None:
        word, scales = self.words[at], self.english["scales"]
        if word in scales and word != "k":
            value, end = Decimal(1), at
        elif word == "a" and self.words[at + 1] in scales:
            value, end = Decimal(1), at + 1
        elif small := self.small(at) or (word == "point" and (Decimal(0), at)):
            value, end = small
        else:
            return None
        if self.words[end] == "hundred":
            value, end = value * 100, end + 1
            joined = self.words[end] == "and"
            rest = None if joined and (self.apart or is_digits(self.words[end + 1])) else self.small(end + joined)
            if rest and rest[0] < 100 and self.words[rest[1]] != "hundred" and not self.starts_fraction(end + joined):
                value, end = value + rest[0], rest[1]
        value, end = self._decimals(value, end)
        return (value, end) if end > at or word in scales else None

    def small(self, at: int) -> Amount | None:
        word, ones = self.words[at], self.english["ones"]
        if is_digits(word):
            return None if "e" in word else (Decimal(word), at + 1)
        if word in self.english["tens"]:
            one = ones.get(self.words[at + 1], 0)
            one = one if one < 10 else 0
            return Decimal(self.english["tens"][word] + one), at + 1 + bool(one)
        return (Decimal(ones[word]), at + 1) if word in ones else None

    def _decimals(self, whole: Decimal, at: int) -> Amount:
        if self.words[at] not in ("point", "dot", "点") or whole % 1:
            return whole, at
        said, end = self.figures(at + 1)
        if not said and (pair := self.small(at + 1)) and not pair[0] % 1:  # "three point fourteen"
            said, end = str(pair[0]), pair[1]
        return (whole + Decimal(f"0.{said}"), end) if said else (whole, at)

    def _chinese(self, at: int) -> Amount | None:
        said, end = self.figures(at)
        if end - at > 2 and self.words[end] not in self.chinese["scales"]:  # 二零二四
            return self._decimals(Decimal(said), end)
        value, end = self._scaled(at, 10**16)
        if end == at:
            return None
        value, after = self._decimals(value, end)
        while after > end and (scale := self._scale(after, value)) >= 100:  # 三点五万
            value, after = value * scale, after + 1
        return value, after

    def _scaled(self, at: int, below: int, leading: bool = True) -> Amount:
        """A number under a limit, as its largest scale and what stands on either side: 三百万 二千."""
        value, end = self._digit(at, leading)
        last = 1
        while last < (scale := self._scale(end, value if leading else None)) < below:
            if end == at and not leading and scale != 10:
                break
            if last > 1 and scale < 10**4:  # 二十千 is no number
                break
            value, end, last = (value if end > at else Decimal(1)) * scale, end + 1, scale
            noughts = end
            while self.chinese["digits"].get(self.words[noughts]) == 0:
                noughts += 1
            rest, after = self._scaled(noughts, scale, leading=False)
            if after > noughts and rest < scale:
                # 一万二 is 12,000, while 一万零二 is 10,002.
                short = after == end + 1 and rest < 10 and len(self.words[end]) == 1 and self.words[end] != "十"
                value, end = value + (rest * (scale // 10) if short else rest), after
        return value, end

    def _digit(self, at: int, leading: bool) -> Amount:
        word = self.words[at]
        if is_digits(word) and "e" not in word:
            return Decimal(word), at + 1
        is_unit = word == "两" and not leading and self.words[at + 1] not in self.chinese["scales"]
        if word in self.chinese["digits"] and not is_unit:
            return Decimal(self.chinese["digits"][word]), at + 1
        return Decimal(0), at

    def _scale(self, at: int, leading: Decimal | None) -> int:
        """A character's scale, or 0. In 三千克 it belongs to the unit, and in 一万三千克 it does not."""
        if leading is not None and self.words[at] == "千" and self.words[at + 1] in UNITS_AFTER_THOUSAND:
            return 0
        return self.chinese["scales"].get(self.words[at], 0)
