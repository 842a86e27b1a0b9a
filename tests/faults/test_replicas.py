"""Two replicas, each with a data folder of its own, on one real Redis and one real Chroma server."""

import pytest

from agent import Assistant
from agent.text import plain
from tests.support.chroma import Chroma
from tests.support.servers import Redis, eventually
from tests.support.travel import HOTEL, TravelDesk


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    new = tmp_path_factory.mktemp
    with Redis(new("redis")) as redis, Chroma(new("chroma")) as chroma, TravelDesk(new("desk")) as desk:
        shared = {"redis_url": redis.url, "chroma_url": chroma.url, "router": "local"}
        with (
            Assistant(desk.settings(data_dir=new("one"), **shared)) as one,
            Assistant(desk.settings(data_dir=new("two"), **shared)) as two,
        ):
            yield one, two, {"redis": redis, "chroma": chroma, "desk": desk}


def test_a_conversation_goes_on_from_one_to_the_other(site):
    one, two, _ = site
    one.ask("6*7", conversation="c")
    assert two.ask("now divide that by 2", conversation="c").results[0].value == "21"
    assert one.ask("now add 4 to that", conversation="c").results[0].value == "25"


def test_a_document_and_a_correction_count_on_the_other(site, tmp_path):
    one, two, _ = site
    question, lunch = "What paint are the queen bees marked with?", "What should I have for lunch?"
    assert two.route(question).calls[0].tool == two.route(lunch).calls[0].tool == "llm"
    (tmp_path / "bees.txt").write_text("The apiary's queen bees are marked with violet paint, batch ZX-4471.")
    one.knowledge.add(tmp_path / "bees.txt")
    one.correct(one.ask(lunch).id, "rag")
    assert eventually(lambda: two.route(question).calls[0].tool == "rag", 10)
    assert two.knowledge.search("ZX-4471")[0].source == "bees.txt"
    assert two.route(lunch).stage == "correction"


def test_a_booking_asked_for_on_one_is_confirmed_on_the_other_once(site):
    one, two, parts = site
    turn = one.ask(HOTEL)
    assert "DEMO-" in two.confirm(turn.id).answer
    with pytest.raises(ValueError, match="answered already"):
        one.confirm(turn.id)
    assert len(parts["desk"].bookings) == 1


def test_while_chroma_is_away_the_other_tools_answer_and_then_it_recovers(site):
    one, _, parts = site
    parts["chroma"].stop()
    try:
        assert eventually(lambda: "Chroma server" in plain(one.ask("What is the gate code?", tool="rag").answer), 10)
        assert [one.ask(message).results[0].ok for message in ("6*7", "Why is the sky blue?")] == [True, True]
        assert "documents were not consulted" in one.ask("What is the gate code?").answer
    finally:
        parts["chroma"].start()
    assert eventually(lambda: one.ask("What is the gate code?", tool="rag").results[0].ok, 30)
