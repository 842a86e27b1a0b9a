import re
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.records import Result, Value

ZERMATT = {
    "name": "Zermatt",
    "latitude": 46.02,
    "longitude": 7.75,
    "timezone": "Europe/Zurich",
    "country": "Switzerland",
}
DAOCHENG = {"name": "稻城县", "latitude": 29.04, "longitude": 100.3, "timezone": "Asia/Shanghai", "admin1": "四川"}


@pytest.mark.parametrize(
    ("message", "place", "when", "figure"),
    [
        ("what's the weather in Oslo?", "Oslo", "now (18:30", "Clear, 18°C"),
        ("weather tomorrow portland, maine", "Portland, Maine", "Thursday 5 March", "-5°C to 5°C"),
        ("Tokyo weather tomorrow", "Tokyo", "Friday 6 March", "-4°C to 6°C"),
        ("how cold will it be in Rome on Monday at 7am", "Rome", "07:00 on Monday 9 March", "7°C"),
        ("weather in Rome tomorrow at 3", "Rome", "15:00 on Thursday 5 March", "15°C"),
        ("weather in Rome at 9", "Rome", "21:00 on Wednesday 4 March", "21°C"),
        ("Paris forecast for the weekend", "Paris", "Saturday 7 March to Sunday 8 March", "-2°C to 8°C"),
        ("10-day forecast for Lima", "Lima", "Wednesday 4 March to Friday 13 March", "3°C to 13°C"),
        ("is it going to snow in Oslo tomorrow afternoon", "Oslo", "5 March, 12:00 to 17:00", "No snow"),
        ("will it be nice in Nice on Friday", "Nice", "Friday 6 March", "6°C"),
        ("weather in Madrid tomorrow in fahrenheit", "Madrid", "Thursday 5 March", "23°F to 41°F"),
        ("when is sunset in Lisbon tomorrow", "Lisbon", "Thursday 5 March", "sunset 18:15"),
        ("should I wear a coat in Leeds tomorrow", "Leeds", "Thursday 5 March", "warm coat"),
        ("weather in France on 19 March", "Paris", "Thursday 19 March", "19°C"),
        ("Good morning! How's it shaping up in Porto, sun or rain?", "Porto", "now", "17°C"),
        ("吐鲁番天气", "吐鲁番", "现在（当地时间 01:30", "晴，1°C"),
        ("tell me the weather for new york city", "New York", "now", "12°C"),
        ("深圳明天要带伞吗", "广东深圳", "3月6日", "不用带伞"),
        ("昆明天气", "昆明", "现在", "1°C"),
        ("昆明明天气温", "昆明", "3月6日星期五", "-4°C 至 6°C"),
        ("臺北後天會下雨嗎", "台北", "3月7日星期六", "不用带伞"),
        ("上海未来三天天气", "上海", "3月5日星期四 至 3月7日星期六", "-3°C 至 7°C"),
        ("下周一去苏州出差，那边冷不冷", "苏州", "3月9日星期一", "9°C"),
    ],
)
async def test_the_forecast_is_for_the_place_and_its_own_day(talk, service, message, place, when, figure):
    result = await talk.say(message)
    title = result.text.splitlines()[0]
    assert place in title and when in title and figure in result.text
    assert result.text.endswith("[Open-Meteo.com](https://open-meteo.com/)")
    assert len(service.forecasts) <= 1 + ("rain" in message) and not service.searches


async def test_the_service_is_asked_for_the_places_position_and_zone(talk, service):
    await talk.say("吐鲁番天气")
    [query] = service.forecasts
    assert (round(float(query["latitude"])), round(float(query["longitude"]))) == (43, 89)
    assert query["timezone"] == "Asia/Shanghai"


async def test_a_chinese_answer_holds_no_english_conditions_or_codes(talk, service):
    service.rain = {datetime(2026, 3, 7, 9)}
    text = (await talk.say("北京周末天气")).text.rpartition("\n")[0]
    assert "中雨" in text
    assert not re.search("[A-Za-z]{2}|63", text)


@pytest.mark.parametrize(("hour", "advice"), [(21, "take an umbrella"), (8, "no umbrella needed")])
@pytest.mark.parametrize("day", ["", " today"])
async def test_only_rain_that_is_still_to_come_calls_for_an_umbrella(talk, service, day, hour, advice):
    service.rain = {datetime(2026, 3, 4, hour)}
    assert advice in (await talk.say(f"do I need an umbrella in Leeds{day}")).text


async def test_two_places_each_get_their_forecast(talk):
    assert re.findall(r"\*\*(\w+)", (await talk.say("Is it warmer in Oslo or Rome?")).text) == ["Oslo", "Rome"]


