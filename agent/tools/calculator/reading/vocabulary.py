"""The grammar's data files, compiled on first use."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agent.language.automaton import Compiler, State, either, sharing_holes
from agent.language.numbers import number_words
from agent.language.units import NAMED, singulars, unit_names
from agent.text import toml_beside
from agent.tools.calculator.tree import Node, node, number

LEVELS = ("sum", "product", "phrase", "of", "beside", "words", "power", "mark", "atom")
"""How tightly an operator binds, the loosest first."""
GRAMMARS = ("symbols", "english", "english-questions", "chinese", "chinese-questions", "conversions")
TABLES = ("operands", "leads", "questions", "steps", "follow-ups", "second-thoughts", "measures", "operations")
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
IMPLIED = "implied"
"""The note on a number that a rule brought, such as the 2 of "squared"."""


class Rule(NamedTuple):
    """Of two rules that match equally well, the earlier in its file wins."""

    order: int
    meaning: Node


class Vocabulary:
    def __init__(self) -> None:
        words, numerals = toml_beside(__file__, "vocabulary.toml"), number_words()
        self.spellings: dict[str, str] = words["spellings"]
        self.look_alikes: list[str] = words["look-alikes"]["phrases"]
        self.english: dict[str, dict[str, int]] = numerals["english"]
        self.chinese: dict[str, dict[str, int]] = numerals["chinese"]

        compiler = Compiler(NAMED | words["named"], kind="sum")
        self.phrases = {name: compiler.table([(pattern, name)]) for name, pattern in words["phrases"].items()}
        self.units = unit_names(compiler)
        self.labels = {*self.units.words, *self.phrases["things"].words}
        """The words that a unit, or the name of what is counted, may start with."""
        self.spellings = singulars(self.units) | self.spellings

        self._compiler, self._grammars = compiler, [toml_beside(__file__, f"{name}.toml") for name in GRAMMARS]
        self._functions: dict[str, dict[str, str]] = toml_beside(__file__, "functions.toml")
        self.tables = {name: self._rules(name) for name in TABLES}
        operators = [self._rules(level) for level in LEVELS]
        self.operators = {level: sharing_holes(either(operators[index:])) for index, level in enumerate(LEVELS)}
        """For each level, the operators that bind at least as tightly."""

        self.numerals = {word for table in (*self.english.values(), *self.chinese.values()) for word in table}
        self.numerals |= {"a", "an", "point"}
        self.amounts = {*self.numerals, *self.labels, *self.phrases["constant"].words}
        """A request that stands by itself has digits, or one of these words."""
        self.known = compiler.words | self.numerals | set(numerals["joining"])
        self.spellings = {form: word for form, word in self.spellings.items() if form not in self.known}
        self.typos = {form: word for word in words["typos"]["of"] for form in near(word)}
        self.standing_for = Compiler().table((pattern, values) for pattern, values in numerals["standing-for"].items())

    def _rules(self, table: str) -> State[Rule]:
        written = (rule for grammar in self._grammars for rule in grammar.get(table, {}).items())
        rules = (rule for means, patterns in written for pattern in patterns for rule in self._each(pattern, means))
        return self._compiler.table(
            (pattern, Rule(order, _meaning(means))) for order, (pattern, means) in enumerate(rules)
        )

    def _each(self, pattern: str, means: str) -> Iterator[tuple[str, str]]:
        """A rule that names a group of functions stands for one rule for each of them."""
        group = next((name for name in self._functions if f"<{name}>" in pattern), None)
        if not group:
            yield pattern, means
            return
        for function, names in self._functions[group].items():
            yield pattern.replace(f"<{group}>", f"({names})"), _applied(function, means)


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary()


def near(word: str) -> list[str]:
    """The word, and it less each letter. Words that are one slip apart have one of these in common."""
    return [word, *(word[:index] + word[index + 1 :] for index in range(len(word)))]


def _applied(function: str, means: str) -> str:
    """`f` is the function itself, and `f(x)` is the function with x for its `a`."""
    return function if means == "f" else re.sub(r"\bf(\(.*\))", lambda call: re.sub(r"\ba\b", call[1], function), means)


@cache
def _meaning(text: str) -> Node:
    """A rule's meaning: an expression in Python's syntax over its holes, then perhaps `#` and its notes."""
    expression, _, notes = text.partition("#")
    return _template(ast.parse(expression.strip(), mode="eval").body).noting(*notes.split())


def _template(syntax: ast.expr) -> Node:
    match syntax:
        case ast.Constant(value):
            return number(str(value)).noting(IMPLIED)
        case ast.Name(name):
            return node(name)
        case ast.UnaryOp(ast.USub(), operand):
            return node("negative", _template(operand))
        case ast.BinOp(left, operator, right):
            return node(OPERATORS[type(operator)], _template(left), _template(right))
        case ast.Call(ast.Name(name), args):
            return node(name, *map(_template, args))
    raise ValueError(f"Not a rule's meaning: {ast.unparse(syntax)}")
