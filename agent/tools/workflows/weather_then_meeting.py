"""Look at the forecast for a meeting's hour, then make the meeting, if the weather is as the user wants it."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from agent.contract import Request
from agent.language import places
from agent.language.patterns import MaskedText, folded
from agent.records import Span
from agent.text import Language
from agent.tools.meeting.details import Details, UnsettledTime
from agent.tools.meeting.reading import amended, is_change, is_command
from agent.tools.meeting.reading import read as read_meeting
from agent.tools.weather.forecast import Hour
from agent.tools.weather.pieces import gate
from agent.tools.weather.reading import WeatherQuestion, is_place_reply
from agent.tools.weather.sentence import PLACES, WeatherSentence
from agent.tools.workflows.builder import earlier_plan, say
from agent.tools.workflows.conditions import Check, read_checks, words
from agent.tools.workflows.declaration import Beside, Found, Plan, Task, Verdict, Workflow

NAME = "weather_then_meeting"
LONGEST = 400
NOON = 12


class WeatherMeetingPlan(Plan):
    meeting: Details
    start: datetime | None = None
    """None until the meeting's time is settled."""
    weather: WeatherQuestion
    condition: str = ""
    """As the user worded it."""
    checks: tuple[Check, ...] = ()
    """Empty beside a condition that could not be read."""


@dataclass(frozen=True)
class Halves:
    """The message twice, each time with the other half's clauses blank."""

    weather: str
    meeting: str


def read(request: Request) -> WeatherMeetingPlan | None:
    if (before := earlier_plan(request, NAME)) and (
        plan := _replied(WeatherMeetingPlan.model_validate(before), request)
    ):
        return _timed(plan.model_copy(update={"follows": True}), request.now)
    text = request.text
    if len(text) > LONGEST or not (gate().search(text.lower()) or words["if"].search(text.lower())):
        return None
    if not is_command(text) or not (halves := _halves(text)):
        return None
    sentence, language = WeatherSentence.of(halves.weather), request.language
    condition = _condition(halves.weather)
    wanted = MaskedText(halves.meeting)
    calls_off = wanted.mask_all(words["calls_off"])
    details, is_same_time = _meeting(wanted.typed, sentence, request)
    if not condition and (calls_off or not is_same_time):
        return None  # Two requests that have nothing to do with each other.
    if details.condition and not condition:
        return None  # The meeting tool will ask about it.
    location = places.find(details.location) if details.zone else None
    known = tuple(filter(places.find, sentence.places))  # In "if Bob is free and Oslo is dry", Bob is no village.
    named = known or sentence.places or ((location.label("en"),) if location else ())
    checks = read_checks(condition, reverse=calls_off) if condition and is_same_time and len(named) < 2 else ()
    plan = WeatherMeetingPlan(
        summary=say("weather_then_meeting", language),
        language=language,
        meeting=details,
        weather=WeatherQuestion(places=named[:1], fahrenheit="fahrenheit" in sentence.kinds),
        condition=" ".join(halves.weather.split()).strip(",，. ") if condition else "",
        checks=checks,
    )
    return _timed(plan, request.now)


def _halves(text: str) -> Halves | None:
    plain = folded(text)
    cuts = sorted({0, len(text), *(joint.start() for joint in words["joint"].finditer(plain))})
    about_weather: list[Span] = []
    for start, end in pairwise(cuts):
        clause = plain[start:end]
        goes_on = bool(about_weather) and about_weather[-1][1] == start
        # Every part of a condition goes with the weather, so that one which has no rule is not passed over.
        is_condition = words["supposing"].search(clause) or (
            goes_on and words["supposing"].search(plain, 0, start) and words["also"].match(clause)
        )
        if words["if_so"].fullmatch(clause) or (
            not is_command(clause) and (is_condition or _is_about_weather(text[start:end], clause, goes_on=goes_on))
        ):
            about_weather.append((start, end))
        elif words["other_request"].match(clause):
            return None
    inside = [any(start <= index < end for start, end in about_weather) for index in range(len(text))]
    weather, rest = (
        "".join(character if is_inside == wanted else " " for character, is_inside in zip(text, inside, strict=True))
        for wanted in (True, False)
    )
    is_both = (WeatherSentence.of(weather).topic or words["fine"].search(weather.lower())) and is_command(rest)
    return Halves(weather, rest) if is_both else None


def _is_about_weather(typed: str, clause: str, *, goes_on: bool) -> bool:
    sentence = WeatherSentence.of(typed)
    if goes_on and (words["otherwise"].match(clause) or sentence.kinds <= PLACES | {"lead", "follow"}):
        return True
    if words["subject"].match(clause):  # "a meeting, about the weather"
        return False
    return bool(sentence.topic or read_checks(_bare(typed)))


