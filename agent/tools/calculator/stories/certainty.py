"""Whether a story's likeliest reading is certain. The models that give the roles are sure far more often than that."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from agent.contract import RECENT, Request
from agent.language.negation import is_hedged
from agent.language.patterns import folded
from agent.language.quantities import Quantity, QuantityFinder, is_money, is_year, quantities
from agent.language.roles import NONE, QUESTION, STOP, labelled_beside, unlabelled
from agent.language.units import units
from agent.language.values import without_dates
from agent.records import Value
from agent.tools.calculator import carried
from agent.tools.calculator.arithmetic.evaluate import evaluate
from agent.tools.calculator.stories.formulas import FORMULAS, SHARES
from agent.tools.calculator.stories.solving import AGAIN
from agent.tools.calculator.stories.vocabulary import WORDS, cue
from agent.tools.calculator.stories.word_problem import Story

SURE = 0.87
WORD = re.compile(r"[a-z]{2,}|[\u3400-\u9fff]")
STEM = 4
ADDED = ("amount", "fee", "less", "have", "before", "after")


def is_sound(story: Story, text: str) -> bool:
    """Nothing in the text speaks against the roles that its numbers were given."""
    plain, parts = folded(text), story.told.parts
    said, undated = [(role, each) for role, each in parts if each.span != carried.CARRIED], without_dates(plain)
    if any(is_year(each, plain) or not undated[each.span[0] :][:1].strip() for _, each in said):
        return False
    if any(not each.unit and cue("compound").match(plain, each.span[1]) for _, each in said):
        return False
    if _adds_unlike_things(parts) or _has_a_stray_factor(story) or _misreads_a_list(said, plain):
        return False
    return _is_worded(story.told.asked, None, story, plain) and all(_is_worded(*part, story, plain) for part in said)


def is_certain(story: Story, text: str, request: Request) -> bool:
    """It uses every number, and no word that could change the sum is left unread."""
    plain, parts, latest = folded(text), story.told.parts, carried.latest(request)
    if story.probability < SURE or story.asides or is_hedged(plain) or cue("relation").search(plain):
        return False
    if not is_sound(story, text) or _turns_on_its_verbs(story, plain) or _names_another_currency(story, text):
        return False
    used = [value for value in latest if any(carried.as_quantity(value) == each for _, each in parts)]
    if used and not request.earlier("calculator") and cue("another").match(plain):
        return False
    if any(value.is_quoted for value in used):
        return _is_what_the_quote_says(used, latest, plain, request)
    return (story.follows or not _leaves_out_an_amount(parts, request, plain)) and _asks_as_usual(story, plain, request)


def named_rates(request: Request, values: Sequence[Value]) -> list[Value]:
    """The quoted amounts that the request tells from the others, by a word that only their sentence has."""
    asked = subject_of(folded(request.text))

    def own_words(value: Value) -> set[str]:
        others = (_words(folded(other.context)) for other in values if other.context != value.context)
        return _words(folded(value.context)).difference(*others)

    return [value for value in values if value.is_quoted and asked & own_words(value)]


def _asks_as_usual(story: Story, plain: str, request: Request) -> bool:
    """Each word of the question is the story's own, or one in which the labelled stories ask the same."""
    question, usual = _question(plain), _usual_words()[story.told.asked]
    if story.follows and not any(cue(name).search(plain) for name in ("pointing", "amending", "addition")):
        before = _words(folded(" ".join(turn.query for turn in request.history[-RECENT:])))
        return subject_of(plain) <= before | usual | _usual_words()[AGAIN]  # or it has a subject of its own
    is_the_story = bool(quantities(question))
    return is_the_story or subject_of(question) <= usual | _words(plain.replace(question, ""))


def _is_what_the_quote_says(used: Sequence[Value], quoted: Sequence[Value], plain: str, request: Request) -> bool:
    """The rate stands alone in its sentence, no other could be meant, and the message adds nothing to its subject."""
    for value in used:
        beside = [other for other in quoted if other.context == value.context and other != value]
        if cue("qualified").search(folded(value.context)) or any(not o.per or o.per == value.per for o in beside):
            return False
    if len(quantities(without_dates(plain))) > 2 or (len(used) > 1) != bool(cue("joined").search(plain)):
        return False
    rivals = [other for other in quoted if other.per == used[0].per and other.value != used[0].value]
    named = [value for value in named_rates(request, quoted) if value in used or value.context != used[0].context]
    if named != used and (rivals or named):
        return False
    results = request.steps or request.history[-1].results
    known = [*(source.text for result in results for source in result.sources[:1]), *(each.context for each in used)]
    known += [] if request.steps else [request.history[-1].query]
    return subject_of(plain) <= _words(folded(" ".join(known)))


