"""A story in its conversation: what it may lean on, and how its answer is worded."""

import re
from collections.abc import Sequence
from dataclasses import replace

from agent.contract import Request
from agent.language.quantities import is_label, is_year, quantities
from agent.language.roles import QUESTION
from agent.records import Result, Value
from agent.text import Language, literal
from agent.tools.calculator import carried
from agent.tools.calculator.arithmetic.evaluate import evaluate
from agent.tools.calculator.stories.certainty import is_certain
from agent.tools.calculator.stories.formulas import FORMULAS
from agent.tools.calculator.stories.pairings import pairings
from agent.tools.calculator.stories.solving import LONGEST, LONGEST_FOLLOW_UP, solve
from agent.tools.calculator.stories.vocabulary import cue
from agent.tools.calculator.stories.word_problem import Story, WordProblem
from agent.tools.calculator.wording import say

UNMISTAKABLE = ("term", "rate", "before", "after")
LIKELY, LACKING = 0.6, 0.87
"""A reading this probable makes the message the calculator's; and one that lacks a figure, this."""


def stories_in(request: Request) -> list[Story]:
    """The likeliest first, and only that can be certain. A part of a message is none: the rest may change the sum."""
    text, span = request.text if request.steps else request.message, request.span
    if span and not (request.amends or request.steps) and re.search(r"\d", text[: span[0]] + text[span[1] :]):
        return []
    text, told = _solved(text, request)
    read = [story for story in told if not _joins_a_label(story, text)]
    paired = [story for story in pairings(request) if not _joins_a_label(story, request.text)]
    stories = sorted([*read, *paired], key=lambda story: -story.probability)
    certain = [story for story in stories if story.tree and is_certain(story, text, request)]
    if len({evaluate(story.tree).digits for story in certain if story.tree}) != 1:
        return stories
    return [replace(certain[0], is_certain=True)]


def taken(story: Story, request: Request) -> tuple[Value, ...]:
    used = [each for _, each in story.told.parts]
    return tuple(value for value in carried.latest(request) if carried.as_quantity(value) in used)


def goes_on(request: Request) -> bool:
    """After a story, "over 52 weeks" is no division and "in percent" no conversion, as the grammar would have them."""
    before = request.earlier("calculator")
    if not (before and "story" in before.memo and len(request.text) <= LONGEST_FOLLOW_UP):
        return False
    said, follows = quantities(request.text), any(story.tree and story.follows for story in stories_in(request)[:1])
    return (not said and "percent" in request.text.lower()) or (follows and any(each.kind == "time" for each in said))


def is_ours(story: Story, request: Request) -> bool:
    """With a figure missing, or only perhaps the one just quoted, "what do 3 nights cost?" may be for the documents."""
    if story.tree:
        is_doubted = not story.is_certain and any(value.is_quoted for value in taken(story, request))
        return story.probability >= LIKELY and not is_doubted
    roles = [role for role, _ in story.told.parts]
    return story.probability >= LACKING and (story.follows or story.told.missing in UNMISTAKABLE or roles == ["among"])


def reading(story: Story, language: Language) -> str:
    parts = [
        say("story-part", language, role=_role(role, language), said=literal(each.text))
        for role, each in story.told.parts
    ]
    what = FORMULAS["asked"][story.told.asked]["says"][language]
    return say("story", language, what=what, parts=say("comma", language).join(parts))


def question(story: Story, language: Language) -> str:
    what = FORMULAS["asked"][story.told.asked]["says"][language]
    return say("story-lacks", language, what=what, role=_role(story.told.missing, language))


def _solved(text: str, request: Request) -> tuple[str, Sequence[Story]]:
    """The text that was read, and its readings: with the last result, or else with what the user said just before."""
    before, that = request.earlier("calculator"), carried.that(request)
    told = _told(request, before) if before else None
    if told or that:
        return text, solve(text, told, that and carried.as_quantity(that))
    stories = solve(text)
    if any(story.tree and is_ours(story, request) for story in stories) or not (said := _unanswered(request)):
        return text, stories
    numbers = [each for each in quantities(said) if each.value != 1]
    if len(numbers) == 1 and numbers[0].kind in ("money", "number") and numbers[0].value > 31:
        read, later = text, solve(text, None, replace(numbers[0], span=carried.CARRIED))
    else:
        read = f"{said}. {text}"
        later = solve(read) if numbers and QUESTION.search(text.lower()) and not QUESTION.search(said.lower()) else ()
    later = [replace(story, follows=True) for story in later if story.tree]
    return (read, later) if later else (text, stories)


def _joins_a_label(story: Story, text: str) -> bool:
    """After a price, "what does clause 2.2 say?" asks for no sum of the two."""
    return story.follows and any(not each.unit and is_label(each, text) for _, each in story.told.parts)


def _unanswered(request: Request) -> str:
    """The last message, if it was only talked about. A number in a question that a tool has answered is used up."""
    if request.steps or not request.history or len(request.text) > LONGEST_FOLLOW_UP:
        return ""
    turn = request.history[-1]
    is_talk = len(turn.query) <= LONGEST and all(result.tool == "llm" for result in turn.results)
    has_year = is_talk and any(is_year(each, turn.query) for each in quantities(turn.query))
    return turn.query if is_talk and not has_year and not cue("adding").search(turn.query.lower()) else ""


def _told(request: Request, before: Result) -> WordProblem | None:
    """The last story; or a sum that the grammar read ("780 plus 19% VAT"), if as a story it comes to the same."""
    if "story" in before.memo:
        return WordProblem.from_memo(before.memo["story"])
    stories = solve(request.history[-1].query) if before.value and not request.steps else ()
    return next((s.told for s in stories[:1] if s.tree and f"{evaluate(s.tree).digits:f}" == before.value), None)


def _role(role: str, language: Language) -> str:
    return str(FORMULAS["roles"][role][language])
