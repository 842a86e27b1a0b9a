"""The one sure reading of a story, or the offers in its place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from agent.contract import Offer, Request
from agent.language.dates import DateError, Duration, When
from agent.language.negation import is_hedged
from agent.language.patterns import folded
from agent.language.roles import ASIDE, NONE, QUESTION, STOP, Labelling, Tagger, labelled_beside, recombined
from agent.language.units import units
from agent.tools.prefit import trained_roles
from agent.tools.time.reading.conversation import ParsedTimeRequest
from agent.tools.time.stories.mentions import CUES, TimeMention, mentions
from agent.tools.time.stories.readers import READERS, Roles, RolesDoNotFit
from agent.tools.time.zones import say

SURE, LEAST, UNFIT = 0.85, 0.3, 0.1
"""A reading needs this share of the probability, and this much in all. Unfit labellings weigh so little."""
MOST_MENTIONS, LONGEST_CHANGE, SHORTEST = 8, 60, 36
WANTS = {"age": "an_age", "between": "a_count", "count": "a_count"} | dict.fromkeys(
    ("time", "date", "conversion"), "a_moment"
)


def training_examples(others: Sequence[str] = ()) -> list[str]:
    lines = [line for line in labelled_beside(__file__, others) if not line.startswith(NONE) or _asks(line)]
    return [*lines, *recombined(lines, [])]


@cache
def tagger() -> Tagger:
    return Tagger(trained_roles("time"))


def _asks(text: str) -> bool:
    return bool(CUES["asks"].search(folded(text)))


def story_in(request: Request) -> ParsedTimeRequest | None:
    """A part of a message is no story where the rest has a number, which may change the answer."""
    if request.span and not request.amends and re.search(r"\d", request.message.replace(request.text, "")):
        return None
    if retold := _retold(request):
        understood = _story(replace(request, message=retold, span=None, history=request.history[:-1]))
        return understood and replace(understood, follows=True)
    return _story(request)


def story_offers(request: Request) -> Iterator[Offer]:
    """Each likely labelling, with its mentions put into a plain question."""
    text = request.text
    if not _asks(text) or len(found := mentions(text)) > MOST_MENTIONS:
        return
    for labelling in tagger().labellings(text, found):
        said = {role: text[slice(*each.span)] for role, each in zip(labelling.roles, found, strict=False)}
        if f"offer_{labelling.asked}" in say.table:
            with suppress(KeyError):  # It lacks a role that the question needs.
                yield Offer(say(f"offer_{labelling.asked}", request.language, **said), labelling.probability)


def leans_on_the_rest(request: Request) -> bool:
    """After "the call is at 8pm in Beijing", "what time is it for me?" does not ask for the time now."""
    rest = request.message.replace(request.text, "") if request.span and not request.amends else ""
    is_mine = rest and CUES["for_me"].search(folded(request.text)) and not mentions(request.text)
    return bool(is_mine) and any(getattr(mention.value, "clock", None) for mention in mentions(rest[-300:]))


def _retold(request: Request) -> str | None:
    """The last story with one thing changed: "same call on April 3?", "now they say 20 days"."""
    before, text = request.earlier("time"), request.message
    if not (before and before.memo.get("is_story") and CUES["changing"].search(folded(text))):
        return None
    if len(text) > LONGEST_CHANGE or len(new := mentions(text)) != 1 or CUES["onward"].search(folded(text)):
        return None
    story = before.memo["said"][0]
    alike = [old for old in mentions(story) if _shape(old) == _shape(new[0])]
    if (
        not alike
        or new[0].value is None
        or (len(alike) > 1 and not CUES["end"].search(folded(text)) and _shape(new[0]))
    ):
        return None
    return f"{story[: alike[-1].span[0]]}{text[slice(*new[0].span)]}{story[alike[-1].span[1] :]}"


def _shape(mention: TimeMention) -> tuple[bool, ...]:
    """Empty for a place."""
    if isinstance(value := mention.value, When):
        return bool(value.day), bool(value.clock), bool(value.offset)
    return (bool(value and value.seconds),) if isinstance(value, Duration | None) else ()


def _story(request: Request) -> ParsedTimeRequest | None:
    text, plain = request.text, folded(request.text)
    if not _asks(text) or CUES["beyond"].search(plain) or len(found := mentions(text)) > MOST_MENTIONS:
        return None
    if is_hedged(plain) or _leaves_out_a_length(request, found):
        return None
    understood = _weighed(request, found)
    # What is too short to be a story, and leans on nothing, is the grammar's to refuse.
    is_short = not STOP.search(plain[:-1]) and len(text.encode()) < SHORTEST
    return None if understood and is_short and not understood.follows else understood


def _leaves_out_a_length(request: Request, found: Sequence[TimeMention]) -> bool:
    """After a quote of "14 days", a question about one day is hardly for that day itself."""
    is_quoted = any(
        value.is_quoted and value.unit in units() and not value.per for value in request.values("amount")[0]
    )
    return is_quoted and len(found) == 1 and not CUES["a_count"].search(folded(request.text))


def _weighed(request: Request, found: Sequence[TimeMention]) -> ParsedTimeRequest | None:
    doubt, mass, readings = 0.0, defaultdict[str, float](float), dict[str, ParsedTimeRequest]()
    for labelling in tagger().labellings(request.text, found):
        if labelling.asked == NONE:
            doubt += labelling.probability
        elif understood := _read(labelling, found, request):
            readings.setdefault(repr(understood.question), understood)
            mass[repr(understood.question)] += labelling.probability
        else:
            doubt += labelling.probability * UNFIT
    best = max(mass, key=mass.__getitem__, default=None)
    if not best or mass[best] < max(LEAST, SURE * (total := doubt + sum(mass.values()))):
        return None
    return replace(readings[best], probability=mass[best] / total)


def _read(labelling: Labelling, found: Sequence[TimeMention], request: Request) -> ParsedTimeRequest | None:
    roles, asides = Roles(request), []
    for role, mention in zip(labelling.roles, found, strict=True):
        if role == ASIDE and _could_matter(mention, roles.plain):
            return None
        if role == ASIDE:
            asides.append(request.text[slice(*mention.span)])
        else:
            roles.said[role].append(mention.value)
    with suppress(RolesDoNotFit, DateError):
        question = READERS[labelling.asked](roles)
        if not any(roles.said.values()) and CUES[WANTS[question.kind]].search(roles.plain):
            return ParsedTimeRequest(question, (request.text,), roles.follows, " … ".join(asides), is_story=True)
    return None


def _could_matter(mention: TimeMention, text: str) -> bool:
    """Any length of time could. So could what follows the question's first word: "how long did I work today?"."""
    if not isinstance(mention.value, When | None):
        return isinstance(mention.value, Duration)
    opening = max([0, *(stop.end() for stop in STOP.finditer(text, 0, mention.span[0]))])
    return bool(QUESTION.search(text, opening, mention.span[0]))
