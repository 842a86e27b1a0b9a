"""Days, clock times and lengths of time, read from English and Chinese and written back in either.

    when = read("next Friday at 3pm")     # a When, a Duration, or None: the whole text must be one expression
    scan("明天下午3点开会，45分钟")           # every Mention in a text: its `value` (When or Duration) and `span`
    periods("since March 2025", now)      # every Period by which records are chosen: its `first` and `last` day
    when.merged(other)                    # "tomorrow" and "at 3" as one; None if they contradict each other

A `When` is what was said. It is resolved against a `now` in the zone whose calendar counts:

    when.date(now)      # the day; today if none was named
    when.dates(now)     # the first and the last day: they differ for "this weekend" or 未来三天
    when.moment(now)    # an aware datetime, if `when.timed`
    when.clock          # a Clock or None; `clock.sure` is false for "at 3", which lacks am or pm
    when.part           # a Part or None: `part.name` ("afternoon"), and the hours `part.start` to `part.end`
    duration.length     # a timedelta

Resolving raises `DateError` (30 February, 3/4/2026); `error.text(language)` says why.
`write_date`, `write_time`, `write_moment` and `write_duration` give the wording.
"""

from agent.language.dates.days import Lean
from agent.language.dates.errors import DateError
from agent.language.dates.ranges import Period, label_of, span_of
from agent.language.dates.reading import DateMention, periods, read, scan
from agent.language.dates.when import Clock, DayPart, Duration, When, is_repeated, is_skipped
from agent.language.dates.wording import write_date, write_duration, write_moment, write_offset, write_time

__all__ = [
    "Clock",
    "DateError",
    "DateMention",
    "DayPart",
    "Duration",
    "Lean",
    "Period",
    "When",
    "is_repeated",
    "is_skipped",
    "label_of",
    "periods",
    "read",
    "scan",
    "span_of",
    "write_date",
    "write_duration",
    "write_moment",
    "write_offset",
    "write_time",
]
