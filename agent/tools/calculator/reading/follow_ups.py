"""What a follow-up does with the turn before: go on from its result, or ask its question again with a change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agent.language.numbers import is_digits
from agent.tools.calculator.reading.grammar import SumParser
from agent.tools.calculator.reading.settling import settled
from agent.tools.calculator.tree import THAT, Node, node, rewritten, walk

Stance = Literal["continues", "supposes", "replaces"]
LOOKS_ALIKE = 0.5
"""In powers of ten: how much nearer a corrected number must be to one old number than to any other."""


@dataclass(frozen=True)
class PreviousSum:
    """The turn before, as expressions: what was asked, and the shortest exact way to write its value."""

    asked: str
    """Empty where the value is another tool's."""
    value: str
    unit: str = ""
    stance: Stance = "continues"
    """Of the follow-up's words: "now", "what about" or "actually"."""
    options: tuple[str, ...] = ()
    """The readings that the user was asked to choose from."""


def stance_of(words: Sequence[str], *, amends: bool) -> Stance:
    grammar = SumParser(words)

    def says(phrase: str) -> bool:
        return any(grammar.phrase(phrase, at) for at in range(len(words)))

    if says("further") or says("onward"):
        return "continues"
    return "replaces" if says("replacing") else "supposes" if says("supposing") or amends else "continues"


def applied(step: Node, value: Node) -> Node:
    return rewritten(step, lambda part: value if part.name == THAT.name else part)


def readings(step: Node, asked: Node, result: Node | None, stance: Stance, *, names_it: bool) -> list[Node]:
    """A step such as "divide by 6" takes the place of the last one, or comes after it. Both, where both are fair."""
    onward = [applied(step, result)] if result else []
    if stance == "continues" or not any(part.text for part in walk(step)):
        return onward
    shape = settled(step, labelled=True, textbook=False)
    if base := _in_place_of_that(shape, _with_rate_apart(asked)):
        is_open = names_it or (stance == "supposes" and shape.name in ("+", "-"))
        return [applied(step, base).noting("instead"), *onward[:is_open]]
    if stance == "replaces" and asked.name in ("+", "-", "*", "/", "^") and not names_it:
        return [applied(step, asked.args[0]).noting("instead"), *onward]
    return onward


def again(before: Node, changed: Sequence[Node], earlier: PreviousSum, result: Node | None) -> list[Node]:
    """The last request with one thing changed: "and in feet?", "what about 10 km?", "and 20%?", "I meant 340"."""
    new = changed[0]
    if new.name == "swap" and all(one.text == "1" for one in new.args[0].args) and new.args[0].args:
        return _with_operation(before, new.args[0].name, new.args[1].name)
    if new.name == "swap":
        return _swapped(before, [part for part in walk(before) if part == new.args[0]], new.args[1])
    if before.name == "convert":
        *measures, target = before.args
        if new.name == "unit":
            return [node("convert", *measures, new)]
        if new.name == "measure":
            return [node("convert", *changed, target)]
        return [node("convert", node("measure", new, measures[0].args[1]), target)] if is_plain(new) else []
    if new.name == "unit":
        return [node("convert", node("measure", *result.args), new)] if result and earlier.unit else []
    before = _with_rate_apart(before)
    rates = [part.args[0] for part in walk(before) if _is_rate(part)]
    if new.name == "percent":
        return _swapped(before, rates, new.args[0]) if len(rates) == 1 else []
    is_whole = new.name == "whole" and (before.name in ("sqrt", "cbrt", "factorial") or len(rates) == 1)
    if is_whole or (is_plain(new) and earlier.stance != "continues"):
        new = new.args[0] if is_whole else new
        fixed = {id(n) for part in walk(before) if _holds_rate(part) for n in walk(part)}
        return _swapped(before, _likeliest([n for n in walk(before) if n.text and id(n) not in fixed], new), new)
    return []


def is_plain(tree: Node) -> bool:
    return tree.name == "number" or (tree.name == "negative" and is_plain(tree.args[0]))


def _swapped(tree: Node, olds: Sequence[Node], new: Node) -> list[Node]:
    def with_new(old: Node) -> Node:
        return rewritten(tree, lambda part: new if part is old else part).noting("instead")

    return [with_new(old) for old in reversed(olds) if is_digits(old.text)]


def _with_operation(tree: Node, old: str, new: str) -> list[Node]:
    """ "Plus, not times". Among several operations, another one would change what binds to what."""
    is_only = tree.name == old and all(map(is_plain, tree.args))
    return [node(new, *tree.args).noting("instead")] if is_only else []


def _likeliest(olds: list[Node], new: Node) -> list[Node]:
    """A slip is of about the same size as what was meant."""
    if len(olds) < 2 or new.name != "number" or not all(old.name == "number" and old.value for old in (*olds, new)):
        return olds
    gaps = [abs(math.log10(old.value) - math.log10(new.value)) for old in olds]
    return [old for old, gap in zip(olds, gaps, strict=True) if gap < min(gaps) + LOOKS_ALIKE]


def _is_rate(part: Node) -> bool:
    return part.name == "/" and part.args[1].text == "100" and bool(part.args[0].text)


def _holds_rate(part: Node) -> bool:
    """15/100, or 1-15/100."""
    return _is_rate(part) or (part.name in ("+", "-") and part.args[0].text == "1" and _is_rate(part.args[1]))


def _with_rate_apart(tree: Node) -> Node:
    """2000*6/100, from 2000的6%, as 6/100*2000."""
    if tree.name == "/" and tree.args[0].name == "*" and tree.args[1].text == "100":
        whole, rate = tree.args[0].args
        return node("*", node("/", rate, tree.args[1]), whole)
    return tree


def _in_place_of_that(shape: Node, tree: Node) -> Node | None:
    """What stands in the tree where the shape has "that", if the two differ in nothing else but their numbers."""
    found, pairs = None, [(shape, tree)]
    while pairs:
        ours, theirs = pairs.pop()
        if ours.name == THAT.name:
            found = theirs
        elif (ours.name, len(ours.args)) != (theirs.name, len(theirs.args)):
            return None
        else:
            pairs += zip(ours.args, theirs.args, strict=True)
    return found
