"""Fills a typed tool's arguments from a message, where it can be proved which value is which."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise, permutations
from typing import Any

from agent.language import dates
from agent.language.negation import consent
from agent.language.patterns import folded
from agent.language.quantities import Quantity, quantities
from agent.language.units import units
from agent.records import Span
from agent.typed.parameters import Parameter, words

LONGEST, MOST_VALUES, SHORTEST_ID = 500, 6, 3
Arguments = dict[str, Any]
"""As JSON data. None stands for one that the message speaks of and leaves in doubt, which must not take its default."""


@dataclass(frozen=True)
class ArgumentMention:
    """A number, a date or a piece of text, and the value that each parameter which it fits would get."""

    span: Span
    fits: dict[str, Any]
    named: tuple[str, ...] = ()
    """The parameters whose name stands beside it."""


def filled(parameters: Sequence[Parameter], text: str, now: datetime, asked: str = "") -> tuple[Arguments, bool]:
    """The arguments, and whether they use every value in the text. `asked` is the one that the text is a reply for."""
    if len(text) > LONGEST:
        return {}, False
    mentions = list(_mentions(parameters, text, now, asked))
    found = {each.name: value for each in parameters for value in _worded(each, folded(text), asked)}
    if wanted := next((each for each in parameters if each.name == asked), None):
        fitting = [mention.fits[asked] for mention in mentions if asked in mention.fits]
        if len(mentions) == len(fitting) == 1 and mentions[0].named in ((), (asked,)):
            return found | {asked: fitting[0]}, True
        if wanted.kind == "string" and not any(mention.named for mention in mentions):
            return {asked: text.strip()}, True
    if len(mentions) > MOST_VALUES:
        return found, False
    placed, is_whole = _placed(parameters, mentions, folded(text))
    return found | placed, is_whole


def _placed(parameters: Sequence[Parameter], mentions: Sequence[ArgumentMention], plain: str) -> tuple[Arguments, bool]:
    """Each named value goes to its parameter. The rest go where they fit, if there is one way to place them all."""
    found: Arguments = {}
    rest = [mention for mention in mentions if len(mention.named) != 1]
    for mention in (mention for mention in mentions if len(mention.named) == 1):
        [name] = mention.named
        found[name] = None if name in found else mention.fits[name]
    for one, other in pairwise(mentions):
        is_listed = words["listing"].fullmatch(plain, one.span[1], other.span[0])
        if is_listed and len(one.named) == 1 and not other.named and one.named[0] in other.fits:
            found[one.named[0]] = None
            rest.remove(other)
    free = [each for each in parameters if each.name not in found]
    ways = [
        way for way in permutations(free, len(rest)) if all(p.name in m.fits for p, m in zip(way, rest, strict=True))
    ]
    most = max((sum(each.is_required for each in way) for way in ways), default=0)
    ways = [way for way in ways if sum(each.is_required for each in way) == most and _is_in_order(way, rest)]
    if len(ways) == 1:
        return found | {each.name: mention.fits[each.name] for each, mention in zip(ways[0], rest, strict=True)}, True
    return found | {name: None for mention in rest for name in mention.fits if name not in found}, False


def _is_in_order(way: Sequence[Parameter], mentions: Sequence[ArgumentMention]) -> bool:
    """Of two dates, the start is the earlier."""
    days = [(p, mention.fits[p.name]) for p, mention in zip(way, mentions, strict=True) if p.kind.startswith("date")]
    starts = [day for parameter, day in days if words["start_name"].search(parameter.label)]
    return len(starts) != 1 or starts[0] == min(day for _, day in days)


def _mentions(parameters: Sequence[Parameter], text: str, now: datetime, asked: str) -> Iterator[ArgumentMention]:
    plain, found = folded(text), list[tuple[Span, dict[str, Any]]]()

    def note(span: Span, fits: dict[str, Any]) -> None:
        if not any(start < span[1] and span[0] < end for (start, end), _ in found):
            found.append((span, fits))

    texts = [each for each in parameters if each.kind == "string"]
    for quoted in words["quoted"].finditer(plain):
        note(quoted.span(), {each.name: text[quoted.start() + 1 : quoted.end() - 1] for each in texts})
    for token in words["token"].finditer(plain):
        takers = (each for each in texts if ("mail" in each.label if "@" in token[0] else each.is_id))
        note(token.span(), {each.name: text[slice(*token.span())] for each in takers})
    for said, span in dates.scan(text):
        if isinstance(said, dates.When) and said.last:  # "3 to 9 June" is two dates.
            with suppress(dates.DateError):
                for end, half in zip(said.dates(now), pairwise((span[0], span[0] + 1, span[1])), strict=True):
                    note(half, {each.name: end.isoformat() for each in parameters if each.kind == "date"})
        elif isinstance(said, dates.When) and (said.day or said.offset):
            note(span, {each.name: day for each in parameters if (day := _day(said, each, now))})
    choices = {folded(str(choice)) for each in parameters for choice in each.choices if isinstance(choice, str)}
    for quantity in (each for each in quantities(text) if folded(each.text) not in choices):  # "a double room"
        fits = {each.name: _number(quantity, each, plain, each.name == asked) for each in parameters}
        fits = {name: value for name, value in fits.items() if value is not None}
        if quantity.value != 1 or quantity.text[0].isdecimal() or fits:
            note(quantity.span, fits)
    for span, fits in sorted(found, key=lambda each: each[0]):
        named = (each.name for each in parameters if each.name in fits and _is_named(each, plain, span))
        yield ArgumentMention(span, fits, tuple(named))


def _day(said: dates.When, parameter: Parameter, now: datetime) -> str | None:
    with suppress(dates.DateError, OverflowError):
        if parameter.kind == "date" and not said.length:
            return said.date(now).isoformat()
        if parameter.kind == "date-time" and said.timed and (not said.clock or said.clock.sure):
            return said.moment(now).isoformat()
    return None


def _number(quantity: Quantity, parameter: Parameter, plain: str, is_asked: bool) -> int | float | str | None:
    """A number with a unit, or one that counts something, fits only a parameter that is for that."""
    size, is_named = quantity.value * (100 if quantity.unit == "%" else 1), _is_named(parameter, plain, quantity.span)
    if plain[: quantity.span[0]].endswith((" -", "−")) or plain[: quantity.span[0]] == "-":
        size = -size
    is_bare = not quantity.unit and not words["counted"].match(plain, quantity.span[1])
    if parameter.is_id:
        is_one = quantity.text.isdecimal() and (is_named or is_asked or (is_bare and len(quantity.text) >= SHORTEST_ID))
        return None if not is_one else int(size) if parameter.kind == "integer" else quantity.text
    is_money = quantity.kind == "money" and words["money_name"].search(parameter.label)
    if quantity.kind == "money":  # cents as dollars
        size *= units()[quantity.unit].size
    is_meant = is_named or is_money or (is_bare and quantity.text[0].isdecimal()) or (is_asked and not quantity.unit)
    if not is_meant or parameter.kind not in ("integer", "number") or (parameter.kind == "integer" and size % 1):
        return None
    return int(size) if parameter.kind == "integer" else float(size)


def _is_named(parameter: Parameter, plain: str, span: Span) -> bool:
    """As in "order 4711" and "3 nights", or by a word of its description in Chinese."""
    own = [
        *words["empty_name"].sub("", parameter.label).split(),
        *re.findall(r"[\u3400-\u9fff]{2}", parameter.description),
    ]
    names = "|".join(re.escape(word.removesuffix("s")) for word in own) or "(?!)"
    if re.search(rf"(?<![a-z])(?:{names}){words['link'].pattern}$", plain[: span[0]]):
        return True
    return not parameter.is_id and bool(re.match(rf"[\d.,]*[a-z]*[\s-]*(?:{names})s?(?![a-z])", plain[span[0] :]))


def _worded(parameter: Parameter, plain: str, asked: str) -> Iterator[Any]:
    """The value of a choice or a flag, if the text speaks of it."""
    if parameter.kind == "boolean":
        name = words["empty_name"].sub("", parameter.label).strip()
        if found := name and re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", plain):
            yield not words["negated"].search(plain[: found.start()])
        elif asked == parameter.name and (answer := consent(plain)) is not None:
            yield answer
    patterns = {each: re.escape(folded(str(each)).replace("_", " ")) for each in parameter.choices}
    said = {each: re.search(rf"(?<![a-z\d]){pattern}s?(?![a-z\d])", plain) for each, pattern in patterns.items()}
    if mentioned := {each: found for each, found in said.items() if found}:
        wanted = [each for each, found in mentioned.items() if not words["negated"].search(plain[: found.start()])]
        yield wanted[0] if len(wanted) == 1 else None
