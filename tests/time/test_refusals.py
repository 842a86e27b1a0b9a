import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("what time is it in Qwertyton", "a place or time zone called “Qwertyton”"),
        ("time in Loudon", "called “Loudon”"),
        ("time in Springfield, Narnia", "called “Springfield, Narnia”"),
        ("time in Antarctica", "called “Antarctica”"),
        ("霍格沃茨现在几点", "不认识“霍格沃茨”"),
        ("time in Paris, Japan", "could not tell"),
        ("time in northern Australia", "could not read “northern”"),
        ("time in UTC+25", "could not read “+25”"),
        ("convert 3pm Tokyo into", "could not tell"),
        ("what time is it in", "could not tell"),
        ("what time is it 3 hours behind Tokyo", "could not read “3 hours”"),
        ("I have landed on Mars, what time is it?", "could not read"),
        ("time for yoga", "called “yoga”"),
        ("2:30am on 8 March in Boston to UTC", "does not exist"),
        ("what day is 29 February 2027", "no day 29"),
        ("what day is 3/4/2026", "day first or month first"),
        ("what date is 99999999 days from now", "outside the years 1 to 9999"),
        ("time in 99999999999 hours 99999999999 hours", "could not read"),
        ("time in 999999999999 hours", "outside the years 1 to 9999"),
        ("when is Chinese New Year 2500", "no date for that in 2500"),
        ("time in <b>*x*</b>", r"\<b\>"),
        ("what time is it " * 50, "up to 300 characters"),
    ],
    ids=lambda value: value[:40],
)
async def test_what_cannot_be_read_gets_the_cause_and_no_value(talk, message, cause):
    [result] = await talk.say(message)
    assert (result.ok, result.value) == (False, None)
    assert cause in result.text.replace("\\+", "+")


@pytest.mark.parametrize(
    "message",
    [
        "what is time",
        "good time",
        "drug time",
        "time for yoga",
        "what time is the game",
        "what is a leap year",
        "what is daylight saving time",
        "when was Christmas invented",
        "what year was 1984",
        "once upon a time in America",
        "how many hours from London to New York",
        "how many days of leave do I get",
        "how many minutes in 3 hours",
        "will it hail today",
        "what is 12/25",
        "date night",
        "时间是什么",
        "什么是时区",
        "北京到上海几个小时",
        "几号发工资",
        "春节放几天",
    ],
)
def test_a_message_that_only_mentions_time_is_not_claimed(talk, message):
    assert talk.claims(message) is None


def test_the_showcase_is_read_by_rule(talk):
    assert all(map(talk.claims, talk.tool.showcase.values()))


WORDS = """what time is it in at and to from until between how many days hours ago later next last Friday March Easter
0 3 31 9999 pm UTC + : / Tokyo EST there that ? 几点 几号 距离 还有 多少天 后 北京 时差 春节 农历 年 呢"""


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7).map(" ".join), min_size=1, max_size=2))
async def test_any_jumble_of_words_gets_an_answer_or_a_reason(talk_in, messages):
    talk = talk_in()
    for message in messages:
        assert all(result.text and (result.ok or result.value is None) for result in await talk.say(message))
