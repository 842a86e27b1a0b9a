"""Takes a stated zone out of a message: "UTC+8", "Tokyo time", 北京时间, "EST"."""

import re
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from agent.language import places
from agent.language.dates import schedules
from agent.language.grammar import Chart, Grammar
from agent.language.patterns import MaskedText
from agent.text import language_of
from agent.tools.meeting.vocabulary import words
from agent.tools.time.zones import names, zone_of


def take_zone(text: MaskedText, now: datetime) -> str | int | None:
    """An IANA name, or minutes east of UTC. For a meeting that repeats, "EST" means the clocks of its region."""
    if offset := words["offset"].search(text.folded):
        text.mask(offset.span())
        minutes = 60 * int(offset["hours"] or 0) + int(offset["minutes"] or 0)
        return -minutes if offset["sign"] == "-" else minutes
    named = _take_named(text, now)
    return _take_place(text) if named is None else named


@cache
def _grammar() -> Grammar:
    """Each name's value is its pattern, under which `names` has its readings."""
    return Grammar({"zone": {pattern: pattern for pattern in names()}}, {})


def _take_named(text: MaskedText, now: datetime) -> str | int | None:
    chart = Chart(_grammar(), text.folded)
    for index, token in enumerate(chart.tokens):
        if not (matches := chart.matches("zone", index)):
            continue
        end = chart.tokens[max(matches) - 1].end
        suffix = words["after_zone"].match(text.folded, end)
        if suffix or (
            words["before_zone"].search(text.folded, 0, token.start) and not _is_place(text, token.start, end)
        ):
            zone = zone_of(names()[matches[max(matches)]], now, language_of(text.typed))
            clock = (schedules.words["repeating"].search(text.folded) and zone.region) or zone.clock
            text.mask((token.start, suffix.end() if suffix else end))
            offset = clock.utcoffset(None) or timedelta()
            return clock.key if isinstance(clock, ZoneInfo) else offset // timedelta(minutes=1)
    return None


def _is_place(text: MaskedText, start: int, end: int) -> bool:
    """Whether the name runs on, as in "3pm Central Park"."""
    return text.typed[start:end].istitle() and bool(re.match(r" [A-Z][a-z]+(?<!day)(?<!Tomorrow)\b", text.typed[end:]))


def _take_place(text: MaskedText) -> str | None:
    for place, (start, end) in places.mentions(text.typed) if re.search("time|时间", text.folded) else ():
        if suffix := re.match(r"\s?(?:local )?time\b|(?:当地)?时间", text.folded[end:]):
            text.mask((start, end + suffix.end()))
            return place.zone
    return None
