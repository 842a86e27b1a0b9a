"""Works out which question a sentence asks. Each reader accounts for every piece, or gives up."""

from dataclasses import dataclass, replace

from agent.language.dates import Duration, Lean, When
from agent.language.dates.days import CountedFrom, Day, FromToday, InMonth, Weekday
from agent.language.dates.holidays import Holiday
from agent.language.places import Place
from agent.tools.time.reading.direction import ends_of
from agent.tools.time.reading.pieces import cues
from agent.tools.time.reading.sentence import NOW, TimeSentence
from agent.tools.time.zones import HERE, UserZone, Where

TODAY = When(FromToday())
UNITS = ("WORKDAYS", "WEEKS", "MONTHS", "DAYS", "HOURS", "MINUTES", "SECONDS", "HOW_LONG")
DATE_WORDS = ("DATE", "DATE_WORD", "DAY_WORD")
CALENDAR_FACTS = ("LUNAR", "DAY_OF_YEAR", "WEEK", "LEAP", "MONTH", "YEAR")
CLOCK_CHANGES = ("CLOCKS_FORWARD", "CLOCKS_BACK", "CLOCK_CHANGE")
LARGE = 1_000_000
"""In "what time is Chelsea", with no "in", only a place of this size is surely meant as one."""


@dataclass(frozen=True)
class TimeQuestion:
    kind: str
    """A key of `ANSWERS` in replies.py."""
    places: tuple[Where, ...] = (HERE,)
    """Where the answer is wanted. There is one answer for each."""
    when: When = NOW
    source: Where = HERE
    """Whose clock `when` is on, or which zone to compare with."""
    start: When = NOW
    """Where a count begins."""
    guesses: tuple[When, ...] = ()
    """The Friday of "is today Friday"."""
    detail: str = ""
    """The label that says which unit, fact or change is wanted."""
    pause: Duration | None = None
    """What a count of hours leaves out."""
    lean: Lean = "near"
    sure: bool = True
    """False where the same words are often meant for another tool."""


def question_of(said: TimeSentence) -> TimeQuestion | None:
    readers = (
        _difference,
        _count,
        _clock_change,
        _conversion,
        _zone,
        _calendar_fact,
        _time,
        _time_unasked,
        _check,
        _date,
    )
    if said.breaks_off and not said.has("MONTH", "YEAR", "WEEK", "ZONE", "AHEAD", "FROM"):
        return None
    question = next(filter(None, (reader(said) for reader in readers)), None)
    if question is None:
        return None
    lean = "back" if question.lean == "near" and _past(said) else question.lean
    return replace(question, lean=lean, sure=question.sure and not _may_be_no_place(said))


def _may_be_no_place(said: TimeSentence) -> bool:
    """In "will it hail today", nothing but the list of towns says that Hail is a place."""
    if len(said.places) != 1 or said.has("TIME", "TIME_WORD", "ZONE", "DIFFERENCE", "AHEAD", *DATE_WORDS):
        return False
    [piece] = said.places
    return isinstance(piece.value, Place) and piece.text.islower() and said.before(piece) in ("IS", "WAS", "")


def _past(said: TimeSentence) -> bool:
    return any(piece.label == "WAS" or (piece.label == "WHAT" and piece.text.endswith("was")) for piece in said.pieces)


def _listed(said: TimeSentence) -> tuple[Where, ...] | None:
    """The places of a question that is asked of each: Tokyo and Paris. "Paris, Japan" is no such list."""
    for piece in said.places:
        small = isinstance(piece.value, Place) and piece.value.population < LARGE and piece.value.kind == "city"
        if small and said.before(piece) in ("IS", "WAS") and piece.text.isascii() and said.has("TIME", "DATE"):
            return None
    for piece in said.places[1:]:
        is_city = isinstance(piece.value, Place) and piece.value.kind == "city"
        if not said.has("AND") and not (is_city and said.before(piece) == "PLACE" and piece.text.isascii()):
            return None
    return tuple(piece.value for piece in said.places) or (HERE,)


