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
from agent.tools.time.context import TimeAnswer, TimeContext, capitalised, hours_value

DAY = timedelta(days=1)
BY_THE_CLOCK = {"HOURS": ("hour", 3600), "MINUTES": ("minute", 60), "SECONDS": ("second", 1)}


def day(context: TimeContext) -> TimeAnswer:
    when = context.question.when
    if when.length:
        first, last = when.dates(context.local_now, "near")
        value = first.isoformat() if last - first == DAY else None  # a weekend goes by its Saturday
        return TimeAnswer(
            [context.located(context.say("run", first=context.date(first), last=context.date(last)))], value
        )
    found, subject = context.day_of(when), context.subject(when)
    key = "date_was" if found < context.local_now.date() else "date_is"
    sentence = context.say(key, subject=subject or context.say("that_day"), date=context.date(found))
    notes = [context.say("workdays")] if when.offset and when.offset.workdays else []
    return TimeAnswer([context.located(capitalised(sentence)), *notes], found.isoformat(), found)


def check(context: TimeContext) -> TimeAnswer:
    answer, found = day(context), context.day_of(context.question.when)
    if len(context.question.guesses) > 1:
        return answer
    is_so = (
        context.question.guesses[0].date(context.local_now if _is_fixed(context) else _start_of(context, found))
        == found
    )
    return answer._replace(paragraphs=[context.say("yes" if is_so else "no", sentence=answer.paragraphs[0])])


def _is_fixed(context: TimeContext) -> bool:
    """The guess names one day ("next Friday"), not any Friday."""
    guess = context.question.guesses[0].day
    return guess is None or not recurs(guess)


def fact(context: TimeContext) -> TimeAnswer:
    when, language = context.question.when, context.language
    found, today = context.day_of(when), context.local_now.date()
    if when.length and found <= today <= when.dates(context.local_now, "near")[1]:
        found = today
    shown: dict[str, object] = {"date": context.named_date(when, found), "year": found.year}
    key, value = context.question.detail.lower(), found.isoformat()
    match key:
        case "leap":
            return TimeAnswer([context.say("leap" if isleap(found.year) else "not_leap", year=found.year)])
        case "month":
            shown["month"] = write_pattern(found, context.say("month_pattern"), language)
        case "week":
            shown["year"], shown["week"], _ = found.isocalendar()
        case "day_of_year":
            shown["count"] = value = str(found.timetuple().tm_yday)
        case "lunar":
            shown |= write_lunar(found, language)
    return TimeAnswer([context.located(capitalised(context.say(key, **shown)))], value, found)


def count(context: TimeContext) -> TimeAnswer:
    """From now to a day or time, or back to it."""
    when, now, lean = context.question.when, context.local_now, context.question.lean
    if _by_the_clock(context, when):
        end = _next_on_the_clock(when, now, lean) if when.clock and not when.day else _moment(context, when, lean)
        key = "until" if end >= now else "since"
        return _hours(context, now, end, key, start=context.moment(now), end=context.moment(end))
    found = context.day_of(when)
    if when.length and lean == "ahead" and found < now.date() and when.day and not isinstance(when.day, InMonth):
        found = when.dates(now)[0]  # the weekend has begun
    key = "until" if found >= now.date() else "since"
    answer = _days(context, now.date(), found, key, start=context.date(now.date()), end=context.named_date(when, found))
    return answer._replace(day=found)


def between(context: TimeContext) -> TimeAnswer:
    start, end = context.question.start, context.question.when
    first, last = _ends(context)
    if _by_the_clock(context, start) or _by_the_clock(context, end):
        pause, ends = context.question.pause, {"start": context.moment(first), "end": context.moment(last)}
        if pause and pause.length >= abs(last - first):
            raise DateError("vague")
        answer = _hours(context, first, last - (pause or Duration()).length, "between", **ends)
        notes = [context.say("pause", length=write_duration(pause, context.language))] if pause else []
        return answer._replace(paragraphs=answer.paragraphs + notes)
    names = {"start": context.named_date(start, first.date()), "end": context.named_date(end, last.date())}
    return _days(context, first.date(), last.date(), "between", **names)


def age(context: TimeContext) -> TimeAnswer:
    born, on = context.day_of(context.question.start), context.day_of(context.question.when)
    if born > on:
        raise DateError("out_of_range")
    years = relativedelta(on, born).years
    return TimeAnswer(
        [context.say("age", born=context.date(born), on=context.date(on), years=years)], str(years), unit="year"
    )