def _leaves_out_an_amount(parts: Sequence[tuple[str, Quantity]], request: Request, plain: str) -> bool:
    """It goes on from the last answer, or a rate that was just quoted is for something that it counts or prices."""
    if carried.latest(request) and cue("addition").match(plain):
        return True
    prices = [each for role, each in parts if role == "each"]
    own = {each.per for each in prices} if prices else {each.unit for _, each in parts}
    own -= {"", "%"}
    quoted = (value for values in request.candidates()[:1] for value in values if value.is_quoted) if own else ()
    return any(own & {*value.per} and carried.as_quantity(value).kind in ("money", "number") for value in quoted)


def _adds_unlike_things(parts: Sequence[tuple[str, Quantity]]) -> bool:
    """Kilometres and a bare number, which is most likely money."""
    kinds = {each.kind for role, each in parts if role in ADDED and each.span != carried.CARRIED}
    is_scaled = any(role == "before" for role, _ in parts)
    return not is_scaled and bool(kinds & {"money", "number"}) and bool(kinds - {"money", "number"})


def _is_worded(role: str, quantity: Quantity | None, story: Story, plain: str) -> bool:
    """A role or a question that sets an operation needs a word for it, or a unit that leaves no other."""
    if role not in WORDS["roles"] or (quantity and quantity.per) or (story.follows and role in ("among", "each")):
        return True
    if role in ("each", "among") and (story.told.wanted.per or any(each.per for _, each in story.told.parts)):
        return True
    is_in_question = not quantity or folded(quantity.text) in _question(plain)
    told = plain if is_in_question or role not in SHARES else plain.replace(_question(plain), "")
    is_only_a_share = role in SHARES and story.told.asked == "part"
    return is_only_a_share or bool(re.search(WORDS["roles"][role].replace("\n", ""), told))


def _misreads_a_list(said: Sequence[tuple[str, Quantity]], plain: str) -> bool:
    """A bare number that is added, though it is listed with "6 hours"; or so many things, with a share off."""
    for (role, one), (other_role, other) in pairwise(said):
        is_listed = cue("listing").fullmatch(plain, one.span[1], other.span[0]) and not one.unit
        is_measured = other.kind not in ("money", "number", "%") or cue("listing").match(plain, other.span[1])
        if is_listed and is_measured and role == "amount" and other_role == "count":
            return True
    is_priced = any(role in ("up", "down") for role, _ in said)
    return is_priced and any(role == "amount" and cue("pieces").match(plain, each.span[1]) for role, each in said)


def _has_a_stray_factor(story: Story) -> bool:
    """A factor whose unit no rate cancels: the 8 carriages of a train that goes 90 km an hour for 3 hours."""
    prices = [each for role, each in story.told.parts if role == "each"]
    counts = [each for role, each in story.told.parts if role == "count"]
    if len(prices) != 1 or len(counts) < 2:
        return not prices and len(counts) > 2
    price, lengths = prices[0], [count for count in counts if count.kind == "length"]
    is_area = len(lengths) > 1 and price.per and not price.per.endswith("²")
    return bool(is_area or (price.per and price.kind not in ("money", "number") and not all(c.unit for c in counts)))


def _names_another_currency(story: Story, text: str) -> bool:
    """In "what's that in pounds at 0.86?", the figure is a rate of exchange, which no role stands for."""
    return (story.follows or is_money(story.unit)) and bool(QuantityFinder(text).loose_currencies - {story.unit})


def _turns_on_its_verbs(story: Story, plain: str) -> bool:
    """Where things are counted, who gave or lost which decides the sum. Only equal groups show by themselves."""
    found = cue("counted").search(_question(plain))
    if not found or story.told.wanted.unit or story.told.rounding or story.told.asked in ("scale", "percent"):
        return False
    roles = sorted(role for role, _ in story.told.parts)
    is_whole = story.tree is not None and not evaluate(story.tree).digits % 1
    return not (is_whole and roles in (["count", "each"], ["among", "amount"]))


def _question(plain: str) -> str:
    return next((clause for clause in reversed(STOP.split(plain)) if QUESTION.search(clause)), "")


def _words(plain: str) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in WORD.findall(plain.replace("'", ""))}


def subject_of(plain: str) -> set[str]:
    """The words that say what is asked about."""
    for each in quantities(plain):
        plain = plain[: each.span[0]] + " " * len(each.text) + plain[each.span[1] :]
    return _words(cue("generic").sub(" ", plain))


@cache
def _usual_words() -> dict[str, set[str]]:
    """For each thing that a story may ask, the words in which the labelled stories ask it."""
    words = defaultdict[str, set[str]](set)
    for asked, text, _ in (unlabelled(line) for line in labelled_beside(__file__) if not line.startswith(NONE)):
        words[asked] |= _words(folded(text) if asked == AGAIN else _question(folded(text)))
    names = _words(" ".join(unit.say for unit in units().values()))
    return {asked: words[asked] | names for asked in (*FORMULAS["asked"], AGAIN)}
