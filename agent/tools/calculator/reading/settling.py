"""From the tree as it was worded to plain arithmetic, with the conventions that were taken on the way."""

from decimal import Decimal

from agent.language.units import units
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.reading.meanings import ONE
from agent.tools.calculator.reading.numerals import FRACTION
from agent.tools.calculator.reading.vocabulary import IMPLIED
from agent.tools.calculator.tree import Node, fold, holds, node, number, rewritten, walk

TRIGONOMETRY = ("sin", "cos", "tan", "cot", "sec", "csc")
KEEPING_THE_UNIT = ("+", "-", "negative", "abs", "round", "sigfig", "ceil", "floor", "min", "max", "mean", "median")
PERCENTAGE = "percentage"
HUNDRED = number(100).noting(IMPLIED)


def settled(tree: Node, *, labelled: bool, textbook: bool) -> Node:
    """`textbook` is for a request worded as at school, where A除B is B/A."""
    tree = rewritten(_unlabelled(tree) if labelled else tree, lambda part: _settled(part, textbook))
    if PERCENTAGE in tree.notes and tree.name in ("+", "-"):
        return node("*", tree, HUNDRED).noting("as-percent")
    return tree


def in_unit(tree: Node, unit: str) -> Node:
    """With each amount of the unit's kind converted to it: after 120 min, "plus 1 hour" adds 60."""
    target = Node("unit", text=unit)

    def converted(part: Node) -> Node:
        if part.name != "label" or part.args[1] == target or units()[part.args[1].text].kind != units()[unit].kind:
            return part
        if units()[unit].kind == "temperature":
            raise CalculatorError("adding-temperatures")
        return node("label", node("convert", node("measure", *part.args), target), target)

    return rewritten(tree, converted)


def unit_of(tree: Node) -> str:
    """The unit that a sum of labelled amounts still has. A ratio or a square has none."""

    def combined(part: Node, inner: list[str]) -> str:
        if part.name in ("label", "convert"):
            return part.args[-1].text
        if part.name == "*":
            return "" if all(inner) else "".join(inner)
        if part.name == "/":
            return "" if inner[1] else inner[0]
        return max(inner, default="") if part.name in KEEPING_THE_UNIT else ""

    return fold(tree, combined)


def with_pair(tree: Node) -> Node | None:
    """Puts in the two numbers that 它们 stands for, as in A与B的和除以它们的差."""
    pairs = {part.args for part in walk(tree) if "pair" in part.notes and not holds(part, "former")}
    if len(pairs) != 1:
        return None
    meant = dict(zip(("former", "latter"), pairs.pop(), strict=True))
    return rewritten(tree, lambda part: meant.get(part.name, part))


def _settled(part: Node, textbook: bool) -> Node:
    match part.name, part.args:
        case _, ():
            return part
        case "percent", (amount, whole):
            return node("/", amount, whole).noting(PERCENTAGE, *part.notes)
        case "negative", (inner,) if PERCENTAGE in inner.notes:
            return part.noting(PERCENTAGE)
        case "+" | "-", (a, b) if PERCENTAGE in b.notes:
            if PERCENTAGE in a.notes:
                return part.noting(PERCENTAGE)
            if a.text == "1" and ("bracketed" in part.notes or IMPLIED in a.notes):  # as in 80*(1+15%)
                return part
            return node("*", a, node(part.name, ONE, b)).noting("relative", *part.notes)
        case "/", (a, b) if "symbol" in part.notes and "beside" in b.notes and "bracketed" not in b.notes:
            return _left_to_right(a, b).noting("left-to-right", *part.notes)
        case "*", (a, _) if "beside" in part.notes and FRACTION in a.notes and "bracketed" not in a.notes:
            return part.noting("left-to-right")
        case "divides", (a, b):
            # Even a textbook sentence is meant the everyday way when it has the larger number first.
            larger_first = a.name == b.name == "number" and Decimal(a.text) > Decimal(b.text)
            turned = textbook and not larger_first
            return node("/", b, a).noting("divides-into") if turned else node("/", a, b).noting("divided-by")
        case name, (angle,) if name in TRIGONOMETRY and not holds(angle, "degrees", "pi", "asin", "acos", "atan"):
            return part if "in-radians" in part.notes else part.noting("radians")
        case "*", (a, b) if PERCENTAGE in b.notes and PERCENTAGE not in a.notes:  # 80*75/100 needs no brackets
            return Node("/", (node("*", a, b.args[0]), b.args[1]), notes=part.notes) if b.name == "/" else part
        case "log", (_,):
            return part.noting("log-ten")
        case "^", (base, _) if base.name == "negative" and "bracketed" not in base.notes:
            return part.noting("signed-base")
        case "convert", (*measures, target):
            return _agreeing(measures, target, any("dry" in each.notes for each in (part, *measures))).noting(
                *part.notes
            )
    return part


def _left_to_right(a: Node, factors: Node) -> Node:
    """8/2(2+2) is 8/2*(2+2)."""
    later = []
    while "beside" in factors.notes and "bracketed" not in factors.notes:
        factors, last = factors.args
        later.append(last)
    result = node("/", a, factors)
    for factor in reversed(later):
        result = node("*", result, factor)
    return result


def _agreeing(measures: list[Node], target: Node, dry: bool) -> Node:
    """The conversion with each unit taken in the sense that fits the others: ounces beside cups are fluid."""
    named = [part.args[1].text for part in measures]
    for goal in _senses(target.text, dry):
        fitting = [_sense_for(symbol, goal, dry) for symbol in named]
        if all(fitting):
            pairs = zip(measures, fitting, strict=True)
            measures = [Node("measure", (old.args[0], Node("unit", text=new)), notes=old.notes) for old, new in pairs]
            return node("convert", *measures, Node("unit", text=goal))
    return node("convert", *measures, target).noting("mismatched")


def _senses(symbol: str, dry: bool) -> list[str]:
    return [sense for sense in (symbol, *units()[symbol].otherwise) if not (dry and sense == "fl oz" != symbol)]


def _sense_for(symbol: str, goal: str, dry: bool) -> str:
    fitting = (sense for sense in _senses(symbol, dry) if units()[sense].kind == units()[goal].kind)
    return next((sense for sense in fitting if sense != goal or sense == symbol), "")


def _unlabelled(tree: Node) -> Node:
    """An angle's unit counts. Any other is dropped, which is sound only while all numbers have the same one."""
    tree = rewritten(tree, _with_angle)
    labels = sorted({part.args[1].text for part in walk(tree) if part.name == "label"})
    if labels == ["deg"] and holds(tree, *TRIGONOMETRY, "asin", "acos", "atan"):
        labels.append("rad")
    if len(labels) > 1:
        money = all(units()[symbol].kind == "money" for symbol in labels)
        raise CalculatorError("no-exchange-rates" if money else "mixed-units", source=labels[0], target=labels[1])
    return rewritten(tree, lambda part: part.args[0].noting(*part.notes) if part.name == "label" else part)


def _with_angle(part: Node) -> Node:
    if part.name not in TRIGONOMETRY:
        return part
    said = {inner.args[1].text for inner in walk(part) if inner.name == "label"}
    return rewritten(part, _angle).noting(*["in-radians"] * ("rad" in said))


def _angle(part: Node) -> Node:
    if part.name != "label":
        return part
    amount, unit = part.args
    if unit.text not in ("deg", "rad"):
        raise CalculatorError("different-kinds", source=unit.text, target="rad")
    return node("degrees", amount) if unit.text == "deg" else amount
