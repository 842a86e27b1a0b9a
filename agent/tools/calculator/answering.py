"""Which requests the calculator claims, and what it gives for those that it is sent."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

from agent.contract import PROVED, Offer, Reading, Request
from agent.language.patterns import folded
from agent.language.quantities import is_year, quantities
from agent.language.units import units
from agent.records import Result, Value
from agent.runtime.threads import in_thread
from agent.tools.calculator import carried, checking, wording
from agent.tools.calculator.arithmetic.evaluate import Evaluation, evaluate
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.reading.faults import fault
from agent.tools.calculator.reading.follow_ups import PreviousSum, stance_of
from agent.tools.calculator.reading.look_alikes import look_alike
from agent.tools.calculator.reading.requests import Sum, known_words, read
from agent.tools.calculator.reading.tokens import tokens
from agent.tools.calculator.stories import telling
from agent.tools.calculator.stories.certainty import is_sound
from agent.tools.calculator.stories.vocabulary import cue
from agent.tools.calculator.stories.word_problem import Story
from agent.tools.calculator.tree import Node, node, rational, written

NAME = "calculator"
NOT_ARITHMETIC = ("algebra", "unknown", "unread", "nothing", "look-alike", "mixed-units", "needs-density")
"""Causes for which a language model may do better."""
POINTING_BACK = frozenset({"that", "it", "now", "再", "它"})
UNSOUND = 0.15
"""What is left of a story's probability where its own text speaks against it."""
SHORT = 80
PLAIN = re.compile(rf"(?!.*\*\*)[\d.+*/()-]{{1,{SHORT}}}")
"""A sum with no power or function, which takes less time than handing it to a thread."""


def prepare() -> None:
    """Compiles the grammar, and loads pint, numexpr, mpmath and what gives stories their roles."""
    for text in ("1 km to mi", "sqrt(2)+sin(pi)", "the bill is 96 and there are 4 of us, how much each?"):
        reply(Request(text, input=text))


def parse(request: Request) -> Reading | None:
    try:
        found = _by_grammar(request)
        if not found and _lacks_its_result(request):
            return Reading(wording.say("goes-on", request.language))
        if (not found or found.bare) and (request.amends or request.steps or not request.span):
            return _as_story(request)
        if not found or found.bare or _is_doubtful(found.tree) or (not found.follows and look_alike(request.text)):
            return None
        if _are_years(request):
            return _as_story(request)
        if found.others:
            return Reading(wording.say("in-doubt", request.language), follows=True, confidence=0.5, is_proved=False)
        expression = written(found.tree)
    except CalculatorError as refusal:
        # A sum that is past a limit is still the calculator's to refuse.
        is_sum = refusal.cause in ("too-long", "too-deep") and any(map(str.isdecimal, request.text))
        return Reading(wording.say("past-limit", request.language)) if is_sum else None
    return Reading(wording.abridged(expression), expression, found.follows)


def suggest(request: Request) -> Iterator[Offer]:
    with suppress(CalculatorError):
        if (found := _by_grammar(request)) and found.others:
            trees = (found.tree, *found.others)
            yield from (Offer(wording.as_message(tree), 1 / len(trees)) for tree in trees)
        offered = set[object]()
        for story in telling.stories_in(request):
            if story.tree and (value := evaluate(story.tree).digits) not in offered:
                offered.add(value)
                weight = 1 if is_sound(story, request.text if request.steps else request.message) else UNSOUND
                yield Offer(wording.as_message(story.tree), weight * story.probability)


async def answer(request: Request) -> Result | list[Result]:
    is_quick = PLAIN.fullmatch(request.input) and len(request.text) <= SHORT
    results = reply(request) if is_quick else await in_thread(reply, request)
    return results[0] if len(results) == 1 else results


