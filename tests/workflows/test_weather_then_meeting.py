from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import vobject

from agent.contract import Request
from agent.settings import Settings
from agent.tools import meeting, weather
from agent.tools.workflows import WEATHER_THEN_MEETING, build
from tests.support.talk import Talk
from tests.support.weather import WeatherService

NOW = datetime(2026, 3, 4, 9, 30, tzinfo=ZoneInfo("Asia/Shanghai"))
START = "2026-03-05T15:00:00+08:00"


@pytest.fixture
def service():
    with WeatherService(lambda: NOW) as service:
        yield service


@pytest.fixture
async def tools(service):
    tools = {"weather": weather.tool(Settings(weather_url=service.url)), "meeting": meeting.tool()}
    yield tools
    await tools["weather"].close()


@pytest.fixture
def talk(tools):
    return Talk(build(WEATHER_THEN_MEETING, tools), NOW)


@pytest.mark.parametrize(
    "message",
    [
        WEATHER_THEN_MEETING.showcase["zh"],
        "先查一下北京明天的天气，然后安排下午3点的会议",
        "看看北京天气再帮我安排明天下午三点开会",
        "明天下午3点开会，先看看北京天气",
        "幫我安排明天下午3點的會議，先看看北京天氣",
        "Schedule a meeting tomorrow at 3pm, but first check the weather in Beijing",
        "Check the weather in Beijing and then set up a meeting for 3pm tomorrow.",
        "check if it will rain in Beijing tomorrow at 3pm, then schedule a meeting",
        "Book a meeting in Beijing tomorrow at 3pm after checking the weather",
        "What's the weather in Beijing tomorrow? Schedule a meeting at 3pm.",
        "Before you schedule a meeting for tomorrow at 3pm, check the Beijing forecast",
    ],
)
async def test_the_forecast_for_the_hour_is_fetched_once_and_the_meeting_follows(talk, service, message):
    service.rain = {datetime(2026, 3, 5, 15)}
    assert talk.claims(message)
    forecast, made = await talk.say(message)
    assert (forecast.tool, made.tool, len(service.forecasts)) == ("weather", "meeting", 1)
    assert forecast.values[0].value.startswith("Beijing") and "15°C" in forecast.text
    event = vobject.readOne(made.files[0].content).vevent
    assert event.dtstart.value.isoformat() == made.value == START
    assert event.summary.value in ("Meeting", "会议", "會議")
    assert [step.input for result in (forecast, made) for step in result.steps] == [message, message]


async def test_a_place_in_another_zone_gets_the_forecast_for_the_same_moment(talk):
    forecast, made = await talk.say("Check the weather in London, then schedule a meeting tomorrow at 3pm")
    assert "07:00 on Thursday 5 March" in forecast.text and made.value == START