def _difference(said: TimeSentence) -> TimeQuestion | None:
    of_time = said.has("DIFFERENCE", "HOURS", "MINUTES", "TIME_WORD", "TIME", "ZONE")
    of_time |= bool(said.places) and not any(isinstance(piece.value, Place) for piece in said.places)
    compared = said.has("DIFFERENCE", "AHEAD") or (of_time and said.has("DIFFER", "BETWEEN", "VERSUS"))
    words = ("DIFFERENCE", "DIFFER", "AHEAD", "BETWEEN", "VERSUS", "FROM", "TO", "LEFT", "TIME", "TIME_WORD", "ZONE")
    if not compared or not said.only(*words, "HOURS", "MINUTES", "HOW_LONG") or not 1 <= len(said.places) <= 2:
        return None
    if (when := said.when) is None or ((when.length or when.clock) and not said.has("DIFFERENCE")):
        return None
    place, source = [*(piece.value for piece in said.places), HERE][:2]
    # The place is what "and Sydney?" would replace: the last of "between A and B", the first of "is A ahead of B".
    if isinstance(place, UserZone) or (source != HERE and not said.has("AHEAD")):
        place, source = source, place
    # "How many hours between London and Paris" may well be about the train.
    sure = said.has("DIFFERENCE") or (said.has("AHEAD", "DIFFER") and said.has(*UNITS, "TIME_WORD", "TIME"))
    return None if isinstance(place, UserZone) else TimeQuestion("difference", (place,), when, source, sure=sure)


def _count(said: TimeSentence) -> TimeQuestion | None:
    timed = said.has("TIME_WORD", "DIFFERENCE", "DIFFER") and said.has("UNTIL", "SINCE", "LEFT", "BETWEEN")
    timed |= said.has("DIFFER") and len(said.moments) == 2 and all(_is_full_date(end.value) for end in said.moments)
    timed |= said.words("UNTIL").endswith(("countdown", "倒计时"))
    unit = next((unit for unit in UNITS if said.has(unit)), "HOW_LONG" if timed else None)
    links = ("UNTIL", "SINCE", "LEFT", "BETWEEN", "FROM", "TO", "DIFFER", "DIFFERENCE", "TIME_WORD", "VERSUS", "AHEAD")
    if unit is None or not said.only(*UNITS, *links) or len(said.places) > 1:
        return None
    count = TimeQuestion("count", _listed(said) or (HERE,), detail=unit, lean="ahead")
    ends = [piece.value for piece in said.pieces if piece.label == "MOMENT"]
    named = [end for end in ends if end not in (NOW, TODAY)]
    if len(named) == 2 == len(ends) and said.has("AND", *links) and said.moments[0].end < said.moments[1].start:
        # "Days until Christmas from 1 June" and "days before Christmas is Halloween" name the later day first.
        start, end = ends[::-1] if said.before(said.moments[0]) in ("UNTIL", "TO") else ends
        lean: Lean = "ahead" if said.has("TO", "UNTIL") else "near"
        return replace(count, kind="between", start=start, when=end, lean=lean)
    if ends == [TODAY] and said.has("LEFT") and unit not in UNITS[:4]:
        return replace(count, kind="left", when=TODAY)
    if len(named) != 1 or len(ends) > 2:
        return None
    return _count_from_now(said, replace(count, when=named[0]), ends_today=len(ends) == 2 and ends[0] == named[0])


def _is_full_date(when: When) -> bool:
    return isinstance(when.day, InMonth) and when.day.month.year is not None and not when.length


def _count_from_now(said: TimeSentence, count: TimeQuestion, ends_today: bool) -> TimeQuestion | None:
    onward = said.has("UNTIL", "TO")
    is_personal = "do i have" in said.padding  # "how many days do I have left this year" is about leave
    if count.when.length and not onward:
        if said.has("LEFT"):
            return replace(count, kind="left", lean="near", sure=not is_personal)
        if not said.has("SINCE", "FROM", "BETWEEN"):
            is_bare_noun = said.words(*UNITS).isascii() and " " not in said.words(*UNITS)
            if is_personal or (is_bare_noun and said.words("IN") != "in"):
                return None  # "the days of the week"
            return replace(count, kind="length", lean="near", sure=count.detail != "HOW_LONG")
    if said.has("LEFT"):
        return count
    if said.has("SINCE", "WAS", "LATELY") or (ends_today and onward and said.has("FROM", "TO")):
        return replace(count, lean="back")
    if said.has("BETWEEN", "DIFFER"):
        return replace(count, lean="back" if ends_today else "ahead")
    units = [piece for piece in said.pieces if piece.label in UNITS]
    is_in_how_many = bool(units) and said.before(units[0]) == "IN" and said.has("IS")
    is_in_how_many |= said.words("HOW_LONG") in ("how far off", "how soon", "how close")
    return count if onward or said.has("FROM") or is_in_how_many else None


