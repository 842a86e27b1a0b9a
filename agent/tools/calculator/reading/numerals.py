"""Numbers in digits and in English or Chinese words. Each reader gives what it read and where that ends."""

from collections.abc import Sequence
from decimal import Decimal, localcontext

from agent.tools.calculator.reading.tokens import FRACTION_BAR, is_digits
from agent.tools.calculator.reading.vocabulary import vocabulary
from agent.tools.calculator.tree import UNROUNDED, Node, node, number

Amount = tuple[Decimal, int]
Found = tuple[Node, int]
NUMERAL, FRACTION = "numeral", "fraction"
"""The notes on a sum that is only a number's spelling: in words, or with a bar as in 3/4."""
SPOKEN = "spoken-hundreds"
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
UNITS_AFTER_THOUSAND = ("克", "米", "瓦", "卡", "焦", "帕")


class Numerals:
    """`words` ends with empty ones, to look ahead into. `apart` takes "two hundred and six" as two numbers."""

    def __init__(self, words: Sequence[str], apart: bool = False) -> None:
        self.words = words
        self.apart = apart
        self.english = vocabulary().english
        self.chinese = vocabulary().chinese

    def read(self, at: int) -> Found | None:
        """A number, a fraction or a mixed number."""
        found = self._fraction(at) or self._spoken(at) or self._mixed(at)
        if not found or not found[0].args:
            return found
        value, end = self._times_scale(*found)
        return value.noting(FRACTION if FRACTION_BAR in self.words[at:end] else NUMERAL), end

    def cardinal(self, at: int) -> Amount | None:
        word = self.words[at]
        if is_digits(word) and "e" in word:
            return Decimal(word), at + 1
        with localcontext(UNROUNDED):
            if not word.isascii() or (is_digits(word) and self.words[at + 1] in self.chinese["scales"]):
                return self._chinese(at)
            return self._english(at)

    def ordinal(self, at: int) -> Found | None:
        word, following = self.words[at : at + 2]
        if word.isdecimal() and following in ORDINAL_ENDINGS:
            return number(word), at + 2
        tens, ordinals = self.english["tens"], self.english["ordinals"]
        if word in tens and ordinals.get(following, 10) < 10:
            return number(tens[word] + ordinals[following]), at + 2
        return (number(ordinals[word]), at + 1) if word in ordinals else None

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

    def _fraction(self, at: int) -> Found | None:
        if self.words[at + 1] == FRACTION_BAR and is_digits(self.words[at]) and is_digits(self.words[at + 2]):
            end = at + 3 + (self.words[at + 3] in ORDINAL_ENDINGS)
            return node("/", number(self.words[at]), number(self.words[at + 2])), end
        for top, end in filter(None, [self._small(at), (Decimal(1), at + (self.words[at] in ("a", "an")))]):
            word = self.words[end]
            if word in self.english["parts"]:
                return node("/", number(top), number(self.english["parts"][word])), end + 1
            # "twenty fifth" is an ordinal, and so is "fifth" with nothing to be a fifth of.
            if top < 20 and word not in ("first", "second") and (bottom := self.ordinal(end)):
                counted = end > at and not (is_digits(word) and self.words[bottom[1]] != "of")
                if counted or self.words[bottom[1]] == "of":
                    return node("/", number(top), bottom[0]), bottom[1]
        return None

    def _spoken(self, at: int) -> Found | None:
        """Hundreds with the word left out: one forty four."""
        hundreds = self.english["ones"].get(self.words[at], 0)
        if not 0 < hundreds < 10 or self.words[at + 1] not in self.english["tens"] or not (rest := self._small(at + 1)):
            return None
        return number(hundreds * 100 + rest[0]).noting(SPOKEN), rest[1]

    def _mixed(self, at: int) -> Found | None:
        if not (amount := self.cardinal(at)):
            return None
        whole, end = number(amount[0]), amount[1]
        joined = self.words[end] == "and"
        if whole.text.isdecimal() and not self.apart and (joined or self.words[end + 1] == FRACTION_BAR):
            part, after = self._fraction(end + joined) or (None, end)
            if part and Decimal(part.args[0].text) < Decimal(part.args[1].text):
                scale = self.english["scales"].get(self.words[end - 1], 100)
                # "a dozen and a half" is 18.
                return node("+", whole, part if scale == 100 else node("*", part, number(scale))), after
        return whole, end

    def _times_scale(self, fraction: Node, at: int) -> Found:
        """Half a million; three quarters of a million is left to the grammar."""
        end = at + (self.words[at] == "a")
        scale = self.english["scales"].get(self.words[end])
        return (node("*", fraction, number(scale)), end + 1) if scale else (fraction, at)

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
        if (joined and (self.apart or is_digits(self.words[at + 1]))) or self._fraction(at + joined):
            return None
        return None if self.words[at + joined] in self.english["scales"] else self._english(at + joined, below)

    def _hundreds(self, at: int) -> Amount | None:
        word, scales = self.words[at], self.english["scales"]
        if word in scales and word != "k":
            value, end = Decimal(1), at
        elif word == "a" and self.words[at + 1] in scales:
            value, end = Decimal(1), at + 1
        elif small := self._small(at) or (word == "point" and (Decimal(0), at)):
            value, end = small
        else:
            return None
        if self.words[end] == "hundred":
            value, end = value * 100, end + 1
            joined = self.words[end] == "and"
            rest = None if joined and (self.apart or is_digits(self.words[end + 1])) else self._small(end + joined)
            if rest and rest[0] < 100 and self.words[rest[1]] != "hundred" and not self._fraction(end + joined):
                value, end = value + rest[0], rest[1]
        value, end = self._decimals(value, end)
        return (value, end) if end > at or word in scales else None

    def _small(self, at: int) -> Amount | None:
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
        if not said and (pair := self._small(at + 1)) and not pair[0] % 1:  # "three point fourteen"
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
