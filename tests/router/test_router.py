"""`Router` on its own."""

import subprocess
import sys
import tomllib

import numpy as np
import pytest
from langchain_core.messages import AIMessage, HumanMessage

from agent import Router
from agent.router.classify import arrays
from agent.router.classify import linear_models as classifiers
from examples.router_in_a_graph import router as example
from tests.support.app import ROOT

ROUTES = example.fitter.dataset.examples
SHOP = tomllib.loads((ROOT / "benchmarks/data/routes.toml").read_text(encoding="utf-8"))["shop"]


def chosen(decision):
    return [call.tool for call in decision.calls]


@pytest.mark.parametrize(
    ("message", "routes"),
    [("my package never arrived", ["delivery"]), ("我被扣了两次钱", ["billing"]), ("who painted the Mona Lisa?", [])],
)
async def test_it_chooses_or_declines_and_scores_every_route(message, routes):
    for decision in (example.route(message), await example.aroute(message), (str.strip | example).invoke(message)):
        assert chosen(decision) == routes
        assert list(decision.scores) == list(ROUTES) and sum(decision.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "given",
    [
        HumanMessage("my package never arrived"),
        HumanMessage([{"type": "text", "text": "my package never arrived"}]),
        {"messages": [("user", "I was charged twice"), AIMessage("Sorry."), HumanMessage("my package never arrived")]},
        {"messages": [{"role": "user", "content": "my package never arrived"}, AIMessage("Here is your invoice.")]},
    ],
)
async def test_it_takes_a_message_or_a_graphs_state(given):
    for decision in (example.route(given), example.invoke(given), await example.ainvoke(given)):
        assert [(call.tool, call.input) for call in decision.calls] == [("delivery", "my package never arrived")]


@pytest.mark.parametrize("state", [{}, {"messages": []}, {"messages": [AIMessage("Hello.")]}, {"messages": 7}])
def test_a_state_with_no_message_from_the_user_is_refused(state):
    with pytest.raises(ValueError, match="a message from the user"):
        example.invoke(state)


def test_five_examples_reach_other_wordings():
    router = Router({name: SHOP[name]["examples"] for name in ("opening_hours", "repairs", "delivery")})
    wanted = {
        "is anybody there saturday morning": ["opening_hours"],
        "gears make a grinding noise": ["repairs"],
        "has it been dispatched": ["delivery"],
        "who painted the Mona Lisa?": [],
    }
    assert {message: chosen(router.route(message)) for message in wanted} == wanted


def test_a_telling_name_counts_as_an_example_and_a_number_does_not():
    router = Router({"lostLuggage": ["it never came", "still waiting"], "12": ["I was charged twice", "invoice"]})
    decision = router.route("my luggage is lost")
    assert (chosen(decision), decision.evidence.example in ("it never came", "still waiting")) == (
        ["lostLuggage"],
        True,
    )
    assert router.route("12").evidence.fit < 1


def test_a_router_that_the_first_release_saved_decides_as_it_did(tmp_path):
    Router.load(ROOT / "tests/data/released/router-0.1.0.npz").save(tmp_path)
    router = Router.load(tmp_path)
    assert router.threshold == pytest.approx(0.315, abs=0.001)
    assert router.route("my package never arrived").scores["delivery"] == pytest.approx(0.98, abs=0.002)


def test_the_threshold_can_be_overridden_and_is_saved(tmp_path, monkeypatch):
    router = Router(ROUTES, threshold=0)
    router.save(tmp_path / "routes")
    for classifier in (classifiers.NgramClassifier, classifiers.EmbeddingClassifier):
        monkeypatch.setattr(classifier, "fit", pytest.fail)
    before, after = (each.route("who painted the Mona Lisa?") for each in (router, Router.load(tmp_path / "routes")))
    assert after.calls and after.scores == before.scores


def test_an_example_left_out_gets_the_margins_of_a_fit_without_it():
    vectors, labels, spread = example.fitter.embedding.examples, example.fitter.labels, example.fitter.encoder.spread
    _, left_out = classifiers.EmbeddingClassifier.fit(vectors, labels, spread)
    fitted, _ = classifiers.EmbeddingClassifier.fit(vectors[1:], labels[1:], spread)
    without = classifiers.EmbeddingClassifier(fitted, vectors[1:], spread)
    assert left_out[0] == pytest.approx(without.margins(without.similarities(vectors[0])), abs=0.02)


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({"a": ["one", "two"]}, "at least two routes"),
        ({"a": ["one", "two"], "b": []}, "'b' has no examples"),
        ({"a": ["one", "two"], "b": "three"}, "'b' must be a list"),
        ({"a": ["one", "two"], "b": ["three", " "]}, "Example 2 of 'b'.*empty"),
        ({"a": ["one", "two"], "b": ["three", "Two"]}, "'Two' is under both 'a' and 'b'"),
    ],
)
def test_bad_routes_are_refused_by_name(routes, cause):
    with pytest.raises(ValueError, match=cause):
        Router(routes)


def with_another_encoder(path):
    stored = arrays.read(path)
    header = stored["header"].tobytes().replace(example.fitter.encoder.name.encode(), b"someone/else")
    arrays.write(path, stored | {"header": np.frombuffer(header, np.uint8)})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-900]), "damaged"),
        (lambda path: arrays.write(path, arrays.read(path) | {"vectors": np.zeros((2, 2))}), "damaged"),
        (lambda path: np.savez(path, header=np.array([print])), "damaged"),
        (with_another_encoder, "another encoder, someone/else"),
        (lambda path: path.unlink(), "no such file"),
    ],
)
def test_a_saved_router_that_cannot_be_used_is_refused_with_the_cause(tmp_path, damage, cause):
    example.save(path := tmp_path / "routes.npz")
    damage(path)
    with pytest.raises(ValueError, match=cause):
        Router.load(path)


def test_the_example_runs_with_neither_gradio_nor_chroma():
    program = "import runpy, sys; runpy.run_path('examples/router_in_a_graph.py', run_name='__main__')\n"
    program += "assert not {'gradio', 'chromadb'} & sys.modules.keys()"
    lines = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).splitlines()
    assert [line.split()[-1] for line in lines] == ["delivery", "billing", "person"]
