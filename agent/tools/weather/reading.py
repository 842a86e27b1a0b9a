"""Reads what a message asks of the forecast, and what it takes over from the turn before."""

import re
from datetime import date, datetime, timedelta

from agent.contract import Request
from agent.language import dates, places
from agent.records import Record
from agent.tools.weather.pieces import gate
from agent.tools.weather.sentence import PLACES, TOPICS, WeatherSentence

TIMES = {"time", "hourly", "week", "next_day", "present"}
UNITS = {"fahrenheit", "celsius"}
FILLERS = {"lead", "weak_lead", "there", "here", "follow", "courtesy", "plain"}
LONGEST_PLAIN = 160


class WeatherQuestion(Record):
    """It is kept as the result's `memo`. Places and times stay words, to be resolved together."""

    places: tuple[str, ...] = ()
    days: tuple[str, ...] = ()
    hours: tuple[str, ...] = ()
    """Times with no day of their own, such as "in the evening", and lengths, such as "5 days"."""
    outlook: str = ""
    """`hourly` or `week`, where no more was said of the time."""
    moment: datetime | None = None
    """Set by a workflow, which knows the time to the minute."""
    topic: str = "general"
    fahrenheit: bool = False


def claim(request: Request) -> tuple[WeatherQuestion, bool] | None:
    """The question and whether it follows on, if the message is plainly worded and can be read whole."""
    text, earlier = request.text, request.earlier("weather")
    if earlier and earlier.asks and "workflow" in earlier.memo:
        earlier = None  # The reply is the workflow's to take.
    if len(text) > LONGEST_PLAIN or not (earlier or gate().search(text.lower())):
        return None
    sentence = WeatherSentence.of(text)
    if earlier and (_continues(sentence) or (earlier.asks and is_place_reply(sentence))):
        return read(request, sentence, follows=True), True
    topics = sentence.kinds.intersection(TOPICS)
    is_anchored = "general" in topics or sentence.kinds & (PLACES | {"time", "present", "here", "there"})
    if topics and is_anchored and sentence.kinds <= topics | PLACES | TIMES | UNITS | FILLERS:
        question = read(request, sentence, follows=False)
        return question, bool(question.places and not sentence.places and request.history)
    return None


def _continues(sentence: WeatherSentence) -> bool:
    """Whether it gives a new place, time, unit or topic, and nothing else: "and tomorrow?", 那上海呢."""
    topics = {kind for kind in sentence.kinds if kind.removeprefix("loose_") in TOPICS}
    news = PLACES | TIMES | UNITS | (topics if "follow" in sentence.kinds else set())
    if sentence.kinds >= {"follow", "lead"} and sentence.places and all(map(str.istitle, sentence.said("unknown"))):
        news |= {"unknown"}
    # "What is today?" and 东京几点 are new questions, though all their words may stand in one about the weather.
    asks_anew = any(word.lower() not in ("the", "on", "的", "it") for word in sentence.said("plain")) and not topics
    return bool(sentence.kinds & news) and sentence.kinds <= news | FILLERS and not asks_anew


def is_place_reply(sentence: WeatherSentence) -> bool:
    """Whether a message does no more than name a place, known or not."""
    unknown = sentence.said("unknown")
    if re.search(r"[?？]", sentence.text) and unknown:
        return False
    is_short = len(unknown) <= 2 and all(len(name.split()) <= 3 or name[0].isupper() for name in unknown)
    allowed = PLACES | {"unknown", "time", "lead", "weak_lead", "courtesy"}
    return is_short and sentence.kinds <= allowed and bool(sentence.places)


def read(request: Request, sentence: WeatherSentence, *, follows: bool) -> WeatherQuestion:
    earlier = request.earlier("weather")
    before = WeatherQuestion.model_validate(earlier.memo) if earlier and follows else WeatherQuestion()
    changes = {
        "places": sentence.places or _place_meant(request, sentence, follows),
        "topic": sentence.topic or before.topic,
        "fahrenheit": "fahrenheit" in sentence.kinds or (before.fahrenheit and "celsius" not in sentence.kinds),
    }
    if sentence.kinds & TIMES:
        changes |= _times(sentence, before, earlier.memo.get("last_day") if earlier else None)
    elif changes["places"] and not (sentence.places or earlier or request.earlier("time")):
        changes["days"] = tuple(filter(None, [request.recalled("date")]))  # the trip that was spoken of
    return before.model_copy(update=changes)


def _times(sentence: WeatherSentence, before: WeatherQuestion, last_day: str | None) -> dict[str, object]:
    """A new day replaces the time before it, while a new time of day keeps the day."""
    said = {text: dates.read(text.replace("-day", " day")) for text in sentence.said("time")}
    days = [text for text, when in said.items() if isinstance(when, dates.When) and (when.day or when.offset)]
    hours = [text.replace("-day", " day") for text, when in said.items() if text not in days and when != dates.When()]
    if "next_day" in sentence.kinds and last_day:
        days.append(str(date.fromisoformat(last_day) + timedelta(1)))
    keeps_day = not days and (hours or "hourly" in sentence.kinds)
    outlook = next((kind for kind in ("hourly", "week") if kind in sentence.kinds and sentence.topic != "sun"), "")
    return {
        "days": before.days if keeps_day else tuple(days),
        "hours": tuple(hours),
        "outlook": outlook,
        "moment": None,
    }


def _place_meant(request: Request, sentence: WeatherSentence, follows: bool) -> tuple[str, ...]:
    """The place of a message that names none. Where an unknown word might be one, it is safer to ask."""
    points_back = follows or "there" in sentence.kinds
    if "unknown" in sentence.kinds and "there" not in sentence.kinds:
        return ()
    weather, time = request.earlier("weather"), request.earlier("time")
    if weather and follows and weather.memo.get("places"):
        return tuple(weather.memo["places"])
    if request.span and "here" not in sentence.kinds and len(beside := places.mentions(request.message)) == 1:
        return (beside[0].place.label("en"),)  # "the time in Tokyo and the weather there"
    if weather and weather.memo.get("places") and (points_back or "here" not in sentence.kinds):
        return tuple(weather.memo["places"])
    is_recalled = (points_back or "follow" in sentence.kinds) if time else "here" not in sentence.kinds
    place = request.recalled("place") if is_recalled else None
    return (place,) if place else ()
