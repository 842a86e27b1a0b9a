"""A story in its conversation: what it may lean on, and how its answer is worded."""

import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from agent.contract import Request
from agent.language.roles import QUESTION
from agent.records import Result
from agent.text import Language, literal
from agent.tools.calculator.arithmetic.evaluate import evaluate
from agent.tools.calculator.reading.requests import read
from agent.tools.calculator.refusal import CalculatorError
from agent.tools.calculator.stories.formulas import FORMULAS
from agent.tools.calculator.stories.quantities import Quantity, cue, quantities
from agent.tools.calculator.stories.solving import LONGEST, LONGEST_FOLLOW_UP, solve
from agent.tools.calculator.stories.told import Story, Told
from agent.tools.calculator.wording import say

EARLIER_TURNS = 2
UNMISTAKABLE = ("term", "rate", "before", "after")


def story_in(request: Request, before: Result | None) -> Story | None:
    """`before` is the calculator's last result. A part of a message is no story: the rest may change the sum."""
    text = request.message
    if request.span and not request.amends and re.search(r"\d", text[: request.span[0]] + text[request.span[1] :]):
        return None
    if before and before.memo:
        told = Told.from_memo(before.memo["story"]) if "story" in before.memo else None
        return solve(text, told or _as_story(request.history[-1].query, before), _result(before))
    story = solve(text)
    if (story and story.tree) or len(text) > LONGEST_FOLLOW_UP:
        return story
    for turn in reversed(request.history[-EARLIER_TURNS:]):
        if len(turn.query) <= LONGEST and (said := [each for each in quantities(turn.query) if each.value != 1]):
            prices = [each for each in said if each.kind == "money"] or said
            is_one = len(prices) == 1 and prices[0].kind in ("money", "number") and prices[0].value > 31
            if cue("adding").search(turn.query.lower()):  # It changed a sum, and was not understood.
                return story
            if is_one and len(said) == 1:
                later = solve(text, None, replace(prices[0], span=(0, 0)))
            else:
                is_asked = QUESTION.search(text.lower()) and not QUESTION.search(turn.query.lower())
                later = solve(f"{turn.query}. {text}") if is_asked else None
            return replace(later, follows=True) if later and later.tree else story
    return story


def goes_on(request: Request, before: Result | None) -> bool:
    """After a story, "over 52 weeks" is no division and "in percent" no conversion, as the grammar would have them."""
    if not (before and "story" in before.memo and len(request.text) <= LONGEST_FOLLOW_UP):
        return False
    said, story = quantities(request.text), story_in(request, before)
    is_percent = not said and "percent" in request.text.lower()
    return is_percent or bool(story and story.tree and story.follows and any(each.kind == "time" for each in said))


def is_unmistakable(story: Story) -> bool:
    """With a figure missing, "what do 3 nights cost?" may be a question for the documents."""
    roles = [role for role, _ in story.told.parts]
    return bool(story.tree or story.follows or story.told.missing in UNMISTAKABLE or roles == ["among"])


def reading(story: Story, language: Language) -> str:
    parts = [
        say("story-part", language, role=_role(role, language), said=literal(each.text))
        for role, each in story.told.parts
    ]
    what, comma = FORMULAS["asked"][story.told.asked]["says"][language], say("comma", language)
    aside = say("story-aside", language, said=comma.join(map(literal, story.asides))) if story.asides else ""
    return say("story", language, what=what, parts=comma.join(parts)) + aside


def question(story: Story, language: Language) -> str:
    what = FORMULAS["asked"][story.told.asked]["says"][language]
    return say("story-lacks", language, what=what, role=_role(story.told.missing, language))


def _as_story(query: str, before: Result) -> Told | None:
    """A sum that the grammar read, such as "780 plus 19% VAT", if as a story it comes to the same."""
    story = solve(query)
    return story.told if story and story.tree and f"{evaluate(story.tree).digits:f}" == before.value else None


def _role(role: str, language: Language) -> str:
    return str(FORMULAS["roles"][role][language])


def _result(before: Result) -> Quantity | None:
    with suppress(CalculatorError):
        if before.value and (found := read(before.memo["value"])):
            outcome = evaluate(found.tree)
            value = outcome.exact if outcome.exact and outcome.exact.denominator < 10**6 else Fraction(outcome.digits)
            return Quantity((0, 0), value, before.value, before.memo.get("unit", ""), before.memo.get("per", ""))
    return None
