"""The calculator's answers, in the message's language."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Context, Decimal, Inexact
from fractions import Fraction
from math import floor
from pathlib import Path

from agent.language.units import units
from agent.text import Language, Phrases, code, literal
from agent.tools.calculator.arithmetic.evaluate import Evaluation, evaluate
from agent.tools.calculator.errors import MAX_DIGITS, MAX_NESTING, MAX_WORDS, CalculatorError
from agent.tools.calculator.reading.requests import Sum
from agent.tools.calculator.tree import Node, holds, node, rational, rewritten, walk, written

say = Phrases(Path(__file__).with_name("phrases.toml"))
LONGEST_SUMMARY = 80
LONGEST_DECIMAL = 40
LIMITS = {"digits": f"{MAX_DIGITS:,}", "nesting": str(MAX_NESTING), "most": f"{MAX_WORDS:,}"}


def abridged(expression: str) -> str:
    return expression if len(expression) <= LONGEST_SUMMARY else f"{expression[:LONGEST_SUMMARY]}…"


def as_message(tree: Node) -> str:
    """The sum as a person would type it, for an offer: 1579 * 10%."""
    spaced = re.sub(r"(?<=[\d)%])([-+*/])", r" \1 ", written(tree))
    return re.sub(r"(?<=\* )\(([\d.]+) / 100\)|(?<=\(1 [-+] )([\d.]+) / 100(?=\))", r"\1\2%", spaced)


def refusal(why: CalculatorError, expression: str, language: Language) -> str:
    cause = say(why.cause, language, **LIMITS, **{name: code(text) for name, text in why.details.items()})
    return say("no-value", language, expression=code(abridged(expression)), cause=cause) if expression else cause


def by_model(left_out: Sequence[str], language: Language) -> str:
    said = say("comma", language).join(map(literal, left_out))
    return say("by-model-without" if left_out else "by-model", language, said=said)


def question(options: Sequence[str], language: Language) -> str:
    listed = "\n".join(f"{number}. {code(abridged(option))}" for number, option in enumerate(options, 1))
    return say("which-of-two" if len(options) == 2 else "which", language, options=listed)


def result(found: Sum, expression: str, outcome: Evaluation, language: Language) -> str:
    tree = inner = found.tree
    while inner.name in ("round", "sigfig"):
        inner = inner.args[0]
    symbol = inner.args[-1].text if inner.name == "convert" else found.unit if found.follows else ""
    unit = "%" if "as-percent" in inner.notes else symbol and f" {symbol}"
    if tree.name == "convert":
        expression = " + ".join(map(written, tree.args[:-1]))
    sides = [
        code(expression),
        *_fraction(tree, expression, outcome),
        _equals(outcome, unit, "**"),
        *_also(tree, outcome),
    ]
    line = say("converted" if tree.name == "convert" else "calculated", language, sum=" ".join(sides))
    if found.expected:
        line = say("agrees" if _agrees(outcome, evaluate(found.expected)) else "differs", language, line=line)
    return "\n\n".join(filter(None, [line, say("space", language).join(_conventions(tree, language))]))


def formula(tree: Node, language: Language) -> str | None:
    """How two temperature scales relate, where no temperature was given: one degree of each would mislead."""
    if tree.name != "convert" or "no-amount" not in tree.args[0].notes:
        return None
    source, target = tree.args[0].args[1], tree.args[-1]
    if units()[source.text].kind != "temperature":
        return None
    zero, one = (_converted(Fraction(amount), source, target).exact or Fraction(0) for amount in (0, 1))
    scale = "" if one - zero == 1 else f" × {one - zero}"
    if 100 % zero.denominator == 0:
        right = f"{source.text}{scale}{_plus(zero)}"
    else:
        right = f"({source.text}{_plus(zero / (one - zero))}){scale}"
    return say("converted", language, sum=code(f"{target.text} = {right}"))


def _plus(offset: Fraction) -> str:
    return f" {'−' if offset < 0 else '+'} {written(rational(abs(offset)))}" if offset else ""


def _converted(amount: Fraction, source: Node, target: Node) -> Evaluation:
    return evaluate(node("convert", node("measure", rational(amount), source), target))


def _equals(outcome: Evaluation, unit: str = "", emphasis: str = "") -> str:
    digits, sign = outcome.digits, "="
    if outcome.exact is None or outcome.exact != digits:
        sign = "≈"
        if outcome.exact is not None:
            with suppress(Inexact):
                digits, sign = Context(LONGEST_DECIMAL, traps=[Inexact]).divide(*outcome.exact.as_integer_ratio()), "="
    # Noughts that stand in for digits that were rounded away would look exact.
    plain = digits.adjusted() > -12 and (sign == "=" or digits.adjusted() < 12)
    shown = f"{digits:f}" if plain else f"{digits:e}".replace("+", "")
    return f"{sign} {emphasis}{shown}{unit}{emphasis}"


def _fraction(tree: Node, expression: str, outcome: Evaluation) -> Iterator[str]:
    """The value as a fraction, for someone who works in them or asked for one."""
    value = outcome.exact
    if value is None or value.denominator == 1 or max(abs(value.numerator), value.denominator) > 10**12:
        return
    in_fractions = any("fraction" in part.notes or "numeral" in part.notes for part in walk(tree))
    if (
        "as-fraction" in tree.notes or (in_fractions and not holds(tree, "round") and "instead" not in tree.notes)
    ) and str(value) != expression:
        yield f"= {value}"


def _also(tree: Node, outcome: Evaluation) -> Iterator[str]:
    """The second unit of "in feet and inches" or "in metres and miles"."""
    second = next((note.removeprefix("also ") for note in tree.notes if note.startswith("also ")), None)
    if not second or tree.name != "convert" or outcome.exact is None:
        return
    first, other = tree.args[-1], Node("unit", text=second)
    if units()[first.text].minor == second and outcome.exact > 0:
        whole = floor(outcome.exact)
        sign, rest = _equals(_converted(outcome.exact - whole, first, other)).split()
        yield f"{sign} {Decimal(whole)} {first.text} {rest} {second}"
    else:
        yield _equals(_converted(outcome.exact, first, other), f" {second}")


def _agrees(outcome: Evaluation, expected: Evaluation) -> bool:
    if outcome.exact is not None and outcome.exact == expected.exact:
        return True
    return outcome.exact is expected.exact is None and outcome.digits == expected.digits


def _conventions(tree: Node, language: Language) -> Iterator[str]:
    parts = list(walk(tree))
    notes = [note for part in parts for note in part.notes]
    notes += [units()[part.text].note for part in parts if part.name == "unit"]
    for note in dict.fromkeys(notes):
        if f"note-{note}" in say.table:
            yield say(f"note-{note}", language)
        if note == "radians":
            with suppress(CalculatorError):  # as with tan(90)
                yield say("in-degrees", language, value=_equals(evaluate(rewritten(tree, _in_degrees))))


def _in_degrees(part: Node) -> Node:
    return node(part.name, node("degrees", *part.args)) if "radians" in part.notes else part