def reply(request: Request) -> list[Result]:
    """One result for each amount that was asked about."""
    try:
        if told := _told(request):
            return [told]
        found = _asked(request)
    except CalculatorError as refusal:
        return [_refused(refusal, "", request)]
    if found.others:
        options, before = [written(tree) for tree in (found.tree, *found.others)], request.earlier(NAME)
        text, memo = wording.question(options, request.language), (before.memo if before else {}) | {"options": options}
        return [Result(tool=NAME, ok=False, asks=True, text=text, memo=memo, values=before.values if before else ())]
    if len(trees := _each(found.tree)) == 1:
        result = _calculated(found, request)
        if "proposed" in found.tree.notes and result.ok:
            text = f"{result.text}\n\n{wording.by_model(checking.left_out(request.input, request), request.language)}"
            return [result.model_copy(update={"text": text, "taken": checking.taken(request.input, request)})]
        return [result.model_copy(update={"taken": _taken(found, request)})]
    memo = {"asked": written(found.tree), "value": ""}
    return [_calculated(replace(found, tree=tree), request).model_copy(update={"memo": memo}) for tree in trees]


def _by_grammar(request: Request) -> Sum | None:
    if (restated := carried.with_both(request)) and (found := read(restated)) and not found.bare:
        return replace(found, follows=True)
    found = read(request.text, _earlier(request))
    return None if found and found.follows and telling.goes_on(request) else found


def _taken(found: Sum, request: Request) -> tuple[Value, ...]:
    if not found.follows or "instead" in found.tree.notes:
        return ()
    return tuple(carried.both(request) if carried.with_both(request) else filter(None, [carried.that(request)]))


def _story(request: Request) -> Story | None:
    return next((story for story in telling.stories_in(request)[:1] if telling.is_ours(story, request)), None)


def _as_story(request: Request) -> Reading | None:
    if not (story := _story(request)):
        return None
    confidence = min(story.probability, PROVED)
    if story.tree and story.is_certain:
        return Reading(wording.abridged(written(story.tree)), written(story.tree), story.follows, confidence)
    summary = wording.say("unproved-summary" if story.tree else "story-summary", request.language)
    return Reading(summary, None, story.follows, confidence, is_proved=False)


def _told(request: Request) -> Result | None:
    """The answer to a story, unless the grammar reads the request or the expression came from elsewhere."""
    with suppress(CalculatorError):
        if (plain := _by_grammar(request)) and not plain.bare:
            return None
    story, language = next(iter(telling.stories_in(request)), None), request.language
    is_certain = story and story.tree and story.is_certain
    if not story or request.input not in (request.message, story.tree and is_certain and written(story.tree)):
        return None
    memo = {"story": story.told.as_memo()}
    if not story.tree and story.probability >= telling.LACKING:
        return Result(tool=NAME, ok=False, asks=True, text=telling.question(story, language), memo=memo)
    if not (story.tree and is_certain):
        return Result(tool=NAME, ok=False, text=wording.say("unproved", language), needs_model=True)
    tree, unit = (story.tree.noting("as-percent"), "") if story.unit == "%" else (story.tree, story.unit)
    result = _calculated(Sum(tree, follows=True, unit=unit), request, story.per)
    text, taken = f"{result.text}\n\n{telling.reading(story, language)}", telling.taken(story, request)
    return result.model_copy(update={"text": text, "taken": taken, "memo": result.memo | memo})


def _calculated(found: Sum, request: Request, per: str = "") -> Result:
    expression = ""
    try:
        expression = written(found.tree)
        if formula := wording.formula(found.tree, request.language):
            return Result(tool=NAME, ok=True, text=formula, memo={"asked": expression, "value": ""})
        outcome = evaluate(found.tree)
        text = wording.result(found, expression, outcome, request.language)
    except CalculatorError as refusal:
        return _refused(refusal, expression, request)
    memo, digits = {"asked": expression, "value": _exactly(outcome, expression)}, f"{outcome.digits:f}"
    size = str(outcome.exact) if outcome.exact and outcome.exact.denominator < 10**6 and len(digits) < SHORT else digits
    unit, each = "%" if "as-percent" in found.tree.notes else found.unit, (per,) if per else ()
    value = Value(kind="amount", value=size, unit=unit, per=each, text=digits, context=expression, origin=NAME)
    return Result(
        tool=NAME, ok=True, text=text, value=digits, values=(value,) if len(digits) < SHORT else (), memo=memo
    )


