"""Whether a story's likeliest reading is certain. The models that give the roles are sure far more often than that."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from agent.contract import Request
from agent.language.negation import is_hedged
from agent.language.patterns import folded
from agent.language.quantities import Quantity, is_year, quantities
from agent.language.roles import NONE, QUESTION, STOP, labelled_beside, unlabelled
from agent.language.values import without_dates
from agent.records import Value
from agent.tools.calculator import carried
from agent.tools.calculator.stories.formulas import FORMULAS, SHARES
from agent.tools.calculator.stories.told import Story
from agent.tools.calculator.stories.words import WORDS, cue

SURE = 0.9
WORD = re.compile(r"[a-z]{2,}|[\u3400-\u9fff]")
STEM = 4
ADDED = ("amount", "fee", "less", "have", "before", "after")


def is_certain(story: Story, text: str, request: Request) -> bool:
    """It uses every number, and no word that could change the sum is left unread."""
    plain, parts = folded(text), story.told.parts
    said = [(role, each) for role, each in parts if each.span != carried.CARRIED]
    if story.probability < SURE or story.asides or is_hedged(plain) or cue("relation").search(plain):
        return False
    if any(is_year(each, plain) for _, each in said) or _adds_unlike_things(parts) or _mixes_things(said, plain):
        return False
    latest = carried.recent(request)[0]
    used = [value for value in latest if any(carried.as_quantity(value) == each for _, each in parts)]
    if any(value.is_quoted for value in used):
        return _is_what_the_quote_says(used, latest, plain, request)
    if not story.follows and _leaves_out_an_amount(parts, latest, plain):
        return False
    if not all(_is_worded(role, each, story, plain) for role, each in said):
        return False
    return _words(_question(plain)) <= _usual_words()[story.told.asked] | _words(plain.replace(_question(plain), ""))


def named_rates(request: Request, values: Sequence[Value]) -> list[Value]:
    """The quoted amounts that the request tells from the others, by a word that only their sentence has."""
    asked = _subject(folded(request.text))

    def own_words(value: Value) -> set[str]:
        others = (_words(folded(other.context)) for other in values if other.context != value.context)
        return _words(folded(value.context)).difference(*others)

    return [value for value in values if value.is_quoted and asked & own_words(value)]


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
    return _subject(plain) <= _words(folded(" ".join(known)))


def _leaves_out_an_amount(parts: Sequence[tuple[str, Quantity]], latest: Sequence[Value], plain: str) -> bool:
    """It goes on from the last answer, or a rate that was just quoted is for something that it counts or prices."""
    if latest and cue("addition").match(plain):
        return True
    return any({each.per, each.unit} & {*value.per} for value in latest if value.is_quoted for _, each in parts)


def _adds_unlike_things(parts: Sequence[tuple[str, Quantity]]) -> bool:
    """Kilometres and a bare number, which is most likely money."""
    kinds = {each.kind for role, each in parts if role in ADDED and each.span != carried.CARRIED}
    is_scaled = any(role == "before" for role, _ in parts)
    return not is_scaled and bool(kinds & {"money", "number"}) and bool(kinds - {"money", "number"})


def _is_worded(role: str, quantity: Quantity, story: Story, plain: str) -> bool:
    """A role that sets an operation needs a word for it, or a unit that leaves no other."""
    if role not in WORDS["roles"] or quantity.per or (story.follows and not story.told.missing and role == "among"):
        return True
    if role in ("each", "among") and (story.told.wanted.per or any(each.per for _, each in story.told.parts)):
        return True
    is_in_question = folded(quantity.text) in _question(plain)
    told = plain if is_in_question or role not in SHARES else plain.replace(_question(plain), "")
    is_only_a_share = role in SHARES and story.told.asked == "part"
    return is_only_a_share or bool(re.search(WORDS["roles"][role].replace("\n", ""), told))


def _mixes_things(said: Sequence[tuple[str, Quantity]], plain: str) -> bool:
    """It asks for "green apples", and some of those that it adds or multiplies are "red apples", or "pears"."""
    asked = _words(found[1]) if (found := cue("counted").search(_question(plain))) else set()
    named = [(role, cue("thing").match(plain, each.span[1])) for role, each in said if not each.unit]
    things = [(role, _words(found[1])) for role, found in named if found]
    others = [(role, thing) for role, thing in things if not asked <= thing]
    return len(others) < len(things) and any(role in ADDED or thing & asked for role, thing in others)


def _question(plain: str) -> str:
    return next((clause for clause in reversed(STOP.split(plain)) if QUESTION.search(clause)), "")


def _words(plain: str) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in WORD.findall(plain.replace("'", ""))}


def _subject(plain: str) -> set[str]:
    """The words that say what is asked about."""
    for each in quantities(plain):
        plain = plain[: each.span[0]] + " " * len(each.text) + plain[each.span[1] :]
    return _words(cue("generic").sub(" ", plain))


@cache
def _usual_words() -> dict[str, set[str]]:
    """For each thing that a story may ask, the words in which the labelled stories ask it."""
    words = defaultdict[str, set[str]](set)
    for asked, text, _ in (unlabelled(line) for line in labelled_beside(__file__) if not line.startswith(NONE)):
        words[asked] |= _words(_question(folded(text)))
    kinds = Counter(word for own in words.values() for word in own)
    common = {word for word, count in kinds.items() if count > len(words) / 3}
    return {asked: words[asked] | words["again"] | common for asked in FORMULAS["asked"]}
