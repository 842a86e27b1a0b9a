"""A model reads what code could not, and code checks and computes."""

import json

import pytest

from agent.records import Attempt, Decision, Evidence, Result
from agent.runtime.answers import compose_answer
from tests.support.model_server import ModelServer, Silence

STORY = "Nadia had 37 acorns in her 2 pockets. Her cousin gave her 26 more. How many acorns does she have now?"
DATE = "the parcel left on 12 May and the courier takes a good 9 days, so when might I see it turn up at the earliest?"


def plan(*steps):
    return json.dumps([{"tool": tool, "input": input} for tool, input in steps])


def ask(make_assistant, server, *messages, **settings):
    assistant = make_assistant(server.settings(**settings))
    return [assistant.ask(message, conversation="c") for message in messages][-1]


def test_an_expression_is_worked_out_and_a_number_that_it_leaves_out_is_named(make_assistant):
    with ModelServer(plan(("calculator", "37+26"))) as server:
        turn = ask(make_assistant, server, STORY)
    assert turn.results[0].value == "63" and "leaves out 2." in turn.answer
    [call] = turn.model_calls
    assert (call.purpose, call.reply) == ("route", plan(("calculator", "37+26")))
    assert STORY in call.asked and call.checked and call.input_tokens > call.output_tokens > 0


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (plan(("calculator", "37+27")), "a number that the conversation does not"),
        (plan(("calculator", "37")), "A bare number"),
        ("She has 63 acorns.", "named no tool"),
        (Silence(), "within 1 seconds"),
    ],
)
def test_a_bad_reply_ends_as_with_no_model_and_says_why(make_assistant, reply, why):
    with ModelServer(reply) as server:
        turn = ask(make_assistant, server, STORY, model_timeout=1)
    assert [(result.tool, result.value) for result in turn.results] == [("calculator", None)]
    assert why in turn.answer


def test_two_readings_that_failed_alike_get_one_note():
    failed = Attempt(stage="model", decided=False, reason="model_unused", detail="It named no tool.")
    decision = Decision(calls=(), stage="fallback", confidence=0, scores={}, evidence=Evidence(attempts=(failed,) * 2))
    assert compose_answer([Result(tool="llm", text="Hello.")], decision, "en").count("reading was not used") == 1


def test_the_clock_gets_the_message_unchanged_and_proves_the_restatement(make_assistant):
    with ModelServer(plan(("time", "what date is 9 days after 12 May"))) as server:
        turn = ask(make_assistant, server, DATE)
    assert (turn.decision.calls[0].input, turn.results[0].value) == (DATE, "2026-05-21")


@pytest.mark.parametrize(
    "restated", ["what date is 10 days after 12 May", "what date is 9 days after 14 May", "what date is 21 May", "soon"]
)
def test_a_restatement_with_a_figure_of_the_models_own_is_refused(make_assistant, restated):
    with ModelServer(plan(("time", restated))) as server:
        turn = ask(make_assistant, server, DATE)
    assert turn.results[0].value is None and "reading was not used" in turn.answer
    assert turn.model_calls[0].refused


@pytest.mark.parametrize(("expression", "value"), [("227*3", "681"), ("228*3", None)])
def test_a_chain_takes_values_from_the_step_before(make_assistant, expression, value):
    steps = plan(("time", "days until Christmas"), ("calculator", None))
    with ModelServer(steps, plan(("calculator", expression))) as server:
        turn = ask(make_assistant, server, "I never miss putting 3 coins a day in the jar. How many by Christmas?")
    assert [(result.tool, result.value) for result in turn.results] == [("time", "227"), ("calculator", value)]
    assert "227" in server.requests[1].message and len(turn.model_calls) == 2


@pytest.mark.parametrize(
    ("message", "calls"), [("17*23", 0), ("time in Lima", 0), ("hello!", 1), ("tell me a joke", 1)]
)
def test_a_proved_request_makes_no_call_and_small_talk_only_its_own(make_assistant, message, calls):
    with ModelServer() as server:
        ask(make_assistant, server, "6*7", message)
    assert (len(server.requests), server.trials) == (calls, 0)


def test_a_weak_model_is_tried_once_and_its_readings_are_only_offered(make_assistant):
    with ModelServer(default=plan(("calculator", "37*26"))) as server:
        server.is_weak = True
        for _ in range(2):
            with make_assistant(server.settings()) as assistant:
                [result] = assistant.ask(STORY).results
                assert result.value is None and "37*26" in result.suggestions
                assert "offered" in assistant.statuses["model"].detail
    assert server.trials == 1
