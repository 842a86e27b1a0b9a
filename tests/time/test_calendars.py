from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

DAYS = st.dates(date(1600, 1, 1), date(2400, 1, 1))


@pytest.mark.parametrize(
    ("message", "value"),
    [
        ("what day is 25 December", "2026-12-25"),
        ("what day is 15 January", "2026-01-15"),
        ("what day was 25 December", "2025-12-25"),
        ("what date is next Sunday", "2026-03-15"),
        ("what date was last Saturday", "2026-02-28"),
        ("what's the date a week from Tuesday", "2026-03-17"),
        ("what's 1 month after January 31", "2026-02-28"),
        ("what date is 10 business days from now", "2026-03-20"),
        ("what's the first of next month", "2026-04-01"),
        ("the last Friday of next month", "2026-04-24"),
        ("what date is the Friday before Christmas", "2026-12-18"),
        ("what's tomorrow's date in Fiji", "2026-03-09"),
        ("when is Easter 2038", "2038-04-25"),
        ("what date is Orthodox Easter", "2026-04-12"),
        ("what date is Diwali", "2026-11-08"),
        ("明年春节是几月几号", "2027-02-06"),
        ("農曆八月十五是幾號", "2026-09-25"),
        ("清明节是几号", "2026-04-05"),
        ("圣诞节后的第一个周一是几号", "2026-12-28"),
        ("how many days until 7 March", "0"),
        ("how many days since Christmas", "72"),
        ("how many days left in the year", "299"),
        ("how many days in February 2028", "29"),
        ("how many working days until 1 April", "18"),
        ("how many days between 20 December and 5 January", "16"),
        ("how many days between Christmas and Thanksgiving", "29"),
        ("how many days before Christmas is Thanksgiving", "29"),
        ("how many days until Christmas from 1 June", "207"),
        ("2026-05-01 minus 2026-04-11", "20"),
        ("国庆节比中秋节晚几天", "6"),
        ("how many hours from 10pm to 6am", "8"),
        ("how many hours between noon on 28 March and noon on 29 March", "23"),
        ("how meny days untill chirstmas", "293"),
    ],
)
async def test_a_date_or_a_count_is_that_of_the_calendar(talk, message, value):
    [result] = await talk.say(message)
    assert result.value == value


@settings(max_examples=100)
@given(DAYS, DAYS, st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%Y年%m月%d日"]))
async def test_the_days_between_two_dates_are_the_same_in_either_order(talk_in, first, second, form):
    [result] = await talk_in().say(f"how many days between {first:{form}} and {second:{form}}")
    assert result.value == str(abs(first - second).days)


@settings(max_examples=100)
@given(DAYS, st.integers(1, 99_999))
async def test_days_are_added_and_taken_away_in_both_languages(talk_in, day, count):
    [later] = await talk_in().say(f"what is {count} days after {day}")
    [earlier] = await talk_in().say(f"{day:%Y年%m月%d日}往前推{count}天是几号")
    assert (later.value, earlier.value) == (str(day + timedelta(count)), str(day - timedelta(count)))


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("is today Friday", "**No.** Today is **Saturday 7 March 2026**"),
        ("does New Year's Eve fall on a weekend", "Thursday 31 December 2026"),
        ("is 2100 a leap year", "**No**"),
        ("what week is it", "**week 10**"),
        ("how many weeks until Easter", "**4 weeks 1 day** (29 days)"),
        ("今天农历几号", "正月十九"),
    ],
)
async def test_a_question_about_the_calendar_is_answered_in_words(talk, message, words):
    [result] = await talk.say(message)
    assert words in result.text
