"""Which requests the calculator claims, and what it gives for those that it is sent."""

import re

from agent.contract import Reading, Request
from agent.language.units import units
from agent.records import Result
from agent.threads import in_thread
from agent.tools.calculator import wording
from agent.tools.calculator.arithmetic.evaluate import Evaluation, evaluate
from agent.tools.calculator.reading.faults import fault
from agent.tools.calculator.reading.look_alikes import look_alike
from agent.tools.calculator.reading.requests import Earlier, Sum, read
from agent.tools.calculator.refusal import CalculatorError
from agent.tools.calculator.tree import Node, rational, written

NAME = "calculator"
NOT_ARITHMETIC = ("algebra", "unknown", "unread", "nothing", "look-alike", "mixed-units", "needs-density")
"""Causes for which a language model may do better."""
SHORT = 80
PLAIN = re.compile(rf"(?!.*\*\*)[\d.+*/()-]{{1,{SHORT}}}")
"""A sum with no power or function, which takes less time than handing it to a thread."""


def prepare() -> None:
    """Compiles the grammar, and loads pint, numexpr and mpmath."""
    for text in ("1 km to mi", "sqrt(2)+sin(pi)"):
        reply(Request(text, input=text))


def parse(request: Request) -> Reading | None:
    try:
        found = read(request.text, _earlier(request))
        if not found or found.bare or _is_doubtful(found.tree) or look_alike(request.text):
            return None
        if request.amends and found.builds_on:
            return None  # After 960/8, "sorry, divided by 6" is not 120/6.
        expression = written(found.tree)
    except CalculatorError as refusal:
        # A sum that is past a limit is still the calculator's to refuse.
        is_sum = refusal.cause in ("too-long", "too-deep") and any(map(str.isdecimal, request.text))
        return Reading(wording.say("past-limit", request.language)) if is_sum else None
    return Reading(wording.abridged(expression), expression, found.follows)


async def answer(request: Request) -> Result:
    if PLAIN.fullmatch(request.input) and len(request.text) <= SHORT:
        return reply(request)
    return await in_thread(reply, request)


def reply(request: Request) -> Result:
    expression = ""
    try:
        found = _asked(request)
        expression = written(found.tree)
        if formula := wording.formula(found.tree, request.language):
            return Result(tool=NAME, ok=True, text=formula, memo={"asked": expression, "value": ""})
        outcome = evaluate(found.tree)
        text = wording.result(found, expression, outcome, request.language)
    except CalculatorError as refusal:
        text = wording.refusal(refusal, expression, request.language)
        return Result(tool=NAME, ok=False, text=text, offers="llm" if refusal.cause in NOT_ARITHMETIC else None)
    memo = {"asked": expression, "value": _exactly(outcome, expression)}
    return Result(tool=NAME, ok=True, text=text, value=f"{outcome.digits:f}", memo=memo)


def _asked(request: Request) -> Sum:
    if request.input != request.message:
        return _extracted(request)
    found = read(request.text, _earlier(request))
    if not found:
        raise fault(request.text)
    if found.bare and (request.follows or found.tree.name == "number" or "labelled" in found.tree.notes):
        raise CalculatorError("nothing")
    if not request.forced and look_alike(request.text) == "surely":
        raise CalculatorError("look-alike")
    return found


def _extracted(request: Request) -> Sum:
    """The expression's sum. Where the message says the same, its wording tells which conventions were taken."""
    try:
        worded = read(request.text, _earlier(request))
        if worded and written(worded.tree) == request.input:
            return worded
    except CalculatorError:
        pass  # The expression came from a model or a workflow, and stands by itself.
    if found := read(request.input):
        return found
    raise fault(request.input)


def _earlier(request: Request) -> Earlier | None:
    result = request.earlier(NAME)
    return Earlier(result.memo["asked"], result.memo["value"]) if result and "asked" in result.memo else None


def _exactly(outcome: Evaluation, expression: str) -> str:
    """What a follow-up builds on. It is never the rounded value, so that 10/3 times 3 is 10."""
    if outcome.exact is not None and outcome.exact == outcome.digits and abs(outcome.exact) < 10**30:
        return written(rational(outcome.exact))
    return expression


def _is_doubtful(tree: Node) -> bool:
    """Whether two units merely stand near each other, as in "day to day" or "how many calories in a cup"."""
    if tree.name != "convert":
        return False
    (amount, source), target = tree.args[0].args, tree.args[-1]
    if "mismatched" in tree.notes or (len(tree.args) == 2 and source == target):
        return True
    return units()[target.text].kind == "money" and "implied" in amount.notes
