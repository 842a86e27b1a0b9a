import calendar
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import vobject
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.tools import meeting
from tests.support.talk import Talk

NOW = datetime(2026, 3, 4, 9, 30, tzinfo=ZoneInfo("Europe/Berlin"))  # a Wednesday


@pytest.fixture
def talk():
    return Talk(meeting.tool(), NOW)


def event_of(result):
    [file] = result.files
    assert file.name.endswith(".ics") and file.media_type == "text/calendar"
    [event] = vobject.readOne(file.content).vevent_list
    return event


@pytest.mark.parametrize(
    ("message", "start", "minutes"),
    [
        ("Schedule a meeting tomorrow at 3pm", "03-05T15:00:00+01:00", 60),
        ("book a 45-minute call on Friday at 10", "03-06T10:00:00+01:00", 45),
        ("set up a meeting at 4 for an hour on Friday", "03-06T16:00:00+01:00", 60),
        ("meeting for 30 minutes from 2pm tomorrow", "03-05T14:00:00+01:00", 30),
        ("meeting on April 2 from 11 to 1pm", "04-02T11:00:00+02:00", 120),
        ("hold 1-1:30 tomorrow for a call", "03-05T13:00:00+01:00", 30),
        ("meeting tomorrow with Mary 2-4pm", "03-05T14:00:00+01:00", 120),
        ("meeting tomorrow with Julia from 2 to 4pm", "03-05T14:00:00+01:00", 120),
        ("meeting on 10 March from 2 to 4pm", "03-10T14:00:00+01:00", 120),
        ("meeting on the 10th of March 2-4pm", "03-10T14:00:00+01:00", 120),
        ("meeting 2-4pm March 10", "03-10T14:00:00+01:00", 120),
        ("meeting March 10 - 4pm", "03-10T16:00:00+01:00", 60),
        ("meeting Friday 7-9pm", "03-06T19:00:00+01:00", 120),
        ("meeting tomorrow 23:00-01:00", "03-05T23:00:00+01:00", 120),
        ("a meeting at 8am", "03-05T08:00:00+01:00", 60),
        ("a meeting in two hours", "03-04T11:30:00+01:00", 60),
        ("meeting on 29 March at 1:30am for 2 hours", "03-29T01:30:00+01:00", 120),
        ("meeting on 25 October at 2:30am", "10-25T02:30:00+02:00", 60),
        ("meeting on Monday at 9am New York time", "03-09T09:00:00-04:00", 60),
        ("call on Friday at 9am Pacific", "03-06T09:00:00-08:00", 60),
        ("call on Friday 3pm EST with Ann", "03-06T15:00:00-05:00", 60),
        ("call on Friday at 15:00 UTC+5:30", "03-06T15:00:00+05:30", 60),
        ("meeting in Tokyo on Friday at 3pm", "03-06T15:00:00+09:00", 60),
        ("meeting with the Tokyo team on Friday at 3pm", "03-06T15:00:00+01:00", 60),
        ("帮我安排明天下午3点的会议", "03-05T15:00:00+01:00", 60),
        ("周五下午两点到三点半开会", "03-06T14:00:00+01:00", 90),
        ("約下週一北京時間晚上八點開會，半小時", "03-09T20:00:00+08:00", 30),
    ],
)
async def test_the_file_has_the_start_and_length_that_were_asked_for(talk, message, start, minutes):
    result = await talk.say(message)
    assert result.value == f"2026-{start}"
    event = event_of(result)
    assert event.dtstart.value.timestamp() == datetime.fromisoformat(result.value).timestamp()
    assert event.dtend.value.timestamp() - event.dtstart.value.timestamp() == 60 * minutes


@pytest.mark.parametrize(
    ("message", "title", "place"),
    [
        ("Please schedule a meeting with Anna tomorrow at 3pm in room 204", "Meeting with Anna", "room 204"),
        ('Create a meeting called "Plans for Monday" on Friday at 10', "Plans for Monday", None),
        ("book a call about the Q3 budget tomorrow at 10 on Zoom", "Call about the Q3 budget", "Zoom"),
        ("can you set up a 1:1 with Sam at the Blue Cafe on Friday at 9", "1:1 with Sam", "the Blue Cafe"),
        ("create a calendar event for lunch with Sara on Friday at noon", "Lunch with Sara", None),
        ("book Friday 2-4pm marketing review", "Marketing review", None),
        ("book a call tomorrow at 10 about the holidays", "Call about the holidays", None),
        ("book a call tomorrow at 10 about the monthly report", "Call about the monthly report", None),
        ("周五下午三点在3楼会议室开需求评审会", "需求评审会", "3楼会议室"),
        ("帮我安排明天下午3点的项目评审会", "项目评审会", None),
        ("明天上午十点在三楼会议室开会，主题是年度预算", "年度预算", "三楼会议室"),
    ],
)
async def test_the_file_has_the_title_and_place(talk, message, title, place):
    event = event_of(await talk.say(message))
    assert (event.summary.value, event.getChildValue("location")) == (title, place)


async def test_the_answer_says_what_was_made_and_what_was_assumed(talk):
    text = (await talk.say("book a meeting with *Ann* in Tokyo on Friday at 3")).text
    assert text.startswith(r"I made a calendar file for “Meeting with \*Ann\*”")
    assert all(part in text for part in ("Asia/Tokyo", "In your zone: 07:00", "I took 15:00", "as you gave none"))
    assert "booked" not in text and "invited" not in text


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(["a", "会议" * 20, ", ", ";", "\n", "\\x", ":", "\nEND:VEVENT\nATTENDEE:x"]), max_size=6)
)
async def test_line_breaks_and_commas_in_a_title_stay_text(parts):
    title = f"A{''.join(parts)}z"
    event = event_of(await Talk(meeting.tool(), NOW).say(f'meeting called "{title}" tomorrow at 3pm'))
    assert event.summary.value == title
    assert "attendee" not in event.contents


