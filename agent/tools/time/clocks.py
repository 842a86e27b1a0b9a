"""Answers about clocks: the time, conversions, differences, zones and daylight saving."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from agent.language.dates import Duration, is_repeated, is_skipped, write_duration, write_offset, write_time
from agent.language.places import Place
from agent.text import literal
from agent.tools.time.context import TimeAnswer, TimeContext, capitalised, hours_value
from agent.tools.time.reading.sentence import NOW
from agent.tools.time.zones import Zone

WEEKS_AHEAD = 54


def time(context: TimeContext) -> TimeAnswer:
    when = context.question.when
    if when.clock and (
        refusal := _skipped(context, replace(when, offset=None).moment(context.local_now), context.zone)
    ):
        return refusal
    # Through UTC, so that "this time tomorrow" cannot land on a time that the clocks skip.
    moment = when.moment(context.local_now, context.question.lean).astimezone(UTC).astimezone(context.zone.clock)
    shown = {
        "time": write_time(moment),
        "date": context.date(moment.date()),
        "place": context.placed(context.zone, moment),
    }
    if when == NOW or moment == context.now:
        sentence = context.say("time_now", **shown)
    else:
        sentence = capitalised(context.say("time_then", when=context.subject(when) or context.say("that_day"), **shown))
    return TimeAnswer([sentence, *_notes(context, context.zone, moment)], _moment_value(moment), moment.date())


def conversion(context: TimeContext) -> TimeAnswer:
    when, source, zone = context.question.when, context.source, context.zone
    given = when.moment(context.now.astimezone(source.clock), context.question.lean)
    if refusal := _skipped(context, given, source):
        return refusal
    wanted = given.astimezone(UTC).astimezone(zone.clock)
    paragraphs = [_converted(context, given, source, zone)]
    if is_repeated(given):
        second = _converted(context, given.replace(fold=1), source, zone)
        paragraphs.append(context.say("repeated", time=write_time(given), second=second))
    if context.question.detail == "EITHER_WAY" and not is_skipped(reverse := given.replace(tzinfo=zone.clock)):
        paragraphs.append(
            context.say("other_way", sentence=_converted(context, reverse, zone, source).replace("**", ""))
        )
    if when.clock and not when.clock.sure:
        paragraphs.append(context.say("no_meridiem", time=write_time(given)))
    paragraphs += [*_notes(context, source, given), *_notes(context, zone, wanted)]
    return TimeAnswer(paragraphs, _moment_value(wanted), wanted.date())


def difference(context: TimeContext) -> TimeAnswer:
    moment = context.question.when.moment(context.local_now, context.question.lean).astimezone(UTC)
    ours, theirs = moment.astimezone(context.zone.clock), moment.astimezone(context.source.clock)
    seconds = round((_offset(ours) - _offset(theirs)).total_seconds())
    sentence = context.say(
        "ahead" if seconds > 0 else "behind" if seconds else "level",
        place=context.placed(context.zone, ours),
        other=context.placed(context.source, theirs),
        length=write_duration(Duration(seconds=seconds), context.language),
        date=context.date(ours.date()),
    )
    notes = [*_notes(context, context.zone, ours), *_notes(context, context.source, theirs)]
    return TimeAnswer([capitalised(sentence), *notes], hours_value(seconds))


def zone(context: TimeContext) -> TimeAnswer:
    now = context.local_now
    name = literal(str(context.zone.clock)) if isinstance(context.zone.clock, ZoneInfo) else write_offset(now)
    sentence = context.say(
        "zone", place=context.zone.name, zone=name, offset=write_offset(now), moment=context.moment(now)
    )
    return TimeAnswer([capitalised(sentence), *_notes(context, context.zone, now)])


def clock_change(context: TimeContext) -> TimeAnswer:
    wanted = {"CLOCKS_FORWARD": [True], "CLOCKS_BACK": [False]}.get(context.question.detail, [True, False])
    clock, start = context.zone.region or context.zone.clock, context.question.when.moment(context.local_now, "near")
    if context.question.detail == "CLOCK_CHANGE" and context.question.when.length and start.year == context.now.year:
        start = context.now
    for before, after in _changes(clock, start):
        if (forward := _offset(after) > _offset(before)) in wanted:
            old = write_time(after - _offset(after) + _offset(before))
            shown = {
                "place": context.zone.name,
                "date": context.date(after.date()),
                "old": old,
                "new": write_time(after),
            }
            return TimeAnswer(
                [context.say("forward" if forward else "back", **shown)], after.date().isoformat(), after.date()
            )
    return TimeAnswer([context.say("no_change", place=context.zone.name)])


def summer_time(context: TimeContext) -> TimeAnswer:
    now = context.now.astimezone(context.zone.region or context.zone.clock)
    # Ireland's law makes winter the exception, so `dst()` would mislead: summer time is what ends by going back.
    is_on = next((_offset(after) < _offset(before) for before, after in _changes(now.tzinfo or UTC, now)), False)
    sentence = context.say("summer_time" if is_on else "standard_time", place=context.placed(context.zone, now))
    return TimeAnswer([sentence, *clock_change(context).paragraphs])


def _changes(clock: tzinfo, start: datetime) -> Iterator[tuple[datetime, datetime]]:
    """The minutes on either side of each change of the clocks in the year from `start`."""
    start = start.astimezone(UTC).replace(second=0, microsecond=0)

    def at(minutes: int) -> datetime:
        return (start + timedelta(minutes=minutes)).astimezone(clock)

    week = 7 * 24 * 60
    for low in range(0, WEEKS_AHEAD * week, week):
        old = _offset(at(low))
        if _offset(at(low + week)) != old:
            first = low + bisect_left(range(low, low + week), True, key=lambda minute: _offset(at(minute)) != old)
            yield at(first - 1), at(first)


def _offset(moment: datetime) -> timedelta:
    return moment.utcoffset() or timedelta()


def _moment_value(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def _converted(context: TimeContext, given: datetime, source: Zone, target: Zone) -> str:
    wanted = given.astimezone(UTC).astimezone(target.clock)
    return context.say(
        "conversion",
        given=context.moment(given),
        source=context.placed(source, given),
        time=write_time(wanted),
        date=context.date(wanted.date()),
        place=context.placed(target, wanted),
    )


def _skipped(context: TimeContext, moment: datetime, zone: Zone) -> TimeAnswer | None:
    if not is_skipped(moment):
        return None
    return TimeAnswer([context.say("skipped", moment=context.moment(moment), place=zone.name)], ok=False)


def _notes(context: TimeContext, zone: Zone, moment: datetime) -> Iterator[str]:
    """Which reading of the zone was taken, and what the others would give."""
    if zone.note:
        yield zone.note
    if zone.region and _offset(regional := moment.astimezone(zone.region)) != _offset(moment):
        shown = {"zone": literal(zone.region.key), "offset": write_offset(regional), "time": write_time(regional)}
        yield context.say("out_of_season", name=zone.name, **shown)
    if isinstance(place := zone.where, Place) and place.seat:
        others: dict[timedelta, str] = {}
        for city in place.zone_cities:
            there = moment.astimezone(ZoneInfo(city.zone))
            others.setdefault(_offset(there), f"{literal(city.name(context.language))} {write_time(there)}")
        others.pop(_offset(moment), None)
        if others:
            listed = context.say("comma").join(others[offset] for offset in sorted(others, reverse=True))
            yield context.say("several_zones", seat=literal(place.seat.name(context.language)), others=listed)
