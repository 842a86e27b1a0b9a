from datetime import timedelta

import pytest

from agent.settings import Settings
from agent.tools import weather
from agent.tools.weather import service as open_meteo
from tests.support.weather import STALL

OVERLOADED = (503, "<html>busy</html>")


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(open_meteo, "PAUSES", (0, 0))


async def test_a_passing_fault_is_tried_again(talk, service):
    service.faults = [(429, {}), OVERLOADED]
    assert (await talk.say("weather in Oslo")).ok


@pytest.mark.parametrize(
    ("fault", "tries", "cause"),
    [
        (OVERLOADED, 3, "is down (HTTP 503)"),
        ((429, {}), 3, "too many requests"),
        ((429, {}, {"retry-after": 60}), 1, "too many requests"),
        ((400, {"error": True, "reason": "Latitude is *wrong*"}), 1, r"Latitude is \*wrong\*"),
        ((200, "<html>"), 1, "could not be read"),
        ((200, []), 1, "could not be read"),
        ((200, {"daily": {"time": ["2026-03-04"], "weather_code": []}}), 1, "could not be read"),
        ((200, {"current": {"time": "2026-03-04T18:30", "temperature_2m": None}}), 1, "no forecast for that time"),
    ],
)
async def test_a_lasting_fault_is_named_after_a_few_tries(talk, service, fault, tries, cause):
    service.faults = [fault] * 5
    result = await talk.say("weather in Oslo")
    assert (result.ok, result.value, len(service.forecasts)) == (False, None, tries)
    assert cause in result.text


async def test_a_service_that_hangs_is_given_up_on(talk, service, monkeypatch):
    monkeypatch.setattr(open_meteo, "TIMEOUT", 0.2)
    service.faults = [STALL]
    assert "did not answer in time" in (await talk.say("weather in Oslo")).text


async def test_a_service_out_of_reach_is_named_in_the_messages_language(nowhere):
    tool = weather.tool(Settings(weather_url=nowhere))
    assert "无法连接天气服务" in (await tool.ainvoke({"input": "北京天气"})).text
    await tool.close()


async def test_a_forecast_is_kept_briefly_and_a_fault_not_at_all(talk, service):
    service.faults = [(200, "<html>")]
    oks = [
        (await talk.say(message)).ok
        for message in ("weather in Oslo on Friday", "weather in Oslo on Friday", "and tomorrow?")
    ]
    assert (oks, len(service.forecasts)) == ([False, True, True], 2)
    talk.now += timedelta(minutes=11)
    await talk.say("weather in Oslo")
    assert len(service.forecasts) == 3


async def test_a_proxy_does_not_divert_calls_to_this_machine(talk, nowhere, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, nowhere)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert (await talk.say("weather in Oslo")).ok


@pytest.mark.parametrize("when", ["", "tomorrow", "tomorrow at 3pm", "this weekend"])
async def test_a_question_costs_one_call_as_the_service_counts_them(talk, service, when):
    assert (await talk.say(f"weather in Oslo {when}")).ok
    [query] = service.forecasts
    variables = [name for part in ("current", "hourly", "daily") if part in query for name in query[part].split(",")]
    assert len(variables) <= 10 and int(query["forecast_days"]) <= 14


async def test_hours_past_a_change_of_the_clocks_are_as_the_clocks_show_them(talk):
    assert "15°C" in (await talk.say("weather in New York on 10 March at 3pm")).value
    assert "07:30" in (await talk.say("when is sunrise in New York on 10 March?")).text


async def test_the_paid_tier_gets_its_key_and_the_key_is_never_shown(service):
    tool = weather.tool(Settings(weather_url=service.url, weather_key="s3cret-key"))
    service.faults = [(400, {"error": True, "reason": "The key s3cret-key is invalid"})]
    assert "s3cret" not in (await tool.ainvoke({"input": "weather in Oslo"})).text
    assert service.forecasts[0]["apikey"] == "s3cret-key"
    await tool.close()
    paid = open_meteo.OpenMeteo("https://api.open-meteo.com", "https://geocoding-api.open-meteo.com", "key")
    assert paid.forecasts.base_url == "https://customer-api.open-meteo.com"
    assert paid.geocoder.base_url == "https://customer-geocoding-api.open-meteo.com"
