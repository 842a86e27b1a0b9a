"""From a question to the result, or to the reason why there is none."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from agent.contract import Reading, Request
from agent.language.dates import DateError, write_date
from agent.language.places import Place
from agent.records import Result, Value
from agent.runtime.threads import in_thread
from agent.text import literal
from agent.tools.weather.forecast import MOST_DAYS
from agent.tools.weather.locating import locate
from agent.tools.weather.periods import ForecastPeriod, periods
from agent.tools.weather.reading import WeatherQuestion, claim, read
from agent.tools.weather.sentence import WeatherSentence
from agent.tools.weather.service import OpenMeteo, ServiceError
from agent.tools.weather.wording import WeatherReport, covered, needs, say

LONGEST_MESSAGE = 1000
MOST_PLACES = 4
MOST_PERIODS = 7


class Unanswered(Exception):
    """Carries a key of phrases.toml and the plain text that fills it."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, {name: literal(str(value)) for name, value in values.items()}


@dataclass(frozen=True)
class PlaceAnswer:
    """The answer for one place."""

    text: str
    value: str
    memo: dict[str, Any]
    values: tuple[Value, ...]


def parse(request: Request) -> Reading | None:
    if (claimed := claim(request)) is None:
        return None
    question, follows = claimed
    parts = (say("summary", request.language), *question.places, *question.days, *question.hours)
    return Reading(" · ".join(parts), follows=follows)


async def answer(service: OpenMeteo, request: Request) -> Result:
    question, language = WeatherQuestion(), request.language
    try:
        question = await in_thread(_question, request)  # The place data may still be loading.
        answers = [
            await _answer(question, place, service, request) for place in await _places(question, service, request)
        ]
    except Unanswered as reason:
        asks = reason.key in ("which_place", "unknown_place")
        memo = question.model_copy(update={"places": ()} if asks else {}).model_dump(mode="json")
        return Result(tool="weather", ok=False, text=say(reason.key, language, **reason.values), asks=asks, memo=memo)
    except ServiceError as error:
        text = say(error.cause, language, detail=literal(error.detail))
    except DateError as error:
        text = error.text(language)
    else:
        text = "\n\n".join([*(answer.text for answer in answers), say("credit", language)])
        memo = question.model_dump(mode="json") | answers[0].memo
        return Result(tool="weather", ok=True, text=text, value=answers[0].value, values=answers[0].values, memo=memo)
    values = tuple(Value(kind="place", value=place) for place in question.places[:1])
    return Result(tool="weather", ok=False, text=text, values=values, memo=question.model_dump(mode="json"))


def _question(request: Request) -> WeatherQuestion:
    earlier = request.earlier("weather")
    if earlier and earlier.memo.get("settled"):  # A workflow has read the message already.
        return WeatherQuestion.model_validate(earlier.memo)
    if len(request.text) > LONGEST_MESSAGE:
        raise Unanswered("too_long", limit=f"{LONGEST_MESSAGE:,}")
    sentence = WeatherSentence.of(request.text)
    # A whole new question may keep the place, but not the day: "is it raining there?" means now.
    is_whole = sentence.topic and "follow" not in sentence.kinds
    follows = (request.follows or bool(earlier and earlier.asks)) and not is_whole
    question = read(request, sentence, follows=follows)
    if lacking := sentence.said("lacking"):
        raise Unanswered("lacking", words=lacking[0])
    if "past" in sentence.kinds:
        raise Unanswered("past")
    if unread := sentence.unread_times or (() if question.days else sentence.said("next_day")):
        raise Unanswered("unread_time", words=" ".join(unread), days=MOST_DAYS)
    return question


async def _places(question: WeatherQuestion, service: OpenMeteo, request: Request) -> list[Place]:
    if not question.places:
        raise Unanswered("which_place")
    if len(question.places) > MOST_PLACES:
        raise Unanswered("too_many", places=MOST_PLACES, times=MOST_PERIODS)
    found = []
    for name in question.places:
        if (place := await locate(name, service, request.now)) is None:
            raise Unanswered("unknown_place", name=name)
        found.append(place)
    return found


async def _answer(question: WeatherQuestion, place: Place, service: OpenMeteo, request: Request) -> PlaceAnswer:
    now = request.now.astimezone(ZoneInfo(place.zone))
    asked = periods(question, now)
    _check_range(asked, now.date(), request)
    last = max(period.last for period in asked).date()
    forecast = await service.forecast(place, needs(asked, question.topic, now), last, now)
    report = WeatherReport(question, place, forecast, now, request.language)
    entries = [covered(period, report.forecast, now) for period in asked]
    if not all(entries):
        raise Unanswered("no_data")
    first = entries[0][0]
    memo = {"last_day": last.isoformat(), "conditions": first.model_dump(mode="json", by_alias=True)}
    values = [Value(kind="place", value=place.label("en"))]
    if asked[0].first.date() == last:
        values.append(Value(kind="date", value=last.isoformat()))
    return PlaceAnswer("\n\n".join(map(report.write, asked)), report.line(first), memo, tuple(values))


def _check_range(asked: list[ForecastPeriod], today: date, request: Request) -> None:
    if len(asked) > MOST_PERIODS:
        raise Unanswered("too_many", places=MOST_PLACES, times=MOST_PERIODS)
    last = today + timedelta(MOST_DAYS - 1)
    for period in asked:
        if period.first.date() > last:
            wanted, end = (write_date(day, request.language) for day in (period.first.date(), last))
            raise Unanswered("too_far", date=wanted, days=MOST_DAYS, last=end)
        if period.last.date() < today:
            raise Unanswered("past")