async def test_a_repeating_meeting_keeps_its_hour_when_the_clocks_change(talk):
    starts = event_of(await talk.say("schedule a standup on Mondays at 9:15")).getrruleset()[:5]
    assert [start.date() for start in starts] == [date(2026, 3, 9) + timedelta(weeks=week) for week in range(5)]
    assert {f"{start:%H:%M}" for start in starts} == {"09:15"}


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        *((f"on {day}s", "FREQ=WEEKLY") for day in calendar.day_name),
        ("every Thurs", "FREQ=WEEKLY"),
        ("every other Friday", "FREQ=WEEKLY;INTERVAL=2"),
        ("every 2 weeks", "FREQ=WEEKLY;INTERVAL=2"),
        ("weekly about the monthly report", "FREQ=WEEKLY"),
        ("about the monthly report", None),
        ("about the holidays", None),
    ],
)
async def test_a_meeting_repeats_only_as_asked(talk, words, rule):
    assert event_of(await talk.say(f"schedule a meeting {words} at 11am")).getChildValue("rrule") == rule


@pytest.mark.parametrize(("time", "day"), [("9am", "2026-03-11"), ("11am", "2026-03-04")])
async def test_a_weekly_meeting_starts_at_its_next_time(talk, time, day):
    assert (await talk.say(f"schedule a standup on Wednesdays at {time}")).value.startswith(day)


@pytest.mark.parametrize("words", ["every other day", "every two days", "every 2 months", "every other month"])
async def test_a_repetition_that_it_cannot_write_makes_no_file(talk, words):
    result = await talk.say(f"schedule a meeting {words} at 9am")
    assert "could not read “every" in result.text and not result.files


async def test_an_all_day_meeting_is_a_date(talk):
    event = event_of(await talk.say("schedule an all-day workshop on May 9"))
    assert (event.dtstart.value, event.dtend.value) == (date(2026, 5, 9), date(2026, 5, 10))


@pytest.mark.parametrize(
    ("message", "question", "reply", "start"),
    [
        ("schedule a meeting with Ann", "which day and at what time", "tomorrow at 3pm", "03-05T15:00"),
        ("schedule a meeting on Friday", "what time on Friday 6 March", "10", "03-06T10:00"),
        ("schedule a meeting on Friday evening", "what time", "let's say 8", "03-06T20:00"),
        ("schedule a meeting next week at 10am", "name one day", "next Tuesday", "03-10T10:00"),
        ("schedule a meeting today at 8am", "has passed", "tomorrow", "03-05T08:00"),
        ("schedule a meeting on 29 March at 2:30am", "does not exist", "4am", "03-29T04:00"),
        ("schedule a meeting on 30 February at 2pm", "no day 30", "March 30", "03-30T14:00"),
        ("schedule a meeting on 9999-12-31 at 23:30", "more than 100 years", "2026-04-01", "04-01T23:30"),
        ("schedule a meeting Monday or Tuesday at 2pm", "“Monday or Tuesday at 2pm”", "Tuesday 2pm", "03-10T14:00"),
        ("schedule a meeting in late April at 2pm", "could not read “April”", "28 April", "04-28T14:00"),
        ("帮我安排明天的会议", "3月5日星期四几点", "下午三点吧", "03-05T15:00"),
    ],
)
async def test_a_missing_or_impossible_time_is_asked_for(talk, message, question, reply, start):
    asked = await talk.say(message)
    assert asked.asks and question in asked.text and not asked.files and asked.value is None
    assert talk.claims(reply).follows
    made = await talk.say(reply)
    assert made.value.startswith(f"2026-{start}")
    assert made.memo["title"] == asked.memo["title"]


async def test_a_meeting_just_made_can_be_moved(talk):
    await talk.say("schedule a 20 minute meeting on Friday at 3pm")
    assert talk.claims("tomorrow") is None
    result = await talk.say("make it 4pm")
    assert result.value.startswith("2026-03-06T16:00") and "20 minutes" in result.text


@pytest.mark.parametrize(
    "message",
    [
        "thanks",
        "what time is it?",
        "how do I schedule a meeting in Outlook?",
        "create a meeting agenda",
        "make a call",
        "schedule a meeting at 3pm and what is 2+2",
        "怎么安排会议更高效",
        "纽约明天会下雨吗",
        "大约什么时候开会",
    ],
)
async def test_other_requests_are_not_claimed_even_after_a_question(talk, message):
    await talk.say("schedule a meeting")
    assert talk.claims(message) is None


@pytest.mark.parametrize(
    "message", ["cancel my meeting tomorrow at 3pm", "取消明天下午三点的会议", "don't schedule a meeting at 3pm"]
)
async def test_a_request_to_cancel_makes_no_file(talk, message):
    result = await talk.say(message)
    assert not (result.ok or result.files or result.asks)


def test_the_showcase_is_read_by_rule(talk):
    assert all(map(talk.claims, talk.tool.showcase.values()))


WORDS = (
    "book meeting at in on for - to , 0 3 12 24 pm 99999 hours days years ago tomorrow weekly EST Tokyo 明天 点 到 会 ¤"
)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join))
async def test_any_jumble_of_words_gets_a_file_or_a_question(message):
    result = await Talk(meeting.tool(), NOW).say(message)
    assert result.asks != bool(result.files)