def left(context: TimeContext) -> TimeAnswer:
    """What remains of a day, week, month or year."""
    now, (first, last) = context.local_now, context.question.when.dates(context.local_now, "near")
    if first > now.date():  # 下个月还有几天 asks how soon it begins
        return count(replace(context, question=replace(context.question, lean="ahead")))
    if last < now.date():
        raise DateError("already_over")
    if context.question.detail in BY_THE_CLOCK or first == last:
        end = _start_of(context, last + DAY)
        return _hours(context, now, end, "until", start=context.moment(now), end=context.moment(end))
    return _days(context, now.date(), last, "left", end=context.date(last))


def length(context: TimeContext) -> TimeAnswer:
    """How long a week, month or year is."""
    first, last = context.question.when.dates(context.local_now, "near")
    names = {"start": context.date(first), "end": context.date(last)}
    if context.question.detail in BY_THE_CLOCK:
        return _hours(context, _start_of(context, first), _start_of(context, last + DAY), "length", **names)
    return _days(context, first - DAY, last, "length", **names)


def _ends(context: TimeContext) -> tuple[datetime, datetime]:
    """An end that leaves its year or day open takes it from the other end."""
    start, end = context.question.start, context.question.when
    if _is_open(start) and not _is_open(end):
        last = _moment(context, end, "near")
        return _moment(replace(context, now=last), start, "back"), last
    first = _moment(context, start, "near")
    if not _is_open(end):
        return first, _moment(context, end, "near")
    if end.day is None:
        return first, _next_on_the_clock(end, first, "ahead")
    from_first = replace(context, now=first)
    ahead, back = _moment(from_first, end, "ahead"), _moment(from_first, end, "back")
    # "Between June and March" gives its ends in either order; "from June to March" does not.
    is_reversed = context.question.lean != "ahead" and back.year == first.year and first - back < ahead - first
    return first, back if is_reversed and not isinstance(end.day, Weekday) else ahead


def _is_open(when: When) -> bool:
    return recurs(when.day) if when.day else not when.offset


def _by_the_clock(context: TimeContext, when: When) -> bool:
    return context.question.detail in BY_THE_CLOCK or (when.timed and context.question.detail == "HOW_LONG")


def _start_of(context: TimeContext, day: date) -> datetime:
    return datetime.combine(day, time(), context.zone.clock)


def _moment(context: TimeContext, when: When, lean: Lean) -> datetime:
    if when.part and not when.clock:
        raise DateError("vague")
    if not when.timed:
        return _start_of(context, context.day_of(when, lean))
    return _existing(when.moment(context.local_now, lean))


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


def _hours(context: TimeContext, first: datetime, last: datetime, key: str, **names: str) -> TimeAnswer:
    seconds = round(abs(last.astimezone(UTC) - first.astimezone(UTC)).total_seconds())
    unit, size = BY_THE_CLOCK.get(context.question.detail, BY_THE_CLOCK["HOURS"])
    if unit == "hour":
        amount = write_duration(Duration(seconds=seconds - seconds % 60), context.language)
    else:
        amount = write_count(seconds // size, unit, context.language)
    return TimeAnswer(
        [context.located(context.say(key, amount=f"**{amount}**", **names))], hours_value(seconds), unit="h"
    )


def _days(context: TimeContext, first: date, last: date, key: str, **names: str) -> TimeAnswer:
    first, last = sorted((first, last))
    days, unit, language = (last - first).days, context.question.detail, context.language
    amount, notes = f"**{write_count(days, 'day', language)}**", []
    if unit == "WORKDAYS":
        weeks, rest = divmod(days, 7)
        days = 5 * weeks + sum((last - DAY * back).weekday() < 5 for back in range(rest))
        amount, notes = f"**{write_count(days, 'workday', language)}**", [context.say("workdays")]
    elif unit == "WEEKS" and days >= 7:
        counts = [write_count(n, name, language) for n, name in zip(divmod(days, 7), ("week", "day"), strict=True) if n]
        amount = context.say(
            "in_days", amount=context.say("space").join(counts), days=write_count(days, "day", language)
        )
    elif unit == "MONTHS" and (gap := relativedelta(last, first)).years + gap.months:
        calendar = write_duration(Duration(months=12 * gap.years + gap.months, days=gap.days), language)
        amount = context.say("in_days", amount=calendar, days=write_count(days, "day", language))
    return TimeAnswer([context.located(context.say(key, amount=amount, **names)), *notes], str(days), unit="day")
