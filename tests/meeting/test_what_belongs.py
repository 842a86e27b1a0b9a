"""Which words of time are the meeting's, and what becomes of the rest."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import vobject

from agent.records import Result, Value
from agent.tools import meeting
from tests.support.talk import Talk

NOW = datetime(2026, 3, 4, 9, 30, tzinfo=ZoneInfo("Europe/Berlin"))  # a Wednesday


@pytest.fixture
def talk():
    return Talk(meeting.tool(), NOW)


def event_of(result):
    return vobject.readOne(result.files[0].content).vevent


def minutes(event):
    return (event.dtend.value - event.dtstart.value) / timedelta(minutes=1)


@pytest.mark.parametrize(
    ("words", "start", "length", "title"),
    [
        ("meeting tomorrow at 10am about the 4 hour outage", "03-05T10:00", 60, "Meeting about the 4 hour outage"),
        (
            "call about the 2 day offsite tomorrow at 10am for 20 minutes",
            "03-05T10:00",
            20,
            "Call about the 2 day offsite",
        ),
        ("call at 3pm about Monday's launch", "03-04T15:00", 60, "Call about Monday's launch"),
        ("call tomorrow at 3pm about the launch on Monday", "03-05T15:00", 60, "Call about the launch on Monday"),
        ("call at 3pm with the 24 hour desk", "03-04T15:00", 60, "Call with the 24 hour desk"),
        ("dinner with Sam tomorrow at 8", "03-05T20:00", 60, "Dinner with Sam"),
        ("breakfast with Sam tomorrow at 7", "03-05T07:00", 60, "Breakfast with Sam"),
        ("meeting tomorrow at 14h30", "03-05T14:30", 60, "Meeting"),
        ("meeting tomorrow at 9h for 1h30", "03-05T09:00", 90, "Meeting"),
    ],
)
async def test_words_of_time_in_the_subject_stay_in_the_title(talk, words, start, length, title):
    result = await talk.say(f"schedule a {words}")
    event = event_of(result)
    assert (result.value[5:16], minutes(event), event.summary.value) == (start, length, title)


def test_details_after_commas_stay_with_the_request(shared_assistant):
    [result] = shared_assistant.ask("book it for tuesday 8am, 45 min, call it Q1 sync").results
    assert (minutes(event_of(result)), event_of(result).summary.value) == (45, "Q1 sync")


@pytest.mark.parametrize(
    "message",
    ["schedule a meeting tomorrow at 10am, remind me 15 minutes before", "明天上午10点开会，提前15分钟提醒我"],
)
async def test_a_reminder_is_an_alarm_and_no_length(talk, message):
    event = event_of(await talk.say(message))
    assert (minutes(event), event.valarm.trigger.value) == (60, timedelta(minutes=-15))


@pytest.mark.parametrize(
    ("words", "times"),
    [
        ("on the first Monday of every month at 10am", ["04-06 10", "05-04 10", "06-01 10"]),
        ("on the last Friday of each month at 10am", ["03-27 10", "04-24 10", "05-29 10"]),
        ("on the 31st of every month at 10am", ["03-31 10", "04-30 10", "05-31 10"]),
        ("every weekday at 7am UTC+8", ["03-05 07", "03-06 07", "03-09 07"]),
        ("on Fridays at 9am EST for 2 weeks", ["03-06 09", "03-13 09"]),
    ],
)
async def test_a_repeating_meeting_falls_on_its_own_days_and_hours(talk, words, times):
    result = await talk.say(f"schedule a meeting {words}")
    assert [f"{start:%m-%d %H}" for start in event_of(result).getrruleset()[:3]] == times
    assert ("shorter" in result.text) == ("31st" in words)


@pytest.mark.parametrize("message", ["schedule a meeting that day at 10am", "那天上午10点安排一个会议"])
async def test_that_day_is_the_one_last_spoken_of_or_is_asked_for(talk, message):
    assert (await Talk(meeting.tool(), NOW).say(message)).asks
    talk.remember(Result(tool="time", text="", values=[Value(kind="date", value="2026-05-14")]))
    assert (await talk.say(message)).value.startswith("2026-05-14T10:00")


@pytest.mark.parametrize(
    ("change", "start", "length"),
    [
        ("make it an hour later", "03-05T11:00", 60),
        ("bring it forward by 30 minutes", "03-05T09:30", 60),
        ("make it a week later", "03-12T10:00", 60),
        ("make it 15 minutes longer", "03-05T10:00", 75),
        ("推迟一小时", "03-05T11:00", 60),
    ],
)
async def test_a_shift_counts_from_the_meeting(talk, change, start, length):
    await talk.say("schedule a meeting tomorrow at 10am")
    result = await talk.say(change)
    assert (result.value[5:16], minutes(event_of(result))) == (start, length)


@pytest.mark.parametrize(
    "words",
    ["call at 3pm about the launch on Monday", "30 minute call tomorrow at 3pm for an hour", "call at 3pm, remind Bo"],
)
async def test_what_is_not_understood_is_asked_about(talk, words):
    result = await talk.say(f"schedule a {words}")
    assert result.asks and not result.files


@pytest.mark.parametrize("condition", ["if it doesn't rain", "weather permitting", "unless it snows"])
async def test_a_condition_is_never_dropped(talk, condition):
    asked = await talk.say(f"schedule a picnic tomorrow at 3pm, {condition}")
    assert condition in asked.text and not asked.files
    assert not (await talk.say("make it 4pm")).files
    assert (await talk.say("go ahead")).value.startswith("2026-03-05T16:00")
