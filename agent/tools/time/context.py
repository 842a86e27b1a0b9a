"""What every answer works with: one question, one of its places, and the user's clock and language."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple

from agent.language.dates import DateError, Lean, When, write_date, write_duration, write_moment, write_offset
from agent.language.dates.days import FromToday
from agent.language.dates.holidays import Holiday
from agent.language.places import Place
from agent.text import Language
from agent.tools.time.reading.questions import TimeQuestion
from agent.tools.time.zones import HERE, Where, Zone, say, zone_of


class TimeAnswer(NamedTuple):
    paragraphs: list[str]
    value: str | None = None
    day: date | None = None
    """What "that day" means in the next message."""
    ok: bool = True
    unit: str = ""
    """Of a value that is a count."""


@dataclass
class TimeContext:
    question: TimeQuestion
    where: Where
    now: datetime
    language: Language

    @cached_property
    def zone(self) -> Zone:
        return zone_of(self.where, self.now, self.language)

    @cached_property
    def source(self) -> Zone:
        return zone_of(self.question.source, self.now, self.language)

    @property
    def local_now(self) -> datetime:
        return self.now.astimezone(self.zone.clock)

    def say(self, key: str, **values: object) -> str:
        return say(key, self.language, **values)

    def day_of(self, when: When, lean: Lean | None = None) -> date:
        """On the calendar of the asked place."""
        day, where = when.day, self.where
        if isinstance(day, Holiday) and isinstance(where, Place) and day.country not in (None, where.country_code):
            raise DateError("other_country", holiday=day.name(self.language))
        return when.date(self.local_now, lean or self.question.lean)

    def named_date(self, when: When, day: date) -> str:
        """The date, after its name if it has one."""
        subject = self.subject(when)
        return self.say("named_date", name=subject, date=self.date(day)) if subject else self.date(day)

    def date(self, day: date) -> str:
        return write_date(day, self.language)

    def moment(self, moment: datetime) -> str:
        return write_moment(moment, self.language)

    def placed(self, zone: Zone, moment: datetime) -> str:
        """The zone's name with its offset at that moment."""
        offset = write_offset(moment)
        return zone.name if zone.name == offset else self.say("placed", place=zone.name, offset=offset)

    def located(self, sentence: str) -> str:
        """The sentence, with the place whose calendar it goes by unless that is the user's own."""
        return sentence if self.where == HERE else self.say("located", sentence=sentence, place=self.zone.name)

    def subject(self, when: When) -> str:
        """How a day was understood, where the date alone would not show it: "Easter", "45 days after today"."""
        if when.offset:
            anchor = When(when.day, when.clock)
            if when.clock or (when.day and not self.subject(anchor)):
                moment = anchor.moment(self.local_now, self.question.lean)
                start = self.moment(moment) if when.clock else self.date(moment.date())
            else:
                start = self.subject(anchor) if when.day or not when.timed else self.say("now")
            key = "before" if when.offset.length.total_seconds() < 0 else "after"
            return self.say(key, length=write_duration(when.offset, self.language), start=start)
        match when.day:
            case Holiday():
                return when.day.name(self.language)
            case None | FromToday(0):
                return self.say("today")
            case FromToday(days=-2 | -1 | 1 | 2 as days) if not when.length:
                return self.say(f"today{days:+}")
        return ""


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def hours_value(seconds: float) -> str:
    return f"{abs(seconds) / 3600:.12g}"
