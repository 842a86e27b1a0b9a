"""What is known of a meeting, and when that makes it start."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

from agent.language.dates import Clock, DayPart, Duration, is_skipped, write_date, write_moment
from agent.records import Record
from agent.text import Language, Phrases, literal
from agent.tools.meeting import repeats

say = Phrases(Path(__file__).with_name("phrases.toml"))

USUAL_LENGTH = timedelta(hours=1)
LONGEST = timedelta(days=31)
MOST_YEARS_AHEAD = 100
FIRST_WORKING_HOUR = 8
"""Without am or pm, an earlier hour is taken to be after noon."""


class UnsettledTime(Exception):
    """The meeting's time is missing or impossible. The message is the question to ask, as Markdown."""


class Details(Record):
    """It is kept as the result's `memo`, so that a reply can add to it."""

    language: Language = "en"
    title: str = ""
    location: str = ""
    day: date | None = None
    needs_day: bool = False
    """A run of days was named, such as "next week"."""
    clock: Clock | None = None
    part: DayPart | None = None
    until: Clock | None = None
    length: timedelta | None = None
    all_day: bool = False
    repeat: str = ""
    day_of_month: tuple[int, int | None] | None = None
    """Of a monthly meeting: the 15th, or with a weekday the first Monday. -1 is the last."""
    repeats_for: Duration | None = None
    reminder: timedelta | None = None
    usual_part: DayPart | None = None
    """When such a meeting is, as dinner is in the evening."""
    condition: str = ""
    """What it depends on, as the user worded it. Only a workflow can decide that."""
    zone: str | int | None = None
    """An IANA name, or minutes east of UTC. None is the user's own."""
    doubt: str = ""
    """What could not be read of the time, as a sentence."""

    def here(self, now: datetime) -> datetime:
        """The present moment in the meeting's zone."""
        if self.zone is None:
            return now
        zone: tzinfo = ZoneInfo(self.zone) if isinstance(self.zone, str) else timezone(timedelta(minutes=self.zone))
        return now.astimezone(zone)

    def start(self, now: datetime) -> datetime:
        """Raises Unsettled unless the details give one moment, which exists and is still to come."""
        now, clock = self.here(now), Clock(0) if self.all_day else self._clock()
        if self.doubt or self.needs_day or (self.all_day and not (self.day or self.day_of_month)):
            raise UnsettledTime(f"{literal(self.doubt)} {say('which_day' if clock else 'when', self.language)}".strip())
        if clock is None:
            day = self.day and write_date(self.day, self.language)
            raise UnsettledTime(say("what_time" if day else "when", self.language, date=day))
        if self.day and self.day.year > now.year + MOST_YEARS_AHEAD:
            raise UnsettledTime(say("too_far", self.language, years=MOST_YEARS_AHEAD))
        start = _on(self.day or now.date(), clock, now.tzinfo)
        if self.repeat and (self.day is None or self.day >= now.date()):
            start = repeats.first(self, start, _on(now.date(), clock, now.tzinfo) if self.all_day else now)
        elif not self.day and start < now:
            start += timedelta(days=1)
        is_past = start.date() < now.date() if self.all_day else start < now - timedelta(minutes=1)
        if is_past or (is_skipped(start) and not self.all_day):
            moment = write_moment(start, self.language)
            raise UnsettledTime(say("past" if is_past else "skipped", self.language, moment=moment))
        return start

    def end(self, start: datetime) -> datetime:
        if self.all_day:
            return start + timedelta(days=max(1, self.length.days if self.length else 1))
        if self.until:
            first = _on(start.date(), self.until, start.tzinfo)
            step = timedelta(hours=24 if self.until.sure else 12)
            return next(end for end in (first + count * step for count in range(-1, 4)) if end > start)
        # A length is time that really passes, whatever the clocks do meanwhile.
        return (start.astimezone(UTC) + (self.length or USUAL_LENGTH)).astimezone(start.tzinfo)

    @property
    def is_guessed(self) -> bool:
        """Nothing said whether the time is before or after noon."""
        return bool(self.clock and not self.clock.sure and not self.part and not (self.until and self.until.sure))

    def _clock(self) -> Clock | None:
        clock = self.clock
        if clock is None or clock.sure:
            return clock
        if (part := self.part or self.usual_part) and (fitting := clock.during(part)):
            return fitting
        after_noon = replace(clock, hour=clock.hour % 12 + 12)
        if self.until and self.until.sure:  # "7 to 9pm" begins in the evening, and "11 to 1pm" in the morning.
            return after_noon if (after_noon.hour, clock.minute) < (self.until.hour, self.until.minute) else clock
        return after_noon if clock.hour < FIRST_WORKING_HOUR else clock


def _on(day: date, clock: Clock, zone: tzinfo | None) -> datetime:
    return datetime.combine(day, time(), zone) + timedelta(hours=clock.hour, minutes=clock.minute)
