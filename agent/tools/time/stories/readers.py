"""A reader for each kind of question, which makes it from the mentions' roles."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from agent.contract import Request
from agent.language import dates
from agent.language.dates import Clock, Duration, When
from agent.language.dates.days import FromToday
from agent.language.patterns import folded
from agent.tools.time.reading.questions import TimeQuestion
from agent.tools.time.reading.sentence import NOW
from agent.tools.time.stories.mentions import CUES, has_year, mentions
from agent.tools.time.zones import HERE

UNITS = ("WORKDAYS", "WEEKS", "MONTHS", "HOURS", "MINUTES", "DAYS")


class RolesDoNotFit(Exception):
    """The roles do not make this kind of question."""


class Roles:
    """Each method takes its role's mentions away, so that what is left shows what no reader used."""

    def __init__(self, request: Request) -> None:
        self.request, self.plain, self.follows = request, folded(request.text), False
        self.said: dict[str, list[Any]] = defaultdict(list)

    def when(self, role: str) -> When | None:
        whens = self.said.pop(role, [])
        if not all(isinstance(each, When) for each in whens):
            raise RolesDoNotFit
        merged: When | None = NOW
        for each in whens:
            merged = merged and merged.merged(each)
        if merged is None or (merged.part and not merged.clock and not merged.day):
            raise RolesDoNotFit
        return (merged if merged.clock else replace(merged, part=None)) if whens else None

    def length(self, role: str) -> Duration | None:
        """ "In 6 weeks" and "for an hour" are lengths too."""
        lengths = []
        for each in self.said.pop(role, []):
            is_bare = isinstance(each, When) and not each.clock and (each.day is None or each.day == FromToday())
            length = (each.offset or each.length) if is_bare else each
            if not isinstance(length, Duration):
                raise RolesDoNotFit
            lengths.append(length * (-1 if length.length.days < 0 else 1))
        if len(set(lengths)) < len(lengths):  # said twice, or twice as long?
            raise RolesDoNotFit
        return sum(lengths, Duration()) if lengths else None

    def place(self, role: str) -> Any:
        places = self.said.pop(role, [HERE])
        if any(place != places[0] for place in places) or isinstance(places[0], When | Duration | None):
            raise RolesDoNotFit
        return places[0]

    def earlier(self, *, timed: bool = False) -> When:
        """The day or the moment that was last spoken of."""
        moments, self.follows = self.request.values("moment")[0], True
        if timed and moments:
            moment = datetime.fromisoformat(moments[-1].value).astimezone(self.request.now.tzinfo)
            said = dates.read(moment.date().isoformat())
            return replace(said, clock=Clock(moment.hour, moment.minute)) if isinstance(said, When) else NOW
        if timed or not isinstance(day := dates.read(self.request.recalled("date") or ""), When):
            raise RolesDoNotFit
        return day

    @property
    def unit(self) -> str:
        return next((unit for unit in UNITS if CUES[unit].search(self.plain)), "HOW_LONG")


def _one_day(when: When | None) -> When:
    if when is None or when.length or when.last:
        raise RolesDoNotFit
    return when


def _age(roles: Roles) -> TimeQuestion:
    born, on = _one_day(roles.when("start")), _one_day(roles.when("end") or NOW)
    if not has_year(born) or roles.unit != "HOW_LONG" or (on == NOW and CUES["turning"].search(roles.plain)):
        raise RolesDoNotFit
    return TimeQuestion("age", start=born, when=on, lean="ahead")


def _between(roles: Roles) -> TimeQuestion:
    start, end, pause = roles.when("start"), roles.when("end"), roles.length("pause")
    if start and start.last and not end:
        start, end = When(start.day), When(start.last)
    if start and end and NOW not in (start, end):
        if bool(start.clock) != bool(end.clock) or (pause and not start.clock):
            raise RolesDoNotFit
        is_clock = start.clock and not (start.day and end.day) and roles.unit == "DAYS"
        detail = "HOW_LONG" if is_clock else roles.unit
        return TimeQuestion(
            "between", start=_one_day(start), when=_one_day(end), detail=detail, lean="ahead", pause=pause
        )
    if pause or CUES["not_from_now"].search(roles.plain):
        raise RolesDoNotFit
    if start and start != NOW:
        if not CUES["past"].search(roles.plain):
            raise RolesDoNotFit
        return TimeQuestion("count", when=_one_day(start), detail=roles.unit, lean="back")
    if not (end or CUES["pointing"].search(roles.plain)):  # "How long do we keep receipts?" is about no earlier day.
        raise RolesDoNotFit
    return TimeQuestion("count", when=_one_day(end or roles.earlier()), detail=roles.unit, lean="ahead")


def _moved(roles: Roles, role: str, sign: int) -> TimeQuestion:
    when, length = roles.when(role), roles.length("length")
    if sign > 0 and CUES["in_time"].search(roles.plain):
        raise RolesDoNotFit
    if not when and CUES["that"].search(roles.plain):
        when = roles.earlier(timed=bool(length and length.seconds))
    when = _one_day(when or (NOW if CUES["from_now"].search(roles.plain) else None))
    if not (length or when.offset) or (length and length.seconds and when.day and not when.clock):
        raise RolesDoNotFit
    if when.clock and not when.clock.sure and when.clock.hour < 7:
        when = replace(when, clock=replace(when.clock, hour=when.clock.hour + 12))
    when = replace(when, offset=(when.offset or Duration()) + (length or Duration()) * sign)
    is_timed = when.offset and when.offset.seconds
    return TimeQuestion("time" if is_timed else "date", when=when, lean="near" if sign > 0 else "ahead")


def _zone(roles: Roles) -> TimeQuestion:
    when, source, target = roles.when("start"), roles.place("from"), roles.place("to")
    when = _one_day(when or (roles.earlier(timed=True) if source == HERE else None))
    if source == target or not when.clock or (target != HERE and CUES["for_me"].search(roles.plain)):
        raise RolesDoNotFit
    return TimeQuestion("conversion", (target,), when, source)


def _now(roles: Roles) -> TimeQuestion:
    if (place := roles.place("to")) == HERE or any(
        getattr(m.value, "clock", None) for m in mentions(roles.request.text)
    ):
        raise RolesDoNotFit
    return TimeQuestion("time", (place,))


READERS: dict[str, Callable[[Roles], TimeQuestion]] = {
    "age": _age,
    "between": _between,
    "later": lambda roles: _moved(roles, "start", 1),
    "earlier": lambda roles: _moved(roles, "end", -1),
    "zone": _zone,
    "weekday": lambda roles: TimeQuestion("date", when=_one_day(roles.when("start") or roles.earlier())),
    "now": _now,
}