def _clock_change(said: TimeSentence) -> TimeQuestion | None:
    change = next((label for label in CLOCK_CHANGES if said.has(label)), None)
    if not change or not said.only(change, "WHEN", "IF", "DATE") or not (where := _listed(said)):
        return None
    if said.when not in (NOW, TODAY) and not (said.when and said.when.length):
        return None
    if said.has("WHEN", "IF", "DATE") or change != "CLOCK_CHANGE":
        return TimeQuestion("clock_change", where, said.when, detail=change)
    return TimeQuestion("summer_time", where) if said.asks_whether and (said.places or said.says_now) else None


def _conversion(said: TimeSentence) -> TimeQuestion | None:
    words = ("TIME", "TIME_WORD", "WHEN", "IF", "TO", "FROM", "CONVERT", "ZONE", *DATE_WORDS)
    if not said.places or not said.only(*words) or (when := said.when) is None or when.length:
        return None
    if not when.clock:
        named = all(not isinstance(piece.value, Place) for piece in said.places)
        to_last = when == NOW and said.before(said.places[-1]) in ("TO", "CONVERT") and len(said.places) <= 2
        wanted = said.words("CONVERT") != "change" and (said.has("CONVERT") or (named and len(said.places) == 2))
        return TimeQuestion("time", (said.places[-1].value,)) if to_last and wanted else None
    if (said.asks_whether and len(said.places) == 1 and said.only()) or not (ends := ends_of(said)):
        return None  # "is it 3pm in Lima" asks for the time there now
    asked = said.has("TIME", "WHAT", "WHEN", "CONVERT", "TO", "DATE") or len(said.places) > 1
    return TimeQuestion("conversion", ends.targets, when, ends.source, detail=ends.doubt, sure=asked)


def _zone(said: TimeSentence) -> TimeQuestion | None:
    kinds = [isinstance(piece.value, Place) for piece in said.places]
    if said.asks_whether and said.only("ZONE", "TIME_WORD") and not said.moments and kinds[:2] == [True, False]:
        return TimeQuestion("zone", (said.places[0].value,))  # "is Austin on Central time"
    if (
        not said.has("ZONE")
        or not said.only("ZONE", "IF")
        or said.when not in (NOW, TODAY)
        or not (where := _listed(said))
    ):
        return None
    return TimeQuestion("zone", where, sure=bool(said.places or said.says_now))


def _calendar_fact(said: TimeSentence) -> TimeQuestion | None:
    fact = next((label for label in CALENDAR_FACTS if said.has(label)), None)
    if not fact or not said.only(*CALENDAR_FACTS, *DATE_WORDS) or said.when is None or not (where := _listed(said)):
        return None
    if fact == "LEAP" and not (said.asks_whether and not said.has("YEAR")):
        return None
    if fact in ("MONTH", "YEAR") and said.has(*DATE_WORDS):
        return TimeQuestion("date", where, said.when)
    # "What year was Christmas" asks about history, and "what is the lunar calendar" for an explanation.
    historic = fact == "YEAR" and (isinstance(said.when.day, Holiday) or (_past(said) and not said.when.offset))
    explains = fact == "LUNAR" and not (said.moments or said.says_now) and "date" not in said.pieces[-1].text.lower()
    return None if historic else TimeQuestion("fact", where, said.when, detail=fact, sure=not explains)


def _time(said: TimeSentence) -> TimeQuestion | None:
    asked = said.has("TIME") or (said.has("WHEN") and said.says_now and not said.moments)
    words = ("TIME", "TIME_WORD", "WHEN", "THIS_TIME", *DATE_WORDS, *(("ZONE", "IF") if said.places else ()))
    if not (asked or said.has("TIME_WORD")) or not said.only(*words):
        return None
    if (when := said.when) is None or not (where := _listed(said)) or when.length:
        return None
    if when.clock or when.part:
        return TimeQuestion("time", when=when) if when.clock and when.offset and not said.places else None
    # "What time tomorrow" is about some event; "this time tomorrow" is not.
    by_the_clock = when in (NOW, TODAY) or bool(when.offset) or said.has("THIS_TIME")
    if not (by_the_clock or (said.places and asked)) or (when == NOW and said.has("WAS")):
        return None
    if asked or said.places or said.moments or said.says_now or said.has(*DATE_WORDS):
        return TimeQuestion("time", where, when, sure=by_the_clock)
    if said.padding or (said.has("IS") and "多少" not in said.words("WHAT")):
        return None
    # "Time, please" asks; "good time" does not.
    return TimeQuestion("time", sure=said.labels == ["TIME_WORD"] and said.everything[0].label == "TIME_WORD")


