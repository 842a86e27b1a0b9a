import pytest

TOKYO = "2026-05-12T18:00"


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        (
            "What's 9*9 and what time is it in Oslo?",
            [("calculator", "What's 9*9"), ("time", "what time is it in Oslo")],
        ),
        ("hi, 2+2, 3+3 and 4+4 please", [("calculator", "2+2"), ("calculator", "3+3"), ("calculator", "4+4 please")]),
        ("东京几点了，顺便算一下 7*8", [("time", "东京几点了"), ("calculator", "算一下 7*8")]),
        ("Write a limerick, then compute 5!", [("llm", "Write a limerick"), ("calculator", "compute 5!")]),
        (
            "What is the sum of 3, 7 and 9? Also, what's the date?",
            [("calculator", "What is the sum of 3, 7 and 9"), ("time", "what's the date")],
        ),
        (
            "Tell me a riddle and book a meeting with Ana at noon",
            [("llm", "Tell me a riddle"), ("meeting", "book a meeting with Ana at noon")],
        ),
        ("- 165 * 4\n- 3 * 2", [("calculator", "165 * 4"), ("calculator", "3 * 2")]),
        ("time in Lima, then the date in 9 days", [("time", "time in Lima"), ("time", "the date in 9 days")]),
        ("①利马几点 ②7*8", [("time", "利马几点"), ("calculator", "7*8")]),
        ("1) time in Quito 2) 82/4", [("time", "time in Quito"), ("calculator", "82/4")]),
        ("两件事：一、利马几点；二、7*8", [("time", "利马几点"), ("calculator", "7*8")]),
        ("what is 7 plus 9 what time is it", [("calculator", "what is 7 plus 9 "), ("time", "what time is it")]),
        ("西安天气怎么样利马现在几点", [("weather", "西安天气怎么样"), ("time", "利马现在几点")]),
        (
            'What is 8*8? How do you say "sock" in Dutch?',
            [("calculator", "What is 8*8"), ("translate", 'How do you say "sock" in Dutch')],
        ),
        (
            "What is the guest wifi password? And tell me a joke.",
            [("rag", "What is the guest wifi password"), ("llm", "tell me a joke.")],
        ),
    ],
)
def test_each_request_gets_a_call_with_its_span(shared_assistant, message, parts):
    calls = shared_assistant.route(message).calls
    assert [(call.tool, message[slice(*call.span)]) for call in calls] == parts
    assert all(call.input == message for call in calls if call.tool != "calculator")


@pytest.mark.parametrize(
    ("message", "tool"),
    [
        ("the sum of 14 and 9", "calculator"),
        ("Write a poem about sun and rain", "llm"),
        ("Who painted the Night Watch? When did he die?", "llm"),
        ("Fix this code:\nx = 3\n2+2\n", "llm"),
        ("while n:\n    n = n // 2\nwhy does this never end", "llm"),
        ("what time will it rain in Oslo", "weather"),
        ("北京几点下雨", "weather"),
        ("Rank these:\n1. cats\n2. dogs", "llm"),
        ('translate "what time is it? and 2+2" into French', "translate"),
        ("I'm going to Paris tomorrow. Do I need an umbrella?", "weather"),
    ],
)
def test_one_request_is_not_torn_apart(shared_assistant, message, tool):
    assert [call.tool for call in shared_assistant.route(message).calls] == [tool]


@pytest.mark.parametrize(
    "message",
    [
        "In Blorftown, what time is it?",
        "What time is it? I mean in Blorftown.",
        "what time is it, in Blorftown",
        "what is 5+3, times the number of moons of Mars",
        "the time and weather in Blorftown",
    ],
)
def test_a_qualifier_is_never_dropped_to_get_a_value(shared_assistant, message):
    assert [result.value for result in shared_assistant.ask(message).results if result.ok] == []


