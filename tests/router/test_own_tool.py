"""examples/dice.py, added to the list of tools and to nothing else."""

from pathlib import Path

import pytest

from agent import assistant as assistant_module
from agent.evaluation import evaluate
from agent.labelled import read_labelled
from agent.router import heads
from agent.tools.registry import build_tools
from examples import dice

LABELLED = Path(__file__).parents[1] / "data" / "routing.jsonl"


@pytest.fixture
def with_dice(shared_assistant, make_assistant, monkeypatch):
    shared_assistant.router.prepare()
    for head in (heads.Wording, heads.Meaning):
        monkeypatch.setattr(head, "fit", lambda *_: pytest.fail("a small tool must not need the classifier refitted"))
    monkeypatch.setattr(assistant_module, "build_tools", lambda *parts: build_tools(*parts) | {"dice": dice.tool()})
    return make_assistant()


def test_new_wordings_are_routed_to_it_with_evidence(with_dice):
    for message in ("please roll two dice", "throw a die", "roll 3d8 for me", "扔个骰子吧", "帮我摇一下骰子"):
        decision = with_dice.route(message)
        assert [(call.tool, call.input) for call in decision.calls] == [("dice", message)]
        assert decision.evidence.example in dice.tool().examples
        assert decision.evidence.words
        assert sum(decision.scores.values()) == pytest.approx(1)


def test_it_is_drawn_and_run_beside_other_tools(with_dice):
    assert {("guard", "dice"), ("dice", "compose")} <= {edge[:2] for edge in with_dice.graph.get_graph().edges}
    rolled, product = with_dice.ask("Roll 3d6, and what is 6*7?").results
    assert 3 <= int(rolled.value) <= 18
    assert product.value == "42"


def test_its_question_is_completed_by_the_reply(with_dice):
    assert with_dice.ask("roll the dice", conversation="c").results[0].asks
    assert with_dice.ask("4d1", conversation="c").results[0].value == "4"


def test_the_other_tools_lose_at_most_half_a_point(shared_assistant, with_dice):
    rows = read_labelled(LABELLED, shared_assistant.tools)[:300]
    assert evaluate(with_dice, rows).accuracy >= evaluate(shared_assistant, rows).accuracy - 0.005
