"""Answers about the calendar: dates, facts about a day, and counts of days or hours."""

from calendar import isleap
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from agent.language.dates import DateError, Duration, Lean, When, is_skipped, write_duration
from agent.language.dates.days import InMonth, Weekday
from agent.language.dates.holidays import write_lunar
from agent.language.dates.when import recurs
from agent.language.dates.wording import write_count, write_pattern
from agent.tools.time.scene import Scene, TimeAnswer, capitalised, hours_value

DAY = timedelta(days=1)
BY_THE_CLOCK = {"HOURS": ("hour", 3600), "MINUTES": ("minute", 60), "SECONDS": ("second", 1)}


def day(scene: Scene) -> TimeAnswer:
    when = scene.question.when
    if when.length:
        first, last = when.dates(scene.local_now, "near")
        value = first.isoformat() if last - first == DAY else None  # a weekend goes by its Saturday
        return TimeAnswer([scene.located(scene.say("run", first=scene.date(first), last=scene.date(last)))], value)
    found, subject = scene.day_of(when), scene.subject(when)
    key = "date_was" if found < scene.local_now.date() else "date_is"
    sentence = scene.say(key, subject=subject or scene.say("that_day"), date=scene.date(found))
    notes = [scene.say("workdays")] if when.offset and when.offset.workdays else []
    return TimeAnswer([scene.located(capitalised(sentence)), *notes], found.isoformat(), found)


def check(scene: Scene) -> TimeAnswer:
    answer, found = day(scene), scene.day_of(scene.question.when)
    if len(scene.question.guesses) > 1:
        return answer
    is_so = scene.question.guesses[0].date(scene.local_now if _is_fixed(scene) else _start_of(scene, found)) == found
    return answer._replace(paragraphs=[scene.say("yes" if is_so else "no", sentence=answer.paragraphs[0])])


def _is_fixed(scene: Scene) -> bool:
    """The guess names one day ("next Friday"), not any Friday."""
    guess = scene.question.guesses[0].day
    return guess is None or not recurs(guess)


def fact(scene: Scene) -> TimeAnswer:
    when, language = scene.question.when, scene.language
    found, today = scene.day_of(when), scene.local_now.date()
    if when.length and found <= today <= when.dates(scene.local_now, "near")[1]:
        found = today
    shown: dict[str, object] = {"date": scene.named_date(when, found), "year": found.year}
    key, value = scene.question.detail.lower(), found.isoformat()
    match key:
        case "leap":
            return TimeAnswer([scene.say("leap" if isleap(found.year) else "not_leap", year=found.year)])
        case "month":
            shown["month"] = write_pattern(found, scene.say("month_pattern"), language)
        case "week":
            shown["year"], shown["week"], _ = found.isocalendar()
        case "day_of_year":
            shown["count"] = value = str(found.timetuple().tm_yday)
        case "lunar":
            shown |= write_lunar(found, language)
    return TimeAnswer([scene.located(capitalised(scene.say(key, **shown)))], value, found)


def count(scene: Scene) -> TimeAnswer:
    """From now to a day or time, or back to it."""
    when, now, lean = scene.question.when, scene.local_now, scene.question.lean
    if _by_the_clock(scene, when):
        end = _next_on_the_clock(when, now, lean) if when.clock and not when.day else _moment(scene, when, lean)
        key = "until" if end >= now else "since"
        return _hours(scene, now, end, key, start=scene.moment(now), end=scene.moment(end))
    found = scene.day_of(when)
    if when.length and lean == "ahead" and found < now.date() and when.day and not isinstance(when.day, InMonth):
        found = when.dates(now)[0]  # the weekend has begun
    key = "until" if found >= now.date() else "since"
    answer = _days(scene, now.date(), found, key, start=scene.date(now.date()), end=scene.named_date(when, found))
    return answer._replace(day=found)


def between(scene: Scene) -> TimeAnswer:
    start, end = scene.question.start, scene.question.when
    first, last = _ends(scene)
    if _by_the_clock(scene, start) or _by_the_clock(scene, end):
        pause, ends = scene.question.pause, {"start": scene.moment(first), "end": scene.moment(last)}
        if pause and pause.length >= abs(last - first):
            raise DateError("vague")
        answer = _hours(scene, first, last - (pause or Duration()).length, "between", **ends)
        notes = [scene.say("pause", length=write_duration(pause, scene.language))] if pause else []
        return answer._replace(paragraphs=answer.paragraphs + notes)
    names = {"start": scene.named_date(start, first.date()), "end": scene.named_date(end, last.date())}
    return _days(scene, first.date(), last.date(), "between", **names)


def age(scene: Scene) -> TimeAnswer:
    born, on = scene.day_of(scene.question.start), scene.day_of(scene.question.when)
    if born > on:
        raise DateError("out_of_range")
    years = relativedelta(on, born).years
    return TimeAnswer(
        [scene.say("age", born=scene.date(born), on=scene.date(on), years=years)], str(years), unit="year"
    )