@pytest.mark.parametrize("rains", [False, True])
@pytest.mark.parametrize(
    ("message", "when_dry", "when_wet"),
    [
        ("If it is dry in Beijing, schedule a meeting tomorrow at 3pm", True, False),
        ("if it's not raining in Beijing tomorrow at 3pm book a meeting", True, False),
        ("Schedule a meeting tomorrow at 3pm unless it rains in Beijing", True, False),
        ("Schedule a meeting in Beijing tomorrow at 3pm only if the weather is good", True, False),
        ("Check the weather in Beijing and if it's sunny, set up a meeting tomorrow at 3pm", True, False),
        ("Check if it will rain in Beijing, and if not, schedule a meeting tomorrow at 3pm", True, False),
        ("If it rains in Beijing tomorrow, schedule a call at 3pm", False, True),
        ("If it's dry and above 10 degrees in Beijing, schedule a meeting tomorrow at 3pm", True, False),
        ("If it is warmer than 70F in Beijing, schedule a meeting tomorrow at 3pm", False, False),
        ("如果明天北京不下雨，就安排下午3点的会议", True, False),
        ("北京明天天气好的话帮我安排下午三点的会议", True, False),
        ("安排明天下午3点的会议，除非北京下雨", True, False),
        ("先看看北京天气，不下雨就安排明天下午3点的会议", True, False),
        ("Should it stay dry in Beijing, schedule a meeting tomorrow at 3pm", True, False),
        ("Weather permitting, schedule a meeting in Beijing tomorrow at 3pm", True, False),
        ("If it rains in Beijing, don't schedule a meeting tomorrow at 3pm", True, False),
        ("Schedule a meeting tomorrow at 3pm, but if it rains in Beijing cancel it", True, False),
        ("安排明天下午3点的会议，北京下雨的话就取消", True, False),
        ("要是北京气温低于20度就安排明天下午3点开会", True, True),
    ],
)
async def test_a_rule_decides_the_condition_by_the_meetings_hour(talk, service, message, when_dry, when_wet, rains):
    service.rain = {datetime(2026, 3, 5, 15 if rains else 9)}
    results = await talk.say(message)
    is_made = when_wet if rains else when_dry
    assert [result.tool for result in results] == ["weather", "meeting"][: 1 + is_made]
    rule, step = results[-1].steps[-2:]
    assert (step.name, step.status) == ("meeting", "done" if is_made else "skipped")
    assert "no rule" not in rule.output and "的规则" not in rule.output
    assert results[-1].value == START if is_made else rule.name in results[-1].text


@pytest.mark.parametrize(
    "condition",
    [
        "If the weather in Beijing suits my mood",
        "If it is dry or warm in Beijing",
        "If it is dry in Beijing and Bob is free",
        "If Bob is free and it is dry in Beijing",
        "If it is dry in Beijing on Sunday",
        "If it is dry in Beijing and Shanghai",
    ],
)
async def test_a_condition_without_a_rule_makes_no_meeting(talk, condition):
    [forecast] = await talk.say(f"{condition}, schedule a meeting tomorrow at 3pm")
    assert "I have no rule for" in forecast.text


async def test_without_a_forecast_only_an_unconditional_meeting_is_made(talk, service):
    service.faults = [(400, {})] * 2
    forecast, made = await talk.say("Check the weather in Beijing, then schedule a meeting tomorrow at 3pm")
    assert (forecast.ok, made.value) == (False, START)
    [forecast] = await talk.say("If it is dry in Beijing, schedule a meeting tomorrow at 3pm")
    assert "cannot decide your condition" in forecast.text


@pytest.mark.parametrize(
    "turns",
    [
        ["If it is dry, schedule a meeting with Ann", "tomorrow at 3pm", "Beijing"],
        ["不下雨就安排会议", "明天下午三点", "北京"],
    ],
)
async def test_the_replies_to_its_questions_complete_the_workflow(talk, tools, service, turns):
    for message, reply, caller in zip(turns, turns[1:], ("meeting", "weather"), strict=False):
        [question] = await talk.say(message)
        assert (question.tool, question.asks, service.forecasts) == (caller, True, [])
        assert talk.claims(reply).follows and not talk.claims("thanks")
        assert not any(tool.parse(Request(reply, NOW, history=talk.history)) for tool in tools.values())
    forecast, made = await talk.say(turns[-1])
    assert (forecast.ok, made.value, len(service.forecasts)) == (True, START, 1)


@pytest.mark.parametrize(
    "message",
    [
        "schedule a meeting tomorrow at 3pm about the weather in Beijing",
        "schedule a meeting tomorrow at 3pm, about the weather in Beijing",
        "schedule a meeting tomorrow at 3pm if Bob is free",
        "schedule a meeting tomorrow at 3pm and check the weather in Paris on Sunday",
        "check the weather in Paris, schedule a meeting at 3pm and what is 2+2",
        "will it rain in Beijing tomorrow",
        "纽约明天会下雨吗，会不会很冷",
        "明天要开会，北京天气怎么样",
    ],
)
def test_other_requests_are_left_to_the_router(talk, message):
    assert talk.claims(message) is None