def test_results_come_in_the_order_asked_and_a_failure_spoils_no_other(shared_assistant):
    turn = shared_assistant.ask("What is 1/0? What time is it in Tokyo? What is 6*7?")
    assert [(result.tool, result.ok) for result in turn.results] == [
        ("calculator", False),
        ("time", True),
        ("calculator", True),
    ]
    assert turn.answer == "\n\n".join(result.text for result in turn.results)


@pytest.mark.parametrize("count", [8, 20])
def test_past_six_requests_the_answer_says_how_many_were_left(shared_assistant, count):
    turn = shared_assistant.ask(" ".join(f"What is {number}*2?" for number in range(1, count + 1)))
    assert [result.value for result in turn.results] == ["2", "4", "6", "8", "10", "12"]
    assert f"left {count - 6} more" in turn.answer


def converse(assistant, *messages):
    return [assistant.ask(message, conversation=repr(messages), timezone="UTC") for message in messages][-1]


@pytest.mark.parametrize(
    ("messages", "tool", "value"),
    [
        (["time in Lisbon", "and in Tokyo?"], "time", TOKYO),
        (["里斯本现在几点", "那东京呢"], "time", TOKYO),
        (["time in Lisbon", "great, thanks!", "and in Tokyo?"], "time", TOKYO),
        (["19*4", "谢谢", "再乘以二"], "calculator", "152"),
        (["19*4", "now divide that by 8"], "calculator", "9.5"),
        (["How many days of annual leave do I get?", "and for part-time staff?"], "rag", "Part-time staff get 16"),
        (["time in Lisbon", "oops, I meant Tokyo"], "time", TOKYO),
        (["time in Lisbon", "Tokyo too please"], "time", TOKYO),
        (["里斯本现在几点", "东京也帮我看一下"], "time", TOKYO),
        (["the date in 3 days", "make that 2 weeks"], "time", "2026-05-26"),
        (["the date in 3 days", "and a week after that?"], "time", "2026-05-22"),
        (["the date in 3 days", "make that 30"], "time", "2026-06-11"),
        (["里斯本上午10点是巴黎几点", "那东京是几点"], "time", TOKYO),
        (["3天前是几号", "那10天呢"], "time", "2026-05-02"),
        (["10% of 90", "hmm, what if it's 30%"], "calculator", "27"),
        (["3公里是多少米", "说错了，是4.5公里"], "calculator", "4500"),
    ],
)
def test_a_follow_up_keeps_the_tool_and_reads_the_earlier_turn(shared_assistant, messages, tool, value):
    turn = converse(shared_assistant, *messages)
    assert (turn.decision.stage, turn.results[0].tool) == ("follow-up", tool)
    assert turn.results[0].value.startswith(value)


@pytest.mark.parametrize("messages", [["12*15", "sorry, I meant 14"], ["3 days after May 4", "make that 9"]])
def test_an_amendment_that_leaves_open_what_it_replaces_gives_no_value(shared_assistant, messages):
    assert [result.value for result in converse(shared_assistant, *messages).results] == [None]


@pytest.mark.parametrize("message", ["对了，91除以7是多少", "问个别的，91除以7", "Different question, what is 91/7?"])
def test_a_request_is_read_after_words_that_only_change_the_subject(shared_assistant, message):
    assert shared_assistant.ask(message).results[0].value == "13"


@pytest.mark.parametrize(
    ("message", "tool"),
    [
        ("thanks a lot", "llm"),
        ("and you?", "llm"),
        ("me too", "llm"),
        ("sorry, one second", "llm"),
        ("actually I love Paris", "llm"),
        ("对了，9乘以9是多少", "calculator"),
        ("and who wrote Hamlet?", "llm"),
        ("what about the fall of the Roman empire", "llm"),
        ("那你呢", "llm"),
        ("and what is 4+4", "calculator"),
        ("what about the guest wifi password?", "rag"),
    ],
)
def test_a_new_subject_does_not_stick_to_the_last_tool(shared_assistant, message, tool):
    assert [call.tool for call in converse(shared_assistant, "time in Lisbon", message).decision.calls] == [tool]