def _refused(refusal: CalculatorError, expression: str, request: Request) -> Result:
    text = wording.refusal(refusal, expression, request.language)
    offers, is_unread = "llm" if refusal.cause in NOT_ARITHMETIC else None, refusal.cause in ("unknown", "unread")
    return Result(tool=NAME, ok=False, text=text, offers=offers, needs_model=is_unread)


def _each(tree: Node) -> list[Node]:
    """A conversion for each amount of a list."""
    if tree.name != "convert":
        return [tree]
    *measures, target = tree.args
    starts = [0, *(at for at, measure in enumerate(measures) if "listed" in measure.notes), len(measures)]
    return [node("convert", *measures[start:end], target).noting(*tree.notes) for start, end in pairwise(starts)]


def _lacks_its_result(request: Request) -> bool:
    """ "Now double that", where nothing was said before that it could mean."""
    if any(result.ok for turn in request.history[-1:] for result in turn.results):
        return False
    words = known_words(request.text) or ()
    return len(words) > 1 and not POINTING_BACK.isdisjoint(words) and bool(read(request.text, PreviousSum("1", "1")))


def _asked(request: Request) -> Sum:
    if request.input != request.message:
        return _extracted(request)
    found = _by_grammar(request)
    if not found:
        raise fault(request.text)
    if found.bare and (request.follows or found.tree.name == "number" or "labelled" in found.tree.notes):
        raise CalculatorError("nothing")
    if _are_years(request):
        raise CalculatorError("unproved")
    if not (request.forced or found.follows) and look_alike(request.text) == "surely":
        raise CalculatorError("look-alike")
    return found


def _extracted(request: Request) -> Sum:
    """The expression's sum. Where the message says the same, its wording tells which conventions were taken."""
    try:
        worded = _by_grammar(request)
        if worded and written(worded.tree) == request.input:
            return worded
    except CalculatorError:
        pass  # The expression came from a model or a workflow, and stands by itself.
    if found := read(request.input):
        return replace(found, tree=found.tree.noting("proposed")) if request.model_calls else found
    raise fault(request.input)


def _earlier(request: Request) -> PreviousSum | None:
    """The calculator's last sum, or else the one amount that another tool has just given."""
    result, that = request.earlier(NAME), carried.that(request)
    unit = that.unit if that and that.unit in units() else ""
    if result and "asked" in result.memo:
        words = [token.word for token in islice(tokens(request.message if request.amends else request.text), SHORT)]
        stance, memo = stance_of(words, amends=request.amends), result.memo
        return PreviousSum(memo["asked"], memo["value"], unit, stance, tuple(memo.get("options", ())))
    is_step = that and that.unit != "%" and not request.amends and cue("operation").search(folded(request.text))
    return PreviousSum("", carried.as_operand(that), unit) if that and is_step else None


def _exactly(outcome: Evaluation, expression: str) -> str:
    """What a follow-up builds on. It is never the rounded value, so that 10/3 times 3 is 10."""
    if outcome.exact is not None and outcome.exact == outcome.digits and abs(outcome.exact) < 10**30:
        return written(rational(outcome.exact))
    return expression


def _are_years(request: Request) -> bool:
    """In "the change from 2024 to 2025", the numbers stand for those years' figures."""
    if not cue("comparing").search(folded(request.text)) or request.forced:
        return False
    said = quantities(request.text)
    return len(said) > 1 and all(is_year(each, request.text) for each in said)


def _is_doubtful(tree: Node) -> bool:
    """Whether two units merely stand near each other, as in "day to day" or "how many calories in a cup"."""
    if tree.name != "convert":
        return False
    (amount, source), target = tree.args[0].args, tree.args[-1]
    if "mismatched" in tree.notes or (len(tree.args) == 2 and source == target):
        return True
    return units()[target.text].kind == "money" and "implied" in amount.notes
