from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

CITIES = {
    "Lord Howe Island": ("豪勋爵岛", "Australia/Lord_Howe"),
    "Kathmandu": ("加德满都", "Asia/Kathmandu"),
    "Santiago": ("圣地亚哥", "America/Santiago"),
    "Dublin": ("都柏林", "Europe/Dublin"),
    "Denver": ("丹佛", "America/Denver"),
    "Chengdu": ("成都", "Asia/Shanghai"),
}
MOMENTS = st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)).map(lambda m: m.replace(second=0, microsecond=0))


@pytest.mark.parametrize(
    ("message", "value"),
    [
        ("got the time?", "07T16:30:00+01:00"),
        ("当前时间", "07T16:30:00+01:00"),
        ("Norway time now", "07T16:30:00+01:00"),
        ("time in southern California", "07T07:30:00-08:00"),
        ("time in Kiritimati", "08T05:30:00+14:00"),
        ("time in utc -03:30", "07T12:00:00-03:30"),
        ("time in Pacific/Chatham", "08T05:15:00+13:45"),
        ("current time in g. m. t.", "07T15:30:00+00:00"),
        ("西五区现在几点", "07T10:30:00-05:00"),
        ("成都现在几点", "07T23:30:00+08:00"),
        ("大同现在几点", "07T23:30:00+08:00"),
        ("我在东京，现在几点了", "08T00:30:00+09:00"),
        ("I have to ring my aunt in Perth. What time is it there?", "07T23:30:00+08:00"),
        ("what time will it be in Chicago in 24 hours", "08T10:30:00-05:00"),
        ("what time will it be in Chicago in a day", "08T09:30:00-05:00"),
        ("convert London 15:00 to Tokyo", "08T00:00:00+09:00"),
        ("what time in Mumbai is 10am in San Francisco", "07T23:30:00+05:30"),
        ("the webinar is at 11am ET, when is that in Berlin", "07T17:00:00+01:00"),
        ("0930 zulu in central time", "07T03:30:00-06:00"),
        ("convert 2026-03-20T18:00Z to Chicago time", "20T13:00:00-05:00"),
        ("下午三点换成纽约时间", "07T09:00:00-05:00"),
        ("伦敦时间早上8点是成都几点", "07T16:00:00+08:00"),
    ],
)
async def test_a_moment_has_the_offset_of_the_place_asked_about(talk, message, value):
    [result] = await talk.say(message)
    assert result.value == f"2026-03-{value}"


@settings(max_examples=150)
@given(MOMENTS, st.permutations(list(CITIES)), st.booleans())
async def test_a_conversion_agrees_with_the_zone_database(talk_in, moment, cities, in_chinese):
    source, target = cities[:2]
    message = f"convert {moment:%I:%M%p on %d %B %Y} in {source} to {target} time"
    if in_chinese:
        message = f"{CITIES[source][0]}时间{moment:%Y年%m月%d日%H:%M}是{CITIES[target][0]}几点"
    [result] = await talk_in().say(message)
    given = moment.replace(tzinfo=ZoneInfo(CITIES[source][1]), fold=0)
    exists = given.astimezone(UTC).astimezone(given.tzinfo) == given
    assert result.value == (given.astimezone(ZoneInfo(CITIES[target][1])).isoformat() if exists else None)


@pytest.mark.parametrize(
    ("message", "hours"),
    [
        ("time difference between London and Boston", "5"),
        ("time difference between London and Boston on 10 March", "4"),
        ("time difference between London and Boston in July", "5"),
        ("how far ahead of Delhi is Kathmandu", "0.25"),
        ("how many hours behind is lima", "6"),
        ("what's the difference between EST and PST", "3"),
        ("中美时差", "13"),
    ],
)
async def test_a_difference_is_that_of_the_day_asked_about(talk, message, hours):
    [result] = await talk.say(message)
    assert result.value == hours


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("time in Portland", "Portland, Oregon"),
        ("time in Canada", "that is the time in Ottawa. Elsewhere: St. John's 12:00"),
        ("1:30am on 1 November in Boston to UTC", "occurs twice"),
        ("what is 3pm in Tokyo", "the other way round"),
        ("8:15 in Lima to Oslo", "With no am or pm, I took the time as 08:15"),
        ("9am EST on 1 July to UTC", "fixed offset"),
        ("time in new zeland", "I read “zeland” as “Zealand”"),
        ("when do the clocks change in Dublin", "forward on **Sunday 29 March 2026**, from 01:00 to 02:00"),
        ("is it daylight saving time in Sydney", "**Yes**"),
        ("is Austin in the central timezone", "America/Chicago"),
        ("悉尼几点", "澳大利亚新南威尔士州悉尼（UTC+11）"),
    ],
)
async def test_the_answer_says_how_the_request_was_read(talk, message, words):
    [result] = await talk.say(message)
    assert result.ok and words in result.text


@pytest.mark.parametrize(
    ("zone", "message", "offset"),
    [
        ("America/Denver", "time in CST", "-06:00"),
        ("Asia/Shanghai", "time in CST", "+08:00"),
        ("Europe/Berlin", "CST现在几点", "+08:00"),
        ("Europe/Dublin", "time in IST", "+01:00"),
        ("Europe/Berlin", "time in IST", "+05:30"),
    ],
)
async def test_an_abbreviation_takes_the_reading_that_fits_the_user(talk_in, zone, message, offset):
    [result] = await talk_in(zone).say(message)
    assert result.value.endswith(offset) and ("It can also mean" in result.text or "也可以指" in result.text)


async def test_several_places_each_get_a_result(talk):
    assert [result.value[11:16] for result in await talk.say("time in Lima, Oslo and Doha")] == [
        "10:30",
        "16:30",
        "18:30",
    ]
