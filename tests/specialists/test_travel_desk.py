"""The travel desk from message to booking: the real router and MCP server, and a scripted model."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agent import Assistant
from tests.support.travel import BOTH, FLIGHT, HOTEL, ROOM, TravelDesk


@pytest.fixture(scope="module", params=["stdio", "http"])
def running(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    with TravelDesk(folder, request.param) as desk, Assistant(desk.settings(data_dir=folder, router="local")) as app:
        yield desk, app


@pytest.fixture
def desk(running):
    running[0].ledger.write_text("")
    return running[0]


@pytest.fixture
def app(running):
    return running[1]


def tools(decision):
    return [call.tool for call in decision.calls]


@pytest.mark.parametrize(
    ("message", "reached", "bookings"),
    [(BOTH, ["hotel", "flight"], 3), (HOTEL, ["hotel"], 1), (FLIGHT, ["flight"], 2)],
)
def test_a_request_reaches_its_specialists_and_books_only_after_a_yes(desk, app, message, reached, bookings):
    turn = app.ask(message)
    assert (tools(turn.decision), len(turn.waiting), desk.bookings) == (reached, bookings, [])
    assert desk.model.requests[-1].message == message
    done = app.confirm(turn.id)
    assert (done.id, done.waiting, len(desk.bookings)) == (turn.id, (), bookings)
    assert done.answer.count("DEMO-") == bookings


def test_small_talk_reaches_neither(app):
    turn = app.ask("随便聊聊")
    assert (tools(turn.decision), turn.answer) == (["llm"], "Happy to chat.")


@pytest.mark.parametrize(
    ("message", "reached"),
    [
        ("请帮我预订成都的酒店", ["hotel"]),
        ("帮我订一张去成都的机票", ["flight"]),
        ("我明天去成都出差，请帮我预订酒店", ["hotel"]),
        ("我有明后两天(从上海)去成都的出差，请帮我预订往返机票", ["flight"]),
        ("I'm going to Chengdu on business tomorrow, please book a hotel and return flights", ["hotel", "flight"]),
        ("What is the hotel allowance?", ["rag"]),
        ("What is the hotel allowance for 4 nights?", ["rag"]),
        ("How do airplanes stay in the air?", ["llm"]),
    ],
)
def test_other_wordings_are_routed_alike(app, message, reached):
    assert tools(app.route(message)) == reached


def test_a_double_click_books_once(desk, app):
    turn = app.ask(HOTEL)
    assert turn.waiting[0].arguments == ROOM
    with ThreadPoolExecutor() as pool:
        clicks = [pool.submit(app.confirm, turn.id) for _ in range(4)]
    assert sum(isinstance(click.exception(), ValueError) for click in clicks) == 3
    assert len(desk.bookings) == 1


def test_a_declined_a_corrected_or_somebody_elses_booking_is_never_made(desk, app):
    declined, corrected, theirs = (app.ask(HOTEL, user="ada") for _ in range(3))
    assert app.confirm(declined.id, False, user="ada").results[0].steps[-1].status == "declined"
    app.correct(corrected.id, "llm", user="ada")
    for turn, user in ((declined, "ada"), (corrected, "ada"), (theirs, "bob")):
        with pytest.raises(ValueError, match=r"waits for nothing|no turn"):
            app.confirm(turn.id, user=user)
    assert desk.bookings == []


def test_an_exact_result_beside_a_booking_stays_as_it_is(app):
    turn = app.ask(f"What is 17*23? {HOTEL}")
    assert app.confirm(turn.id).results[0] == turn.results[0]
    assert turn.results[0].value == "391"


def test_with_no_specialist_nothing_of_theirs_is_imported():
    program = "import sys, agent; agent.Assistant().ask('2+2'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[2], text=True).split()
    assert "agent.graph" in loaded
    assert not {"agent.tools.specialists", "langchain_mcp_adapters", "langchain.agents", "mcp"} & set(loaded)
