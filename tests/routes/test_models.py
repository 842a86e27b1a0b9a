"""A route with a prompt may name another model on the server."""

import pytest

from agent.routes.route import Route, tidied
from agent.ui.figures import figures_of
from tests.support.model_server import MODEL, ModelServer

CODE = Route(
    name="code", examples=("fix my python function", "why does this loop crash"), prompt="Be exact.", model="strong"
)


def test_its_messages_go_to_that_model_and_the_rest_to_the_usual_one(make_assistant):
    with ModelServer() as server:
        assistant = make_assistant(server.settings(router="local"))
        assistant.routes.save("local", [], [CODE])
        turns = [assistant.ask(message) for message in ("fix my python function", "tell me a joke")]
        turns.append(assistant.ask("6*7"))
    assert [asked.body["model"] for asked in server.requests] == ["strong", MODEL]
    assert [call.model for turn in turns for call in turn.model_calls] == ["strong", MODEL]
    figures = figures_of(turns)
    assert figures.without_model == 1
    assert {key: used.tokens for key, used in figures.usage} == {
        (call.model, route): call.input_tokens + call.output_tokens
        for route, turn in zip(("code", "llm"), turns, strict=False)
        for call in turn.model_calls
    }


def test_only_the_owner_may_name_one_and_only_for_a_prompt(shared_assistant):
    with pytest.raises(ValueError, match="only the owner"):
        shared_assistant.routes.save("visitor", [], [CODE])
    with pytest.raises(ValueError, match="only a route with a prompt"):
        tidied(CODE.model_copy(update={"prompt": None, "reply": "No."}))