async def test_a_range_that_runs_past_the_forecast_says_where_that_ends(talk):
    assert "The forecast ends on Thursday 19 March" in (await talk.say("weather in Oslo this month")).text


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("weather in Oslo on 20 March", "ends on Thursday 19 March 2026"),
        ("北京下个月天气", "超出了预报范围"),
        ("weather in Oslo yesterday", "no record of past weather"),
        ("what was the weather in Oslo on Monday", "no record of past weather"),
        ("weather in Oslo in July", "could not read “July”"),
        ("weather in Oslo on my birthday", "could not read “my birthday”"),
        ("weather in Oslo on 30 February", "no day 30"),
        ("pollen count in Oslo", "no data on “pollen”"),
        ("weather in Oslo, Rome, Paris, Lima and Cairo", "at most 4 places"),
        ("weather in Oslo " * 100, "at most 1,000 characters"),
    ],
    ids=lambda value: value[:40],
)
async def test_what_the_forecast_cannot_answer_is_refused_with_the_cause(talk, service, message, cause):
    result = await talk.say(message)
    assert (result.ok, result.value, service.forecasts) == (False, None, [])
    assert cause in result.text


@pytest.mark.parametrize(
    ("message", "latitude"),
    [
        ("weather in zermatt", 46.02),
        ("Zermatt weather tomorrow", 46.02),
        ("Is it snowing in Zermatt, Switzerland?", 46.02),
        ("稻城明天天气", 29.04),
        ("四川稻城的天气怎么样", 29.04),
    ],
)
async def test_a_small_place_comes_from_the_geocoder(talk, service, message, latitude):
    service.places = [ZERMATT | {"latitude": 1}, ZERMATT | {"population": 5000}, DAOCHENG]
    assert (await talk.say(message)).ok
    assert float(service.forecasts[0]["latitude"]) == latitude


@pytest.mark.parametrize(
    "name", ["Zermania", "Zermatt, Canada", "Paris, Narnia", "Leeds, Japan", "Upper Oslo", "new brighton pa"]
)
async def test_an_unknown_place_never_gets_another_places_weather(talk, service, name):
    service.places = [ZERMATT]
    await talk.say("weather in Rome")
    result = await talk.say(f"weather in {name}")
    assert result.asks and f"could not find a place called “{name}”" in result.text
    assert len(service.forecasts) == 1


@pytest.mark.parametrize(
    "turns",
    [
        [
            ("weather in Rome", "Rome.*now"),
            ("and tomorrow?", "Rome.*Thursday 5"),
            ("what about Oslo", "Oslo.*Thursday 5"),
            ("in the evening?", "Oslo.*Thursday 5 March, 17:00"),
            ("and the day after?", "Oslo.*Friday 6"),
            ("and in Zermatt?", "Zermatt.*Friday 6"),
            ("will it rain there on Sunday?", "Zermatt.*Sunday 8"),
        ],
        [("北京明天天气", "北京.*3月6日"), ("那上海呢", "上海.*3月6日"), ("后天呢？", "上海.*3月7日")],
        [("will it rain on Friday?", "Which place"), ("Oslo", "Oslo.*Friday 6")],
        [("weather tomorrow", "Which place"), ("I'm in zermatt", "Zermatt.*Thursday 5")],
        [("明天天气怎么样", "哪里"), ("稻城", "稻城.*3月6日")],
    ],
)
async def test_a_follow_up_or_a_reply_completes_the_request(talk, service, turns):
    service.places = [ZERMATT, DAOCHENG]
    for number, (message, title) in enumerate(turns):
        assert talk.claims(message).follows == bool(number)
        assert re.search(title, (await talk.say(message)).text.splitlines()[0])


async def test_there_is_the_place_of_the_time_before(talk):
    talk.remember(Result(tool="time", ok=True, text="", values=[Value(kind="place", value="Tokyo, Japan")]))
    result = await talk.say("what's the weather there?")
    assert result.values[0].value.startswith("Tokyo")


@pytest.mark.parametrize(
    "message",
    [
        "thanks",
        "never mind",
        "tell me a joke",
        "who wrote Hamlet?",
        "17*23",
        "time in Oslo",
        "谢谢",
        "讲个笑话",
        "东京几点",
    ],
)
async def test_a_new_subject_is_not_taken_for_the_place(talk, message):
    assert (await talk.say("what's the weather?")).asks
    assert talk.claims(message) is None


@pytest.mark.parametrize(
    "message",
    [
        "I'm feeling under the weather",
        "what is weather",
        "why does it rain in London",
        "what's hot in Paris",
        "who sang Purple Rain",
        "what is the temperature of the sun",
        "weather in Paris and the time in Chicago",
        "what's the weather like in Paris in spring",
        "“今天天气很好”用英语怎么说",
        "and tomorrow?",
    ],
)
def test_a_look_alike_is_left_to_the_classifier(talk, message):
    assert talk.claims(message) is None


def test_the_showcase_is_read_by_rule(talk):
    assert all(map(talk.claims, talk.tool.showcase.values()))


WORDS = (
    "weather rain in at , and Oslo Texas Xq tomorrow night 3 pm 99999 days hours ago next hourly 天气 明天 上海 会 呢 *"
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join))
async def test_any_jumble_of_words_gets_a_forecast_or_a_reason(talk, message):
    result = await talk.say(message)
    assert result.text and result.ok == (result.value is not None) == ("Open-Meteo.com" in result.text)
