import pytest

MESSAGE = "Where can I get a good lunch?"


def tool(assistant, message, **options):
    return assistant.route(message, **options).calls[0].tool


def test_a_correction_answers_again_and_keeps_both_turns(assistant):
    first = assistant.ask(MESSAGE, conversation="c")
    second = assistant.correct(first.id, "rag")
    assert (second.query, second.corrects, second.decision.stage) == (MESSAGE, first.id, "user")
    assert [turn.results[0].tool for turn in assistant.store.turns("local", "c")] == ["llm", "rag"]


def test_the_message_and_its_paraphrases_move_for_that_user_alone(assistant):
    assistant.correct(assistant.ask(MESSAGE, user="ada").id, "rag", user="ada")
    for message in (
        MESSAGE,
        "where can i get a good lunch",
        "Where could I find a good lunch?",
        "哪里能吃到好的午餐？",
    ):
        assert assistant.route(message, user="ada").stage == "correction"
        assert (tool(assistant, message, user="ada"), tool(assistant, message)) == ("rag", "llm")
    for message in ("Where can I get a good haircut?", "How do I cook rice?", "17*23"):
        assert assistant.route(message, user="ada").stage != "correction"


def test_a_correction_overrules_a_parser_but_not_for_other_numbers_or_places(assistant):
    for message in ("what is 17*23", "what time is it in Tokyo"):
        assistant.correct(assistant.ask(message).id, "llm")
    assert [tool(assistant, message) for message in ("What's 17 * 23?", "what's the time in Tokyo")] == ["llm", "llm"]
    assert assistant.ask("what is 17*23").decision.stage == "correction"
    assert [tool(assistant, message) for message in ("what is 17*24", "what time is it in Lima")] == [
        "calculator",
        "time",
    ]


def test_the_last_correction_holds_after_a_restart_until_it_is_undone(make_assistant):
    with make_assistant() as before:
        first = before.ask(MESSAGE)
        before.correct(before.correct(first.id, "time").id, "rag")
    after = make_assistant()
    assert tool(after, MESSAGE) == "rag"
    assert after.store.undo_correction("local", first.id)
    assert tool(after, MESSAGE) == "llm"


def test_a_corrected_turn_has_the_history_that_it_had_when_first_asked(assistant):
    assistant.ask("6*7", conversation="c")
    wrong = assistant.ask("now double that", conversation="c", tool="llm")
    assistant.ask("100+1", conversation="c")
    assert assistant.correct(wrong.id, "calculator").results[0].value == "84"


def test_an_unknown_tool_or_somebody_elses_turn_is_refused_and_changes_nothing(assistant):
    turn = assistant.ask("2+2", user="ada")
    with pytest.raises(ValueError, match="no turn"):
        assistant.correct(turn.id, "llm", user="bob")
    with pytest.raises(ValueError, match="no tool 'oracle'"):
        assistant.correct(turn.id, "oracle", user="ada")
    assert assistant.store.corrections("ada") == assistant.store.corrections("bob") == []


def test_a_corrected_follow_up_holds_in_its_context_alone(assistant):
    assistant.ask("what time is it in Tokyo?", conversation="taught")
    assistant.correct(assistant.ask("and in Paris?", conversation="taught").id, "llm")
    for before, wanted in (("what time is it in Lima?", "llm"), ("weather in Rome", "weather")):
        assistant.ask(before, conversation=before)
        assert tool(assistant, "and in Paris?", conversation=before) == wanted


@pytest.mark.parametrize(
    ("corrected", "paraphrase", "neighbours"),
    [
        (
            "how many days of sick leave do I get?",
            "How many days of sick leave do I have?",
            ["how many days of annual leave do I get?", "how many days of leave do I get?", "我有多少天年假？"],
        ),
        ("我有多少天病假？", "请问我有多少天病假", ["我有多少天年假？"]),
    ],
)
def test_a_correction_leaves_a_neighbouring_subject_alone(assistant, corrected, paraphrase, neighbours):
    assistant.correct(assistant.ask(corrected).id, "llm")
    assert assistant.route(paraphrase).stage == "correction"
    assert [tool(assistant, message) for message in neighbours] == ["rag"] * len(neighbours)


@pytest.mark.parametrize(
    ("corrected", "paraphrases", "neighbour"),
    [
        (
            "Can I come by after work?",
            ["Could I drop by after work?", "is it ok if I pop in after work"],
            "Can I drink after work?",
        ),
        ("When does the shop close?", ["What time does the store close?"], "When does the shop open?"),
        ("怎么修改密码", ["如何更改密码"], "怎么修改地址"),
    ],
)
def test_a_correction_follows_everyday_rewordings(assistant, corrected, paraphrases, neighbour):
    assistant.correct(assistant.ask(corrected).id, "meeting")
    assert {assistant.route(message).stage for message in paraphrases} == {"correction"}
    assert assistant.route(neighbour).stage != "correction"
