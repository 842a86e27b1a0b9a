import pytest

from tests.support.sums import calculate


def values(turn):
    return [result.value for result in turn.results if result.tool == "calculator" and result.ok]


def talk(assistant, conversation):
    return [assistant.ask(message, conversation=conversation) for message in conversation.split(" >> ")][-1]


@pytest.mark.parametrize(
    ("conversation", "wanted"),
    [
        ("3 hours in minutes >> plus 1 hour", ["240"]),
        ("3 hours in minutes >> double that >> minus 30 seconds", ["359.5"]),
        ("3 hours in minutes >> plus 1 hour >> and in hours?", ["4"]),
        ("5 km * 3 >> plus 200 m", ["15.2"]),
        ("3千克是多少克 >> 再加2斤", ["4000"]),
        ("3 hours in minutes >> plus 5 kg", []),
        ("20 C in F >> plus 5 C", []),
        ("720/8 >> actually, divide by 6", ["120"]),
        ("720/8 >> now divide by 6", ["15"]),
        ("720除以8 >> 不对，是除以6", ["120"]),
        ("90 with 20% off >> what about 30% off?", ["63"]),
        ("90 with 20% off >> another 50% off", ["36"]),
        ("15% of 200 >> sorry I meant 300", ["45"]),
        ("720/8 >> sorry I meant 640", ["80"]),
        ("12*15 >> I meant 14 not 15", ["168"]),
        ("convert 2 km and 3 km to metres", ["2000", "3000"]),
        ("convert 2 km and 3 km to metres >> and in cm?", ["200000", "300000"]),
        ("5 feet and 10 inches in cm", ["177.8"]),
        ("what is 11*11 and 5 kg in metres", ["121"]),
    ],
)
def test_a_result_keeps_its_unit_and_an_amendment_replaces(shared_assistant, conversation, wanted):
    assert values(talk(shared_assistant, conversation)) == wanted


def test_the_answer_says_that_it_replaced():
    assert "in place of the last sum" in calculate("720/8", "actually, divide by 6")[1].text


@pytest.mark.parametrize(
    ("conversation", "first", "second"),
    [("100+20 >> what if I add 30?", "130", "150"), ("12*15 >> sorry I meant 14", "210", "168")],
)
def test_it_asks_where_two_readings_are_fair(shared_assistant, conversation, first, second):
    assert talk(shared_assistant, conversation).results[0].asks
    assert values(talk(shared_assistant, f"{conversation} >> the first")) == [first]
    assert values(talk(shared_assistant, f"{conversation} >> 第二个")) == [second]


@pytest.mark.parametrize("question", ["Can cats eat cheese?", "Penguins have knees?"])
def test_a_second_question_is_not_dropped(shared_assistant, question):
    assert [call.tool for call in shared_assistant.route(f"What's 6*8? {question}").calls] == ["calculator", "llm"]


def test_a_step_with_no_earlier_result_says_so(shared_assistant):
    assert "no result in the last turn" in shared_assistant.ask("Now double that").answer
