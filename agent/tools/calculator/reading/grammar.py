"""Reads words by the rules in the data files.

An expression is an operand followed by operators, each of which takes what stands before it as `a`. Every reader
gives all the ways in which it could stop, the longest first, and the rule around it picks one that lets it go on.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal

from agent.language.automaton import State, ends, matches
from agent.language.numbers import is_digits
from agent.language.units import units
from agent.tools.calculator.arithmetic.conversion import is_subdivision
from agent.tools.calculator.errors import MAX_NESTING, CalculatorError
from agent.tools.calculator.reading.meanings import RuleDoesNotApply, built
from agent.tools.calculator.reading.numerals import Found, Numerals
from agent.tools.calculator.reading.vocabulary import Rule, vocabulary
from agent.tools.calculator.tree import THAT, Node, holds, node, number

LOOK_AHEAD = ("",) * 6
JOINTS = ("plus", "minus", "listing", "beside-measure")
NOTHING = node("nothing")


class SumParser:
    """A method named `of_x` fills the holes of kind x.

    `loose` lets a number carry a unit that nothing converts, as in "15% of 80 kg". It is for a second try, because
    it would take the unit out of "pi/2 radians in degrees". `apart` takes 100,200 as two numbers.
    """

    def __init__(self, words: Sequence[str], *, loose: bool = False, apart: bool = False) -> None:
        self.words = [*words, *LOOK_AHEAD]
        self.loose = loose
        self.numerals = Numerals(self.words, apart)
        self.vocabulary = vocabulary()
        self._read: defaultdict[str, dict[int, Sequence[Found]]] = defaultdict(dict)
        self._depth = 0
        self._last_naming = max((at for at, word in enumerate(words) if word in ("的", "之")), default=0)

    def fill(self, kind: str, at: int) -> Sequence[Found]:
        if (known := self._read[kind].get(at)) is not None:
            return known
        self._depth += 1
        if self._depth > 2 * MAX_NESTING + 8:  # a bracket is an operand and an expression
            raise CalculatorError("too-deep")
        found: Sequence[Found]
        if kind in self.vocabulary.operators:
            found = self.continued(self.fill("operand", at), kind)
        elif kind in self.vocabulary.tables:
            found = self.by_rules(self.vocabulary.tables[kind], at)
        else:
            reader: Callable[[int], Sequence[Found]] = getattr(self, f"of_{kind}")
            found = reader(at)
        self._depth -= 1
        # Most readers find nothing, and an empty list kept for each would keep the garbage collector busy.
        self._read[kind][at] = found or ()
        return found

    def phrase(self, name: str, at: int) -> list[int]:
        """Where a phrase of vocabulary.toml that starts here may end, the furthest first."""
        return ends(self.vocabulary.phrases[name], self.words, at)

    def by_rules(self, rules: State[Rule], at: int, left: Node | None = None) -> list[Found]:
        found: list[Found] = []
        for end, rule, holes in matches(rules, self.words, at, self.fill):
            if not found or end != found[-1][1]:
                try:
                    found.append((built(rule.meaning, {"a": left, **holes} if left else holes), end))
                except RuleDoesNotApply:
                    continue
        return found

    def continued(self, starts: Sequence[Found], level: str = "sum") -> list[Found]:
        """Each start, and all that operators of this level or tighter make of it."""
        operators, reached = self.vocabulary.operators[level], {}
        waiting = list(reversed(starts))
        while waiting:
            left, at = waiting.pop()
            if at not in reached:
                reached[at] = left
                if self.words[at]:
                    waiting += reversed(self.by_rules(operators, at, left))
        return [(reached[end], end) for end in sorted(reached, reverse=True)]

    def of_operand(self, at: int) -> Sequence[Found]:
        return _longest_first([*self.fill("number", at), *self.by_rules(self.vocabulary.tables["operands"], at)])

    def of_opening(self, at: int) -> Sequence[Found]:
        """An expression that may begin with a list. Looking for one at every number would take quadratic time."""
        leads = self.fill("leads", at)
        return self.continued(_longest_first([*leads, *self.fill("operand", at)])) if leads else self.fill("sum", at)

    def of_number(self, at: int) -> Sequence[Found]:
        return _some(self.numerals.read(at)) if self._may_be_number(at) else ()

    def of_ordinal(self, at: int) -> Sequence[Found]:
        return _some(self.numerals.ordinal(at))

    def of_digits(self, at: int) -> Sequence[Found]:
        return [(number(self.words[at]), at + 1)] if is_digits(self.words[at]) else ()

    def of_figures(self, at: int) -> Sequence[Found]:
        """The decimals that follow a unit: 七二 in 一米七二 is 0.72."""
        said, end = self.numerals.figures(at)
        return [(number(f"0.{said}"), end)] if 0 < len(said) < 3 else ()

    def of_discount(self, at: int) -> Sequence[Found]:
        """The percentage that is left to pay: 七五, 75 and 7.5 折 are all 75."""
        if "折" not in self.words[at + 1 : at + 5]:
            return ()
        if at and not is_digits(self.words[at - 1]) and len(self.numerals.figures(at - 1)[0]) > 1:
            return ()  # 七五折 is not 7 at 五折.
        said, end = self.numerals.figures(at)
        value, end = (Decimal(said), end) if len(said) == 2 else self.numerals.cardinal(at) or (Decimal(0), at)
        return [(number(value * 10 if value <= 10 else value), end)] if 0 < value < 100 else ()

    def of_factor(self, at: int) -> Sequence[Found]:
        """What multiplies by standing beside: 3(4+5), 2 pi, (1+2)3."""
        beside = self.phrase("beside", at) or (self.words[at - 1] == ")" and is_digits(self.words[at]))
        return self.fill("words", at) if beside else ()

    def of_named(self, at: int) -> Sequence[Found]:
        """B in A加B的和. Without the glance ahead, a long plain sum would nest as deep as it is long."""
        return self.fill("phrase", at) if self._last_naming > at else ()

    def of_unbracketed(self, at: int) -> Sequence[Found]:
        """Takes no words. It keeps the rule for `sin x` from reading sin(2)^2 as the sine of 4."""
        return () if self.words[at] == "(" else [(NOTHING, at)]

    def of_unitless(self, at: int) -> Sequence[Found]:
        """Takes no words, where no unit follows. "In" before a unit is not the inch: 5 foot 10 in cm."""
        named = self.fill("unit", at)
        return () if named and not (self.words[at] == "in" and self.fill("unit", at + 1)) else [(NOTHING, at)]

    def of_loose(self, at: int) -> Sequence[Found]:
        """Takes no words, and only on the second try."""
        return [(NOTHING, at)] if self.loose else ()

    def of_unit(self, at: int) -> Sequence[Found]:
        named: list[tuple[int, str, dict[str, Node]]] = matches(self.vocabulary.units, self.words, at)
        return [(Node("unit", text=symbol), end) for end, symbol, _ in named]

    def of_label(self, at: int) -> Sequence[Found]:
        """A unit that only says what is being counted."""
        if not self.loose:
            return ()
        doubtful = self.phrase("no-label", at)
        return [(unit, end) for unit, end in self.fill("unit", at) if end not in doubtful]

    def of_currency(self, at: int) -> Sequence[Found]:
        return [(unit, end) for unit, end in self.fill("unit", at) if units()[unit.text].kind == "money"]

    def of_quantity(self, at: int) -> Sequence[Found]:
        """One measure or several together: 5 ft 10 in, 3 km - 200 m. In "5 km and 10 km" the second is `listed`."""
        found: list[Found] = []
        before: tuple[Node, ...] = ()
        sign = joint = ""
        while measures := self.fill("measures", at):
            ways = [(before + _joined(before, way, joint, sign), end) for way, end in measures]
            found += [(node("list", *parts), end) for parts, end in ways]
            before, at = ways[0]
            if joint := next((name for name in JOINTS if self.phrase(name, at)), ""):
                at = self.phrase(joint, at)[0]
            elif not self._may_be_number(at):
                break
            # A sign covers all of what follows it: 2 h - 1 h 20 min, and -5 ft 3 in.
            negative = not sign and before[0].args[0].name == "negative"
            sign = joint if joint in ("plus", "minus") else "minus" if negative else sign
        return _longest_first(found)

    def of_list(self, at: int) -> Sequence[Found]:
        """Two or more items, where the words that follow say where the last one ends."""
        items, starts = self._items(at)
        return [(node("list", *items, item), end) for item, end in self.fill("sum", starts[-1])] if items else ()

    def of_items(self, at: int) -> Sequence[Found]:
        """A list at the end of its rule, or its first two: "the product of the sum of 1 and 2 and 4"."""
        items, starts = self._items(at)
        counts = [len(items), 1] if len(items) > 1 and self.words[starts[1] - 1] == "and" else [len(items)]
        return [self._closed(items[:count], at, starts[count]) for count in counts if count]

    def of_anywhere(self, at: int) -> Sequence[Found]:
        """Takes no words. The hole before it then need not take all that it can."""
        return [(NOTHING, at)]

    def _closed(self, items: list[Node], first: int, last: int) -> Found:
        """The sum of "3 and 5 times 2" is doubled, as that of "2 times 3 and 4 times 5" is not."""
        tight = self.fill("phrase", last)[0]
        like_the_first = self.fill("phrase", first)[0][1] < self.fill("sum", first)[0][1]
        item, end = self.fill("sum", last)[0] if like_the_first or self.phrase("symbol", tight[1]) else tight
        return node("list", *items, item), end

    def _items(self, at: int) -> tuple[list[Node], list[int]]:
        """A list's items but the last, and where each of them all starts."""
        items, starts, spaced = [], [at], False
        while step := next(self._followed(starts[-1]), None):
            items.append(step[0])
            starts.append(step[1])
            spaced |= is_digits(self.words[step[1] - 1])
        if spaced and any(item.name == "-" for item in (*items, self.fill("sum", starts[-1])[0][0])):  # 3 -5 7
            return [], [at]
        return items, starts

    def _followed(self, at: int) -> Iterator[Found]:
        """Each item that another follows, and where that one starts. "And double it" is a step, and no item."""
        for item, end in self.fill("sum", at):
            spaced = is_digits(self.words[end - 1]) and is_digits(self.words[end])
            for start in [end] if spaced else self.phrase("separator", end)[:1]:
                if (following := self.fill("sum", start)) and not holds(following[-1][0], THAT.name):
                    yield item, start

    def _may_be_number(self, at: int) -> bool:
        return self.words[at] in self.vocabulary.numerals or is_digits(self.words[at])


def _some(found: Found | None) -> Sequence[Found]:
    return [found] if found else ()


def _longest_first(found: Iterable[Found]) -> list[Found]:
    return sorted(found, key=lambda way: -way[1])


def _joined(before: Sequence[Node], way: Node, joint: str, sign: str) -> tuple[Node, ...]:
    parts = way.args if way.name == "list" else (way,)
    if joint == "listing" and not is_subdivision(parts[0].args[1].text, before[-1].args[1].text):
        return (parts[0].noting("listed"), *parts[1:])
    if sign == "minus":
        parts = tuple(node("measure", node("negative", part.args[0]), part.args[1]) for part in parts)
    return tuple(part.noting("summed") for part in parts) if sign else parts
