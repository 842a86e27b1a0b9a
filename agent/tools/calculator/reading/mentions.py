"""The numbers that a text gives and those that an expression uses, for the guard to compare."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from agent.language.automaton import matches
from agent.tools.calculator.arithmetic.evaluate import evaluate
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.reading.grammar import SumParser
from agent.tools.calculator.reading.requests import read
from agent.tools.calculator.reading.tokens import tokens
from agent.tools.calculator.reading.vocabulary import IMPLIED
from agent.tools.calculator.tree import Node, walk


def numbers_in(text: str) -> set[Fraction]:
    """Every number that the text gives, without its sign: in digits, in words, or by a word such as "half"."""
    numbers: set[Fraction] = set()
    for apart in (False, True) if "," in text else (False,):
        grammar = SumParser([token.word for token in tokens(text, apart)])
        at = 0
        while grammar.words[at]:
            found, at = _numbers_at(grammar, at)
            with suppress(CalculatorError):  # too long to be any sum's operand
                numbers.update(found)
    return numbers


def operands(expression: str) -> list[Fraction] | None:
    """The numbers that an expression spells out, without their signs. None if the calculator cannot read it."""
    try:
        found = read(expression)
        if not found or found.expected:
            return None
        parts = reversed(list(walk(found.tree)))
        return [part.value for part in parts if part.name == "number" and IMPLIED not in part.notes]
    except CalculatorError:
        return None


def _numbers_at(grammar: SumParser, at: int) -> tuple[Iterator[Fraction], int]:
    """The numbers that start at a word, and where to look next."""
    standing: list[tuple[int, list[str], dict[str, Node]]] = matches(grammar.vocabulary.standing_for, grammar.words, at)
    spelt = [*grammar.of_number(at), *grammar.of_ordinal(at)]
    if standing and all(end <= standing[0][0] for _, end in spelt):
        return map(Fraction, standing[0][1]), standing[0][0]
    if (discount := grammar.of_discount(at)) and grammar.words[discount[0][1]] == "折":
        paid = discount[0][0].value
        return iter((paid, paid / 10, paid / 100, Fraction(10), Fraction(100))), discount[0][1]
    if not spelt:
        return iter(()), at + 1
    tree, end = max(spelt, key=lambda way: way[1])
    return _values(grammar, tree, at, end), end


def _values(grammar: SumParser, tree: Node, at: int, end: int) -> Iterator[Fraction]:
    yield from (part.value for part in walk(tree) if part.text)
    yield from (figure.value for each in range(at, end) for figure, _ in grammar.of_digits(each))
    value = evaluate(tree).exact or Fraction(0)
    yield value
    if "dozen" in grammar.words[at:end]:
        yield from (value / 12, Fraction(12))
    if grammar.phrase("percent", end) or grammar.words[max(at - 3, 0) : at] == list("百分之"):
        yield value / 100
    if grammar.words[end] == "成":
        yield from (value / 10, Fraction(10))
    if grammar.words[end : end + 2] == list("分之") and value:
        yield from (top.value / value for top, _ in grammar.of_number(end + 2) if top.text)
