import json

import pytest

from tests.support.model_server import Error, ModelServer, Silence

MESSAGE = "  what time is it in Oslo? "
WORD_PROBLEM = "My commute is 17 km each way and I made 23 such journeys, so how many km is that in total"


def route(make_assistant, reply, message=MESSAGE, **settings):
    with ModelServer(default=reply) as server:
        return make_assistant(server.settings(**{"router": "model"} | settings)).route(message)


@pytest.mark.parametrize(
    "reply",
    [
        '{"tool": "time", "input": "Oslo"}',
        '```json\n{"tool": "time", "input": "x"}\n```',
        'Sure! Here is my choice: {"tool": "time"} Hope that helps.',
        '<think>maybe {"tool": "rag"}</think>{"tool": "time"}',
        'maybe {"tool": "rag"}</think>{"tool": "time"}',
        '{"Tool": " TIME "}',
        "{'tool': 'time', 'input': 'cut off",
        '[{"tool": "time"}]',
        '{"calls": [{"name": "time", "arguments": {"input": "x"}}]}',
        '"time"',
        "I would use the time tool.",
    ],
)
def test_what_can_be_recovered_from_a_reply_is(make_assistant, reply):
    decision = route(make_assistant, reply)
    assert (decision.stage, decision.evidence.reply) == ("model", reply)
    assert [(call.tool, call.input) for call in decision.calls] == [("time", MESSAGE)]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("", "empty"),
        ('<think>never closed {"tool": "time"}', "routing model"),
        ("42", "named no tool"),
        ("[1, 2]", "named no tool"),
        ("The time is 10:30.", "named no tool"),
        ('{"tool": "oracle"}', "does not exist: oracle"),
        (Error(401), "rejected the API key"),
    ],
)
def test_otherwise_the_message_falls_back_with_the_reason(make_assistant, reply, why):
    decision = route(make_assistant, reply)
    assert (decision.stage, [(call.tool, call.input) for call in decision.calls]) == ("fallback", [("llm", MESSAGE)])
    assert why in decision.evidence.why


def test_a_model_that_answers_is_refused_and_the_parser_takes_its_place(make_assistant):
    decision = route(make_assistant, '{"tool": "calculator", "input": "391"}', "17 times 23")
    assert decision.calls[0].input == "17*23"
    assert [(refusal.proposed, refusal.reason) for refusal in decision.evidence.refusals] == [("391", "invented")]


def test_a_list_gives_several_calls_with_their_spans(make_assistant):
    reply = json.dumps([{"tool": "time", "input": "time in Oslo"}, {"tool": "calculator", "input": "6*7"}])
    with ModelServer(reply) as server:
        turn = make_assistant(server.settings(router="model")).ask("time in Oslo and 6*7")
    assert [result.value[:16] for result in turn.results] == ["2026-05-12T11:00", "42"]


def test_the_model_extracts_a_word_problem_that_the_parser_cannot_read(make_assistant):
    with ModelServer('{"tool": "calculator", "input": "17*23"}') as server:
        turn = make_assistant(server.settings()).ask(WORD_PROBLEM)
    assert (turn.decision.stage, turn.results[0].value) == ("model", "391")
    assert not {"response_format", "tools", "tool_choice"} & set(server.requests[0].body)


@pytest.mark.parametrize("fault", [Error(401), Silence(), "no idea"])
def test_when_the_model_fails_the_local_choice_stands(make_assistant, fault):
    decision = route(make_assistant, fault, WORD_PROBLEM, router="auto", model_timeout=2)
    assert (decision.stage, decision.calls[0].tool) == ("fallback", "calculator")
    assert [attempt.stage for attempt in decision.evidence.attempts] == ["rule", "classifier", "model", "fallback"]


@pytest.mark.parametrize(
    ("router", "message"), [("auto", "17*23"), ("auto", "tell me a joke"), ("local", WORD_PROBLEM)]
)
def test_the_model_is_not_asked_without_need_or_leave(make_assistant, router, message):
    with ModelServer() as server:
        make_assistant(server.settings(router=router)).route(message)
    assert server.requests == []


def test_the_model_is_told_the_recent_turns_after_a_part_that_never_changes(make_assistant):
    with ModelServer(default='{"tool": "calculator"}') as server:
        assistant = make_assistant(server.settings(router="model"))
        for number in range(101, 107):
            assistant.ask(f"{number}+1000", conversation="c")
    assert "1105" in server.requests[-1].message and "101+" not in server.requests[-1].message
    assert len({asked.system for asked in server.requests}) == 1
