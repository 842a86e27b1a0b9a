"""Numbers in digits and in English or Chinese words. Each reader gives what it read and where that ends."""

from decimal import Decimal

from agent.language.numbers import NumberReader, is_digits
from agent.tools.calculator.reading.tokens import FRACTION_BAR
from agent.tools.calculator.tree import Node, node, number

Found = tuple[Node, int]
NUMERAL, FRACTION = "numeral", "fraction"
"""The notes on a sum that is only a number's spelling: in words, or with a bar as in 3/4."""
SPOKEN = "spoken-hundreds"
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")


class Numerals(NumberReader):
    """Fractions and ordinals too, as the calculator's trees."""

    def read(self, at: int) -> Found | None:
        """A number, a fraction or a mixed number."""
        found = self._fraction(at) or self._spoken(at) or self._mixed(at)
        if not found or not found[0].args:
            return found
        value, end = self._times_scale(*found)
        return value.noting(FRACTION if FRACTION_BAR in self.words[at:end] else NUMERAL), end

    def ordinal(self, at: int) -> Found | None:
        word, following = self.words[at : at + 2]
        if word.isdecimal() and following in ORDINAL_ENDINGS:
            return number(word), at + 2
        tens, ordinals = self.english["tens"], self.english["ordinals"]
        if word in tens and ordinals.get(following, 10) < 10:
            return number(tens[word] + ordinals[following]), at + 2
        return (number(ordinals[word]), at + 1) if word in ordinals else None

    def starts_fraction(self, at: int) -> bool:
        return bool(self._fraction(at))

    def _fraction(self, at: int) -> Found | None:
        if self.words[at + 1] == FRACTION_BAR and is_digits(self.words[at]) and is_digits(self.words[at + 2]):
            end = at + 3 + (self.words[at + 3] in ORDINAL_ENDINGS)
            return node("/", number(self.words[at]), number(self.words[at + 2])), end
        for top, end in filter(None, [self.small(at), (Decimal(1), at + (self.words[at] in ("a", "an")))]):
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
        if not 0 < hundreds < 10 or self.words[at + 1] not in self.english["tens"] or not (rest := self.small(at + 1)):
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