def _condition(weather: str) -> str:
    """The words of the condition, without its place and time. "Check if it rains" sets none."""
    plain = folded(weather)
    if if_so := words["if_so"].search(plain):
        asked = _bare(words["whether"].sub(" ", plain[: if_so.start()]))
        return f"{'unless' if if_so['no'] else 'if'} {asked}{plain[if_so.end() :]}"
    found = words["if"].search(words["whether"].sub(lambda asked: " " * len(asked[0]), plain))
    if not found:
        return ""
    start = max(
        (joint.start() for joint in words["joint"].finditer(plain) if joint.start() <= found.start()), default=0
    )
    return _bare(weather[start:])


def _bare(text: str) -> str:
    sentence = WeatherSentence.of(text)
    for piece in sentence.pieces:
        is_unknown_place = text[piece.start : piece.end] in sentence.places and not sentence.kinds & PLACES
        if piece.kind in PLACES | {"time"} or is_unknown_place:
            text = text[: piece.start] + " " * (piece.end - piece.start) + text[piece.end :]
    return text


def _meeting(text: str, weather: WeatherSentence, request: Request) -> tuple[Details, bool]:
    """The meeting, and whether the weather is wanted for its time. Either half may say when that is."""
    alone = read_meeting(text, request.now, request.language, request.recalled("date")).details
    if not (times := weather.said("time")):
        return alone, not weather.unread_times
    both = read_meeting(f"{text}, {', '.join(times)}", request.now, request.language).details
    agree = both.doubt == alone.doubt and not weather.unread_times
    return (both if agree else alone), agree


def _replied(plan: WeatherMeetingPlan, request: Request) -> WeatherMeetingPlan | None:
    """The plan with the time or the place that a step asked for, or with another time."""
    was_asked = any(result.asks for result in request.history[-1].results)
    if not (was_asked or is_change(request.text)):
        return None
    if details := amended(plan.meeting, request.text, request.now):
        return plan.model_copy(update={"meeting": details})
    if (
        was_asked
        and plan.start
        and len(request.text) <= LONGEST
        and is_place_reply(sentence := WeatherSentence.of(request.text))
    ):
        details = amended(plan.meeting, ", ".join(sentence.said("time")), request.now) or plan.meeting
        weather = plan.weather.model_copy(update={"places": sentence.places[:1]})
        return plan.model_copy(update={"weather": weather, "meeting": details})
    return None


def _timed(plan: WeatherMeetingPlan, now: datetime) -> WeatherMeetingPlan:
    try:
        start = plan.meeting.start(now)
    except UnsettledTime:
        return plan.model_copy(update={"start": None})
    return plan.model_copy(update={"start": start.replace(hour=NOON) if plan.meeting.all_day else start})


def _has_a_time(plan: WeatherMeetingPlan, _: Found) -> Verdict | None:
    return None if plan.start else Verdict(say("has_a_time", plan.language), False, say("no_time", plan.language))


def _weather_allows(plan: WeatherMeetingPlan, found: Found) -> Verdict | None:
    if not (plan.condition and plan.start):
        return None
    language, weather = plan.language, found["weather"]
    if not plan.checks:
        return Verdict(plan.condition, False, say("condition_unread", language, words=plan.condition))
    rule = say("and", language).join(_wording(check, language) for check in plan.checks)
    if not weather.ok:
        return Verdict(rule, False, say("no_forecast", language))
    holds = all(check.holds(Hour.model_validate(weather.memo["conditions"])) for check in plan.checks)
    return Verdict(rule, holds, say("met" if holds else "not_met", language, rule=rule, weather=weather.value))


def _wording(check: Check, language: Language) -> str:
    rule = say(check.name, language, celsius=f"{check.celsius:g}")
    return say("negated", language, rule=rule) if check.negated else rule


def _for_weather(plan: WeatherMeetingPlan, _: Found) -> Beside:
    question = plan.weather.model_copy(update={"moment": plan.start})
    return Beside(memo=question.model_dump(mode="json") | {"settled": True})


def _for_meeting(plan: WeatherMeetingPlan, _: Found) -> Beside:
    return Beside(memo=plan.meeting.model_dump(mode="json") | {"settled": True})


WEATHER_THEN_MEETING = Workflow(
    name=NAME,
    description="Checks the forecast for a meeting's hour and then makes the meeting, if the weather suits.",
    description_zh="先查会议时段的天气，合适的话再安排会议。",
    icon="⛅",
    showcase={
        "en": "If it is dry in London, schedule a meeting tomorrow at 3pm",
        "zh": "帮我安排明天下午3点的会议，先看看北京天气",
    },
    read=read,
    steps=(
        Task("weather", condition=_has_a_time, beside=_for_weather),
        # Without a condition, a forecast that failed is no reason to go without the meeting.
        Task("meeting", after=("weather",), condition=_weather_allows, beside=_for_meeting),
    ),
)