def left(scene: Scene) -> TimeAnswer:
    """What remains of a day, week, month or year."""
    now, (first, last) = scene.local_now, scene.question.when.dates(scene.local_now, "near")
    if first > now.date():  # 下个月还有几天 asks how soon it begins
        return count(replace(scene, question=replace(scene.question, lean="ahead")))
    if last < now.date():
        raise DateError("already_over")
    if scene.question.detail in BY_THE_CLOCK or first == last:
        end = _start_of(scene, last + DAY)
        return _hours(scene, now, end, "until", start=scene.moment(now), end=scene.moment(end))
    return _days(scene, now.date(), last, "left", end=scene.date(last))


def length(scene: Scene) -> TimeAnswer:
    """How long a week, month or year is."""
    first, last = scene.question.when.dates(scene.local_now, "near")
    names = {"start": scene.date(first), "end": scene.date(last)}
    if scene.question.detail in BY_THE_CLOCK:
        return _hours(scene, _start_of(scene, first), _start_of(scene, last + DAY), "length", **names)
    return _days(scene, first - DAY, last, "length", **names)


def _ends(scene: Scene) -> tuple[datetime, datetime]:
    """An end that leaves its year or day open takes it from the other end."""
    start, end = scene.question.start, scene.question.when
    if _is_open(start) and not _is_open(end):
        last = _moment(scene, end, "near")
        return _moment(replace(scene, now=last), start, "back"), last
    first = _moment(scene, start, "near")
    if not _is_open(end):
        return first, _moment(scene, end, "near")
    if end.day is None:
        return first, _next_on_the_clock(end, first, "ahead")
    from_first = replace(scene, now=first)
    ahead, back = _moment(from_first, end, "ahead"), _moment(from_first, end, "back")
    # "Between June and March" gives its ends in either order; "from June to March" does not.
    is_reversed = scene.question.lean != "ahead" and back.year == first.year and first - back < ahead - first
    return first, back if is_reversed and not isinstance(end.day, Weekday) else ahead


def _is_open(when: When) -> bool:
    return recurs(when.day) if when.day else not when.offset


def _by_the_clock(scene: Scene, when: When) -> bool:
    return scene.question.detail in BY_THE_CLOCK or (when.timed and scene.question.detail == "HOW_LONG")


def _start_of(scene: Scene, day: date) -> datetime:
    return datetime.combine(day, time(), scene.zone.clock)


def _moment(scene: Scene, when: When, lean: Lean) -> datetime:
    if when.part and not when.clock:
        raise DateError("vague")
    if not when.timed:
        return _start_of(scene, scene.day_of(when, lean))
    return _existing(when.moment(scene.local_now, lean))


def _existing(moment: datetime) -> datetime:
    if is_skipped(moment):
        raise DateError("skipped", moment=moment.strftime("%Y-%m-%d %H:%M"))
    return moment


def _next_on_the_clock(when: When, now: datetime, lean: Lean) -> datetime:
    """When the clock next shows a time, or last did. With no am or pm, either will do."""
    today = when.moment(now)
    step = timedelta(hours=24 if when.clock and when.clock.sure else 12)
    moments = [today + step * n for n in range(-4, 3)]
    found = max(m for m in moments if m <= now) if lean == "back" else min(m for m in moments if m >= now)
    return _existing(found)


def _hours(scene: Scene, first: datetime, last: datetime, key: str, **names: str) -> TimeAnswer:
    seconds = round(abs(last.astimezone(UTC) - first.astimezone(UTC)).total_seconds())
    unit, size = BY_THE_CLOCK.get(scene.question.detail, BY_THE_CLOCK["HOURS"])
    if unit == "hour":
        amount = write_duration(Duration(seconds=seconds - seconds % 60), scene.language)
    else:
        amount = write_count(seconds // size, unit, scene.language)
    return TimeAnswer([scene.located(scene.say(key, amount=f"**{amount}**", **names))], hours_value(seconds), unit="h")


def _days(scene: Scene, first: date, last: date, key: str, **names: str) -> TimeAnswer:
    first, last = sorted((first, last))
    days, unit, language = (last - first).days, scene.question.detail, scene.language
    amount, notes = f"**{write_count(days, 'day', language)}**", []
    if unit == "WORKDAYS":
        weeks, rest = divmod(days, 7)
        days = 5 * weeks + sum((last - DAY * back).weekday() < 5 for back in range(rest))
        amount, notes = f"**{write_count(days, 'workday', language)}**", [scene.say("workdays")]
    elif unit == "WEEKS" and days >= 7:
        counts = [write_count(n, name, language) for n, name in zip(divmod(days, 7), ("week", "day"), strict=True) if n]
        amount = scene.say("in_days", amount=scene.say("space").join(counts), days=write_count(days, "day", language))
    elif unit == "MONTHS" and (gap := relativedelta(last, first)).years + gap.months:
        calendar = write_duration(Duration(months=12 * gap.years + gap.months, days=gap.days), language)
        amount = scene.say("in_days", amount=calendar, days=write_count(days, "day", language))
    return TimeAnswer([scene.located(scene.say(key, amount=amount, **names)), *notes], str(days), unit="day")
