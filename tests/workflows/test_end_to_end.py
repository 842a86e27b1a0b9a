"""The weather, the meeting and both workflows through the assistant: the real router, graph, store and documents."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import vobject

from agent import Assistant
from agent.settings import Settings
from tests.support.weather import WeatherService

ZONE = "Asia/Shanghai"
NOW = datetime(2026, 3, 4, 9, 30, tzinfo=ZoneInfo(ZONE))
START = "2026-03-05T15:00:00+08:00"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    values = {"model": "none", "router": "auto", "redis_url": None, "chroma_url": None, "specialists": None}
    with WeatherService(lambda: NOW) as service:
        addresses = {"weather_url": service.url, "geocoding_url": service.url}
        settings = Settings(_env_file=None, data_dir=tmp_path_factory.mktemp("data"), **addresses, **values)
        with Assistant(settings, clock=lambda: NOW) as assistant:
            yield assistant, service


@pytest.fixture
def service(running):
    """Each test asks about a city of its own, so that no forecast comes from the cache."""
    _, service = running
    service.forecasts, service.searches, service.faults, service.places, service.rain = [], [], [], [], set()
    return service


@pytest.fixture
def ask(running, request):
    assistant, _ = running
    conversation = f"{abs(hash(request.node.name)):x}"
    return lambda message: assistant.ask(message, conversation=conversation, timezone=ZONE)


def tools_of(turn):
    return [result.tool for result in turn.results]


def event_of(turn):
    [file] = [file for result in turn.results for file in result.files]
    return vobject.readOne(file.content).vevent


@pytest.mark.parametrize(
    ("first", "then", "titles"),
    [
        ("Will it rain in Bergen tomorrow?", "and in Porto?", ("Bergen", "Porto, Portugal, Thursday 5 March")),
        ("吐鲁番天气", "那明天呢", ("吐鲁番", "吐鲁番，3月5日")),
    ],
)
def test_a_forecast_is_given_and_followed_up(ask, service, first, then, titles):
    for message, title in zip((first, then), titles, strict=True):
        turn = ask(message)
        assert tools_of(turn) == ["weather"] and turn.decision.calls[0].input == message
        assert title in turn.answer.replace("**", "") and "Open-Meteo" in turn.answer
    assert service.searches == []


@pytest.mark.parametrize(
    ("message", "reply", "title"),
    [
        ("do I need an umbrella on Friday?", "Leeds", "Leeds.*Friday 6 March"),
        ("what's the weather like?", "Zermatt", "Zermatt.*now"),
        ("明天会下雨吗", "成都", "成都.*3月5日"),
    ],
)
def test_with_no_place_the_weather_asks_for_one_and_the_reply_completes_it(ask, service, message, reply, title):
    service.places = [{"name": "Zermatt", "latitude": 46.02, "longitude": 7.75, "timezone": "Europe/Zurich"}]
    assert ask(message).results[0].asks and not service.forecasts
    assert re.search(title, ask(reply).answer) and len(service.forecasts) == 1


def test_the_time_and_the_weather_share_a_place(ask, service):
    ask("what time is it in Quito?")
    assert "Quito" in ask("and the weather there?").answer
    turn = ask("weather in Accra and the time in Lima")
    assert tools_of(turn) == ["weather", "time"] and "Accra" in turn.results[0].text


@pytest.mark.parametrize(
    ("message", "offset"),
    [
        ("the time and weather in Paris", "+01:00"),
        ("weather and time in Doha", "+03:00"),
        ("东京的时间和天气", "+09:00"),
    ],
)
def test_one_place_serves_both_the_time_and_the_weather(ask, service, message, offset):
    results = {result.tool: result for result in ask(message).results}
    assert results["time"].value.endswith(offset) and results["weather"].ok


def test_a_service_that_is_down_is_named(ask, service):
    service.faults = [(503, "", {"retry-after": 60})]
    assert "is down (HTTP 503)" in ask("weather in Tunis").answer


@pytest.mark.parametrize(
    ("turns", "title"),
    [
        (["Schedule a 30-minute meeting with Anna tomorrow at 3pm"], "Meeting with Anna"),
        (["set up a half hour meeting with Anna", "tomorrow at 3pm"], "Meeting with Anna"),
        (["schedule a 30 minute meeting with Anna tomorrow", "3"], "Meeting with Anna"),
        (["帮我安排明天下午3点的项目会议，半小时"], "项目会议"),
        (["帮我安排一个半小时的项目会议", "30分钟", "明天下午三点"], "项目会议"),
    ],
)
def test_a_meeting_becomes_a_file_once_it_has_a_time(ask, turns, title):
    for message in turns[:-1]:
        [question] = ask(message).results
        assert (question.tool, question.asks, question.files) == ("meeting", True, ())
    turn = ask(turns[-1])
    event = event_of(turn)
    assert (tools_of(turn), turn.results[0].value) == (["meeting"], START)
    assert (event.summary.value, event.dtstart.value.isoformat()) == (title, START)
    assert (event.dtend.value - event.dtstart.value).seconds == 30 * 60


@pytest.mark.parametrize(
    "message",
    [
        "帮我安排明天下午3点的会议，先看看北京天气",
        "Schedule a meeting for tomorrow at 3pm, but first check the weather in Shanghai",
    ],
)
def test_the_forecast_is_fetched_once_and_then_the_meeting_is_made(ask, service, message):
    turn = ask(message)
    assert [call.tool for call in turn.decision.calls] == ["weather_then_meeting"]
    assert (tools_of(turn), len(service.forecasts)) == (["weather", "meeting"], 1)
    assert "15°C" in turn.results[0].text and all(result.text in turn.answer for result in turn.results)
    assert event_of(turn).dtstart.value.isoformat() == turn.results[1].value == START


@pytest.mark.parametrize(
    "message", ["If it is dry in Wuhan, schedule a meeting tomorrow at 3pm", "如果杭州不下雨就安排明天下午3点的会议"]
)
def test_rain_at_the_meetings_hour_stops_the_meeting_and_the_panel_has_the_rule(ask, service, message):
    service.rain = {datetime(2026, 3, 5, 15)}
    [forecast] = ask(message).results
    _, rule, meeting = forecast.steps
    assert (meeting.status, forecast.files, len(service.forecasts)) == ("skipped", (), 1)
    assert "40%" in rule.name


@pytest.mark.parametrize(
    "turns",
    [["If it is dry, schedule a meeting", "tomorrow at 3pm", "Nanjing"], ["不下雨就安排会议", "明天下午三点", "西安"]],
)
def test_the_workflow_asks_for_the_time_and_the_place_in_turn(ask, service, turns):
    assert [tools_of(turn := ask(message)) for message in turns] == [["meeting"], ["weather"], ["weather", "meeting"]]
    assert (event_of(turn).dtstart.value.isoformat(), len(service.forecasts)) == (START, 1)
