import pytest

from agent.records import Result, Value


@pytest.mark.parametrize(
    ("turns", "value"),
    [
        (["time in Lima", "how about Seoul"], "2026-03-08T00:30:00+09:00"),
        (["time in Seoul", "ok now Lima"], "2026-03-07T10:30:00-05:00"),
        (["time in Seoul", "and the date?"], "2026-03-08"),
        (["time in Seoul", "and in 3 hours?", "and in Lima?"], "2026-03-07T13:30:00-05:00"),
        (["time in Seoul", "what's the time difference"], "8"),
        (["time in Seoul", "and here?"], "2026-03-07T16:30:00+01:00"),
        (["what time is it there", "Lima"], "2026-03-07T10:30:00-05:00"),
        (["3pm London to Seoul", "and at 4?"], "2026-03-08T01:00:00+09:00"),
        (["3pm London to Seoul", "and an hour later"], "2026-03-08T01:00:00+09:00"),
        (["what date is next Friday", "and a week later?", "and the day after?"], "2026-03-21"),
        (["what date is next Friday", "and a week later?", "and in a week?"], "2026-03-14"),
        (["what date is Christmas", "3 days before that"], "2026-12-22"),
        (["when is Easter", "and next year?"], "2027-03-28"),
        (["when is Easter", "how many days until then"], "29"),
        (["how many days until Christmas", "and from tomorrow?"], "292"),
        (["how many days between 1 May and 1 June", "and until 1 July?"], "61"),
        (["悉尼现在几点", "那成都呢"], "2026-03-07T23:30:00+08:00"),
        (["悉尼现在几点", "换成纽约时间"], "2026-03-07T10:30:00-05:00"),
        (["下周三是几号", "那前一天呢"], "2026-03-10"),
    ],
)
async def test_a_follow_up_changes_the_question_before_it(talk, turns, value):
    await talk.say(turns[0])
    for message in turns[1:]:
        assert talk.claims(message).follows
        [result] = await talk.say(message)
    assert result.value == value


async def test_a_whole_new_question_does_not_keep_the_place(talk):
    await talk.say("time in Seoul")
    [result] = await talk.say("what time is it?")
    assert result.value.endswith("+01:00")


async def test_there_is_the_place_of_the_forecast_before(talk):
    talk.remember(Result(tool="weather", ok=True, text="", values=[Value(kind="place", value="Lima, Peru")]))
    [result] = await talk.say("what time is it there?")
    assert result.value.endswith("-05:00")


@pytest.mark.parametrize(
    "message", ["thanks", "nice", "and the weather?", "who won in Paris?", "12*12", "为什么", "好的"]
)
async def test_a_new_subject_is_not_taken_for_a_follow_up(talk, message):
    await talk.say("time in Seoul")
    assert talk.claims(message) is None


async def test_a_long_run_of_follow_ups_keeps_its_memo_small(talk):
    await talk.say("time in Seoul")
    for _ in range(20):
        await talk.say("and in Lima?")
        [result] = await talk.say("and in Oslo?")
    assert result.memo["said"] == ["time in Seoul", "and in Oslo?"]
