"""A program's own tools and model, beside any of the default tools."""

import asyncio
import sys
import threading
from pathlib import Path

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import tool as langchain_tool

from agent import Assistant, Request, Settings, default_tools, tool
from agent.evaluation import evaluate
from agent.labelled import read_labelled
from agent.router.classify.linear_models import EmbeddingClassifier
from examples.own_tools import dice

LABELLED = Path(__file__).parents[1] / "data" / "routing.jsonl"


@pytest.fixture
def with_dice(make_assistant, monkeypatch):
    def fit_few(examples, *rest, fit=EmbeddingClassifier.fit):
        assert len(examples) < 100, "a small tool must not have the other tools fitted again"
        return fit(examples, *rest)

    monkeypatch.setattr(EmbeddingClassifier, "fit", staticmethod(fit_few))
    return make_assistant(tools=[*default_tools(), dice])


def only(*names):
    return [entry for entry in default_tools() if entry.name in names or entry.name.count("_")]


def test_new_wordings_are_routed_to_it_with_evidence(with_dice):
    for message in ("please roll two dice", "throw a die", "roll 3d8 for me", "扔个骰子吧", "帮我摇一下骰子"):
        decision = with_dice.route(message)
        assert [(call.tool, call.input) for call in decision.calls] == [("dice", message)]
        assert decision.evidence.example in dice.examples
        assert decision.evidence.words
        assert sum(decision.scores.values()) == pytest.approx(1)


def test_a_general_question_on_its_subject_is_left_alone(with_dice):
    assert with_dice.route("who invented dice?").calls[0].tool == "llm"


def test_it_is_drawn_and_run_beside_other_tools(with_dice):
    assert {("guard", "dice"), ("dice", "compose")} <= {edge[:2] for edge in with_dice.graph.get_graph().edges}
    rolled, product = with_dice.ask("Roll 3d6, and what is 6*7?").results
    assert 3 <= int(rolled.value) <= 18
    assert product.value == "42"


def test_its_question_is_completed_by_the_reply(with_dice):
    assert with_dice.ask("roll the dice", conversation="c").results[0].asks
    assert with_dice.ask("4d1", conversation="c").results[0].value == "4"


def test_the_other_tools_lose_at_most_half_a_point(shared_assistant, with_dice):
    rows = read_labelled(LABELLED, shared_assistant.tools)[:200]
    assert evaluate(with_dice, rows).accuracy >= evaluate(shared_assistant, rows).accuracy - 0.005


def test_it_is_corrected_like_ours_and_can_be_invoked_alone(with_dice):
    turn = with_dice.ask("4d1 is what my wizard deals")
    assert with_dice.correct(turn.id, "dice").results[0].value == "4"
    assert with_dice.route(turn.query).stage == "correction"
    rolled = dice.invoke("roll 2d1")
    assert (rolled.tool, rolled.text, rolled.value, rolled.values[0].value) == ("dice", "2", "2", "2")
    assert dice.description == "Rolls dice, such as 2d6."


def test_a_missing_tools_messages_go_to_the_fallback(make_assistant):
    assistant = make_assistant(tools=only("time", "llm"))
    assert list(assistant.tools) == ["time", "llm"]
    for message, name in [("time in Lima", "time"), ("what is 17 times 23", "llm"), ("will it rain in Oslo?", "llm")]:
        assert [call.tool for call in assistant.route(message).calls] == [name]


def test_with_no_fallback_it_says_that_no_tool_fits(make_assistant):
    assistant = make_assistant(tools=[*only("calculator"), dice])
    turn = assistant.ask("why is the sky blue?", conversation="c")
    assert (turn.decision.calls, turn.results) == ((), ())
    assert turn.answer == "None of my tools can answer that. I have: calculator, dice."
    turn = assistant.ask("Tell me a joke, and what is 6*7?", conversation="c")
    assert turn.results[0].value == "42" and "the rest of the message" in turn.answer


def test_a_tool_may_be_the_fallback_or_judge_its_own_relevance(make_assistant):
    desk = tool(lambda message: "Ask at the desk.", name="desk", is_fallback=True)
    orders = tool(lambda message: "Shipped.", name="orders", relevance=lambda request: "ORD" in request.text)
    assistant = make_assistant(tools=[desk, orders])
    assert [assistant.ask(text).answer for text in ("where is ORD-7?", "where is Peru?")] == [
        "Shipped.",
        "Ask at the desk.",
    ]


def test_a_langchain_tool_gets_the_message_unchanged():
    @langchain_tool
    def shout(text: str) -> str:
        """Says it louder."""
        return text.upper()

    assert tool(shout, examples=["shout this"]).invoke(" shout this ").value == " SHOUT THIS "


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda message: 1 / 0, "failed unexpectedly (ZeroDivisionError)"),
        (lambda message: sys.exit(), "failed unexpectedly"),
        (lambda message: threading.Event().wait(), "no answer within 0.5 seconds"),
        (lambda message: 7, "returned int"),
    ],
)
def test_a_tool_that_raises_hangs_or_returns_the_wrong_type_fails_alone(make_assistant, function, said):
    faulty = tool(function, name="dice", examples=dice.examples, timeout=0.5)
    rolled, product = make_assistant(tools=[*only("calculator"), faulty]).ask("Roll 3d6, and what is 6*7?").results
    assert (rolled.ok, product.value) == (False, "42") and said in rolled.text


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Assistant(tools=[dice, dice]), "Two tools are named 'dice'"),
        (lambda: Assistant(tools=[len]), "not a Switchboard tool"),
        (lambda: Assistant(tools=[]), "at least one tool"),
        (lambda: Assistant(model="gpt"), "LangChain chat model"),
        (lambda: tool(str.upper), "'upper' has no examples"),
        (lambda: tool(divmod, examples=["7 by 2"]), "one argument"),
        (lambda: Settings(data_dir=123), "data_dir.*must be a path"),
    ],
)
def test_a_mistake_is_named_at_once(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_async_calls_run_a_tool_on_the_callers_loop_and_use_the_given_model():
    loops = []

    @tool(examples=dice.examples)
    async def die(request: Request) -> str:
        loops.append(asyncio.get_running_loop())
        return request.user

    async def converse(assistant):
        turn = await assistant.aask("roll a die", user="ada")
        assert (turn.answer, loops[-1]) == ("ada", asyncio.get_running_loop())
        assert (await assistant.aroute("6*7")).calls[0].tool == "calculator"
        _, *pieces, turn = [event async for event in assistant.astream("why is the sky blue?", tool="llm")]
        assert "".join(pieces) == turn.answer == "Scattering."
        assert (await assistant.acorrect(turn.id, "die")).answer == "local"

    with Assistant(
        tools=[*only("calculator", "llm"), die], model=FakeListChatModel(responses=["Scattering."])
    ) as assistant:
        for _ in range(2):
            asyncio.run(converse(assistant))