def _time_unasked(said: TimeSentence) -> TimeQuestion | None:
    """What only the time can answer: "UTC now", "is it morning in Sydney"."""
    if not said.only() or not (where := _listed(said)):
        return None
    whens = [piece.value for piece in said.moments]
    if whens and said.asks_whether and all(when.day is None and not when.offset for when in whens):
        return TimeQuestion("time", where, sure=bool(said.places))
    is_current = said.says_now or "current" in said.words("PLACE")
    if said.labels == ["PLACE"] and said.words("PLACE").endswith(("time", "time zone", "时间")) and not is_current:
        return TimeQuestion("time", where, sure=False)
    if whens or not said.places or not is_current or said.padding:
        return None
    if isinstance(where[0], Place | UserZone):
        return TimeQuestion("time", where, sure=False) if said.has("WHAT") else None
    return TimeQuestion("time", where)


def _check(said: TimeSentence) -> TimeQuestion | None:
    asks = said.asks_whether or said.words("AND") == "还是"
    if not asks or not said.only(*DATE_WORDS) or not said.moments or not (where := _listed(said)):
        return None
    days = [part for piece in said.moments for part in _apart(piece.value)]
    if any(day.clock or day.part for day in days) or not (
        said.has("IS", "WAS") or len(days) > 1 or "是" in said.words("WHETHER")
    ):
        return None
    if len(days) == 1 and (days[0].length or (said.places and isinstance(days[0].day, FromToday))):
        return TimeQuestion("date", where, sure=bool(said.places))  # "is it the weekend", "is it tomorrow in Fiji"
    if len(days) == 2 and days[1].length and not days[0].length:
        return TimeQuestion("date", where, days[0], sure=isinstance(days[1].day, Weekday))  # "is 5 May a weekend"
    if any(day.length for day in days):
        return None
    days.sort(key=lambda day: (not isinstance(day.day, FromToday) and not day.offset, _is_bare_weekday(day)))
    if len(days) == 1 or _is_bare_weekday(days[0]):
        days.insert(0, TODAY)
    subject, *guesses = days
    if any(isinstance(guess.day, FromToday) or guess.offset for guess in guesses):
        return None
    if len(guesses) > 1 and not said.has("AND"):
        return None
    if said.has("DATE") and len(said.moments) == 1:
        return None  # 你知道圣诞节是星期几吗 asks which day, not whether
    return TimeQuestion("check", where, subject, guesses=tuple(guesses))


def _apart(when: When) -> list[When]:
    """ "Is 24 March Tuesday" was read as one day."""
    if isinstance(when.day, InMonth) and when.day.falls_on is not None:
        return [When(replace(when.day, falls_on=None)), When(Weekday(when.day.falls_on))]
    return [when]


def _is_bare_weekday(when: When) -> bool:
    return isinstance(when.day, Weekday) and when == When(Weekday(when.day.weekday))


def _takes_working_out(day: Day) -> bool:
    if isinstance(day, InMonth):
        return day.counting is not None or day.day == -1 or bool(day.month.shift)
    return isinstance(day, CountedFrom)


def _date(said: TimeSentence) -> TimeQuestion | None:
    if not said.only(*DATE_WORDS, "WHEN", "TO") or (when := said.when) is None:
        return None
    if not (where := _listed(said)) or (said.has("TO") and not said.has("DATE")):
        return None
    question = TimeQuestion("time" if when.timed and not said.has(*DATE_WORDS) else "date", where, when)
    if said.has("DATE"):
        return question
    if said.has("DATE_WORD", "DAY_WORD"):
        dated = bool(said.moments or said.says_now)
        plain = said.has("DATE_WORD") and (dated or bool(said.places) or said.labels == ["DATE_WORD"])
        return replace(question, sure=plain and not when.part) if dated or said.has("DATE_WORD") else None
    if said.padding:
        return None  # "remind me in ten minutes", "what is tomorrow like"
    if when.offset:
        return replace(question, sure=said.has("WHAT", "WHEN") or bool(cues().sum.search(said.moments[0].text)))
    if when.clock or when.part or when.day is None:
        return None
    if _takes_working_out(when.day):
        return replace(question, sure=said.has("WHAT", "WHEN"))  # "the second Sunday of May"
    if said.has("WHEN"):
        return replace(question, sure=not isinstance(when.day, Holiday) or when.day.year is not None)
    is_plain = not said.has("IN") and not said.words("MOMENT").startswith("on ")
    return question if said.has("WHAT") and isinstance(when.day, FromToday) and is_plain else None
