"""Sums and dates as people tell them. The clock stands at 11:00 on Tuesday 12 May 2026, in Berlin."""

from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.language.quantities import quantities
from agent.tools.calculator.stories import solving
from scripts import prefit


def last(assistant, said):
    context = {"conversation": uuid4().hex, "timezone": "Europe/Berlin"}
    return [assistant.ask(message, **context) for message in said.split(" >> ")][-1]


def values(turn):
    return [result.value for result in turn.results if result.tool in ("calculator", "time") and result.value]


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("lunch was 58 and I'd like to leave 15%, how much is the tip?", "8.7"),
        ("the bill is 96 and there are 4 of us, how much each?", "24"),
        ("me and my three friends are splitting a 540 cabin, how much each?", "135"),
        ("2 pizzas at 11.50 each and 3 drinks at 2.80 each, what's the total?", "31.4"),
        ("cheese is 18 a kilo and I'm buying 350 grams, how much will it cost?", "6.3"),
        ("the invoice is 354 including 18% VAT, what's the price without VAT?", "300"),
        ("my rent went from 800 to 860, what percent increase is that?", "7.5"),
        ("the recipe serves 4 and uses 200 g of pasta, how much do I need for 6 people?", "300"),
        ("what's the monthly payment on a 12,000 loan at 6% over 2 years?", "531.847323033"),
        ("I earn 48,000 a year, what's that per month?", "4000"),
        ("苹果一斤6块5，我买了三斤半，一共多少钱？", "22.75"),
        ("外套原价480，打八五折，到手多少钱？", "408"),
        ("2,000 at 10% compounded yearly for 2 years, what will I have? >> how much of that is interest?", "420"),
        ("I get 15 an hour for 20 hours a week, what's my weekly pay? >> and over 10 weeks?", "3000"),
        ("dinner was 90 for 3 of us, how much each? >> oh wait, we're 5 now", "18"),
        ("Dinner came to 150 tonight. >> split that between five of us, how much each?", "30"),
        ("what's the monthly payment on a 12,000 loan? >> 6% >> 2 years", "531.847323033"),
        ("we check in on 3 June and check out on 9 June, how many nights is that?", "6"),
        ("I bought it on 2 May and there's a 30 day return window, what's the last day?", "2026-06-01"),
        ("my aunt was born on 20 July 1961, how old is she?", "64"),
        ("I worked from 8am to 5pm with a 30 minute break, how many hours is that?", "8.5"),
        ("the call is on Friday at 9am New York time, what time is that for me?", "2026-05-15T15:00:00+02:00"),
        ("Write me a toast for the wedding on 1 June >> how many days until then?", "20"),
    ],
)
def test_a_story_gets_its_exact_value(shared_assistant, said, value):
    assert values(last(shared_assistant, said)) == [value]


@pytest.mark.parametrize(
    "said",
    [
        "I paid 60 for 3 tickets and the show was awful",
        "the bike is 450 plus tax, what's my total?",
        "cheese is 18 a kilo and I'm buying 2 litres, how much will it cost?",
        "I worked 45 hours at 20 an hour with overtime after 40, what's my pay?",
        "my uncle's birthday is 3 March, how old is he?",
        "the warranty lasts 90 days from when I bought it, when does it end?",
        "今天跑了8公里用了50分钟，好累",
    ],
)
def test_a_remark_or_a_question_that_cannot_be_answered_gets_no_value(shared_assistant, said):
    assert values(last(shared_assistant, said)) == []


@pytest.mark.parametrize(
    ("said", "offer"),
    [
        (
            "the hotel is 120 euros a night for 3 nights, how much is that? >> what's that in pounds at 0.86?",
            "360 * 0.86",
        ),
        ("3 nights at €120, what's the total? >> times 0.86 to get pounds", "3 * 120 * 0.86"),
        ("酒店每晚120欧元，住3晚，一共多少钱？ >> 按7.8算是多少人民币？", "360 * 7.8"),
    ],
)
def test_a_rate_of_exchange_is_offered_and_not_taken_for_a_new_price(shared_assistant, said, offer):
    turn = last(shared_assistant, said)
    assert values(turn) == [] and offer in turn.results[0].suggestions


def test_the_answer_states_its_reading_and_the_calculator_gets_the_expression(shared_assistant):
    turn = last(shared_assistant, "the bill is 96 and there are 4 of us, how much each?")
    assert turn.decision.calls[0].input == "96/4"
    assert "96 (the amount), 4 (the number to divide by)" in turn.answer


def test_the_unit_of_what_is_counted_is_not_the_results(shared_assistant):
    [result] = last(shared_assistant, "at 0.9 pounds to the euro, what's 200 euros in pounds").results
    assert result.value == "180" and "EUR" not in result.text


def test_a_second_request_after_a_story_is_not_dropped(shared_assistant):
    turn = last(shared_assistant, "the bill is 96 and there are 4 of us, how much each? Also tell me a joke about cats")
    assert "llm" in [call.tool for call in turn.decision.calls]


def test_the_weather_is_for_the_trip_that_was_spoken_of(shared_assistant):
    [result] = last(shared_assistant, "I'm going to Lisbon on Friday, any tips? >> should I pack a jacket?").results
    assert (result.tool, result.memo["places"], result.memo["days"]) == (
        "weather",
        ["Lisbon, Portugal"],
        ["2026-05-15"],
    )


WORDS = "0 1 2.5 100 999999999999 5:30 3/4 % 折 块 半 个 年 $ k kg hours a per and of us each off tip"
WORDS += " how much ? , 多少 one half"


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=14))
def test_any_words_give_a_story_or_none_and_never_a_number_of_their_own(words):
    text = " ".join(words)
    for story in solving.solve(text):
        assert {each.value for _, each in story.told.parts} <= {each.value for each in quantities(text)}


@pytest.mark.parametrize("tool", prefit.TAGGERS)
def test_the_roles_are_fitted_ahead(tool):
    assert not prefit.is_stale(tool), "agent/tools/prefitted is out of date: run python -m scripts.prefit"
