"""Answers about clocks: the time, conversions, differences, zones and daylight saving."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from agent.language.dates import Duration, is_repeated, is_skipped, write_duration, write_offset, write_time
from agent.language.places import Place
from agent.text import literal
from agent.tools.time.scene import Scene, TimeAnswer, capitalised, hours_value
from agent.tools.time.sentence import NOW
from agent.tools.time.zones import Zone

WEEKS_AHEAD = 54


def time(scene: Scene) -> TimeAnswer:
    when = scene.question.when
    if when.clock and (refusal := _skipped(scene, replace(when, offset=None).moment(scene.local_now), scene.zone)):
        return refusal
    # Through UTC, so that "this time tomorrow" cannot land on a time that the clocks skip.
    moment = when.moment(scene.local_now, scene.question.lean).astimezone(UTC).astimezone(scene.zone.clock)
    shown = {"time": write_time(moment), "date": scene.date(moment.date()), "place": scene.placed(scene.zone, moment)}
    if when == NOW or moment == scene.now:
        sentence = scene.say("time_now", **shown)
    else:
        sentence = capitalised(scene.say("time_then", when=scene.subject(when) or scene.say("that_day"), **shown))
    return TimeAnswer([sentence, *_notes(scene, scene.zone, moment)], _moment_value(moment), moment.date())


def conversion(scene: Scene) -> TimeAnswer:
    when, source, zone = scene.question.when, scene.source, scene.zone
    given = when.moment(scene.now.astimezone(source.clock), scene.question.lean)
    if refusal := _skipped(scene, given, source):
        return refusal
    wanted = given.astimezone(UTC).astimezone(zone.clock)
    paragraphs = [_converted(scene, given, source, zone)]
    if is_repeated(given):
        second = _converted(scene, given.replace(fold=1), source, zone)
        paragraphs.append(scene.say("repeated", time=write_time(given), second=second))
    if scene.question.detail == "EITHER_WAY" and not is_skipped(reverse := given.replace(tzinfo=zone.clock)):
        paragraphs.append(scene.say("other_way", sentence=_converted(scene, reverse, zone, source).replace("**", "")))
    if when.clock and not when.clock.sure:
        paragraphs.append(scene.say("no_meridiem", time=write_time(given)))
    paragraphs += [*_notes(scene, source, given), *_notes(scene, zone, wanted)]
    return TimeAnswer(paragraphs, _moment_value(wanted), wanted.date())


def difference(scene: Scene) -> TimeAnswer:
    moment = scene.question.when.moment(scene.local_now, scene.question.lean).astimezone(UTC)
    ours, theirs = moment.astimezone(scene.zone.clock), moment.astimezone(scene.source.clock)
    seconds = round((_offset(ours) - _offset(theirs)).total_seconds())
    sentence = scene.say(
        "ahead" if seconds > 0 else "behind" if seconds else "level",
        place=scene.placed(scene.zone, ours),
        other=scene.placed(scene.source, theirs),
        length=write_duration(Duration(seconds=seconds), scene.language),
        date=scene.date(ours.date()),
    )
    notes = [*_notes(scene, scene.zone, ours), *_notes(scene, scene.source, theirs)]
    return TimeAnswer([capitalised(sentence), *notes], hours_value(seconds))


def zone(scene: Scene) -> TimeAnswer:
    now = scene.local_now
    name = literal(str(scene.zone.clock)) if isinstance(scene.zone.clock, ZoneInfo) else write_offset(now)
    sentence = scene.say("zone", place=scene.zone.name, zone=name, offset=write_offset(now), moment=scene.moment(now))
    return TimeAnswer([capitalised(sentence), *_notes(scene, scene.zone, now)])


def clock_change(scene: Scene) -> TimeAnswer:
    wanted = {"CLOCKS_FORWARD": [True], "CLOCKS_BACK": [False]}.get(scene.question.detail, [True, False])
    clock, start = scene.zone.region or scene.zone.clock, scene.question.when.moment(scene.local_now, "near")
    if scene.question.detail == "CLOCK_CHANGE" and scene.question.when.length and start.year == scene.now.year:
        start = scene.now
    for before, after in _changes(clock, start):
        if (forward := _offset(after) > _offset(before)) in wanted:
            old = write_time(after - _offset(after) + _offset(before))
            shown = {"place": scene.zone.name, "date": scene.date(after.date()), "old": old, "new": write_time(after)}
            return TimeAnswer(
                [scene.say("forward" if forward else "back", **shown)], after.date().isoformat(), after.date()
            )
    return TimeAnswer([scene.say("no_change", place=scene.zone.name)])


def summer_time(scene: Scene) -> TimeAnswer:
    now = scene.now.astimezone(scene.zone.region or scene.zone.clock)
    # Ireland's law makes winter the exception, so `dst()` would mislead: summer time is what ends by going back.
    is_on = next((_offset(after) < _offset(before) for before, after in _changes(now.tzinfo or UTC, now)), False)
    sentence = scene.say("summer_time" if is_on else "standard_time", place=scene.placed(scene.zone, now))
    return TimeAnswer([sentence, *clock_change(scene).paragraphs])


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


def _converted(scene: Scene, given: datetime, source: Zone, target: Zone) -> str:
    wanted = given.astimezone(UTC).astimezone(target.clock)
    return scene.say(
        "conversion",
        given=scene.moment(given),
        source=scene.placed(source, given),
        time=write_time(wanted),
        date=scene.date(wanted.date()),
        place=scene.placed(target, wanted),
    )


def _skipped(scene: Scene, moment: datetime, zone: Zone) -> TimeAnswer | None:
    if not is_skipped(moment):
        return None
    return TimeAnswer([scene.say("skipped", moment=scene.moment(moment), place=zone.name)], ok=False)


def _notes(scene: Scene, zone: Zone, moment: datetime) -> Iterator[str]:
    """Which reading of the zone was taken, and what the others would give."""
    if zone.note:
        yield zone.note
    if zone.region and _offset(regional := moment.astimezone(zone.region)) != _offset(moment):
        shown = {"zone": literal(zone.region.key), "offset": write_offset(regional), "time": write_time(regional)}
        yield scene.say("out_of_season", name=zone.name, **shown)
    if isinstance(place := zone.where, Place) and place.seat:
        others: dict[timedelta, str] = {}
        for city in place.zone_cities:
            there = moment.astimezone(ZoneInfo(city.zone))
            others.setdefault(_offset(there), f"{literal(city.name(scene.language))} {write_time(there)}")
        others.pop(_offset(moment), None)
        if others:
            listed = scene.say("comma").join(others[offset] for offset in sorted(others, reverse=True))
            yield scene.say("several_zones", seat=literal(place.seat.name(scene.language)), others=listed)
