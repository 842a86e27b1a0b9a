"""A caller's own messages as the history, and the assistant as a node of their graph."""

import json
import runpy
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from agent import default_tools, tool
from examples.typed_tool import refund
from tests.support.model_server import ModelServer

EXAMPLES = Path(__file__).parents[2] / "examples"


def messages(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("history", "message", "value"),
    [
        (messages("time in Tokyo", "..."), "and in Paris?", "2026-05-12T11:00:00+02:00"),
        (messages("17*23", "That is 391.", "thanks", "Any time."), "double that", "782"),
        ([HumanMessage("6*7"), AIMessage("42"), HumanMessage("plus 8"), AIMessage("50")], "halve it", "25"),
        (messages("17*23", "It is about 400."), "double that", None),
    ],
)
def test_a_follow_up_leans_on_the_messages_given(shared_assistant, history, message, value):
    assert shared_assistant.ask(message, history=history).results[0].value == value


def test_the_router_sees_them_too(shared_assistant):
    assert shared_assistant.route("and in Paris?", history=messages("time in Tokyo", "...")).calls[0].tool == "time"


@pytest.mark.parametrize("history", ["hello", [{"content": "no role"}], [7]])
def test_what_is_no_list_of_messages_is_refused(shared_assistant, history):
    with pytest.raises(ValueError, match="role"):
        shared_assistant.ask("hello", history=history)


def test_no_tool_of_the_callers_is_run_again_and_no_model_is_asked(make_assistant):
    @tool(examples=refund.examples)
    def pay_back(order_id: int, amount: float) -> str:
        pytest.fail("it ran again")

    history = [
        {"role": "system", "content": "Be terse."},
        *messages("refund $5 on order 4711", "Done.", "hi", "Hello."),
    ]
    with ModelServer() as server:
        assistant = make_assistant(server.settings(), tools=[*default_tools(), pay_back])
        assistant.ask("tell me a joke", history=history, tool="llm")
    [asked] = server.requests
    assert asked.system.endswith("Be terse.") and asked.said_by("assistant") == ["Done.", "Hello."]


def test_in_a_graph_the_next_message_confirms_an_action_once(make_assistant):
    node, said = make_assistant(tools=[*default_tools(), refund]).as_runnable(), []
    for text in ("refund order 4711", "25", "yes"):
        said += [HumanMessage(text), *node.invoke({"messages": [*said, HumanMessage(text)]})["messages"]]
    assert "Reply yes" in said[3].text
    assert json.loads(said[5].response_metadata["turn"]["results"][0]["value"])["refunded"] == 25
    assert "refunded" not in node.invoke({"messages": said[:5]})["messages"][0].text


@pytest.mark.parametrize(("name", "last"), [("typed_tool", '"refunded": 25.0'), ("assistant_in_a_graph", "**72**")])
def test_the_example_runs(name, last, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert last in capsys.readouterr().out.splitlines()[-1]
