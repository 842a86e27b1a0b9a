"""A specialist on the travel desk's real MCP server, with a model that does as it should and as it should not."""

import json

import pytest
import pytest_asyncio

from agent.contract import Request, Resume
from agent.models import choose
from agent.records import Action
from agent.settings import Settings
from agent.tools import specialists
from tests.support.model_server import Calls, Error
from tests.support.travel import HOTEL, ROOM, TravelDesk

pytestmark = pytest.mark.asyncio(loop_scope="module")
SEARCH = Calls("search_hotels", {"city": "Chengdu"})


@pytest.fixture(scope="module")
def running_desk(tmp_path_factory):
    with TravelDesk(tmp_path_factory.mktemp("desk"), "http") as desk:
        yield desk


@pytest.fixture
def desk(running_desk):
    running_desk.model.requests.clear()
    running_desk.model.script.clear()
    running_desk.ledger.write_text("")
    return running_desk


@pytest_asyncio.fixture(loop_scope="module")
async def hire(desk, tmp_path):
    """Makes the hotel specialist anew, as a restarted app or another replica would, with changes to its entry."""
    model, made = choose(desk.model.settings()), []

    def hire(**changes):
        roster = json.loads(desk.file.read_text())
        roster["specialists"][0] |= changes
        (tmp_path / "changed.json").write_text(json.dumps(roster))
        made.append(specialists.tools(tmp_path / "changed.json", model)[0])
        return made[-1]

    yield hire
    for closable in (*made, model):
        await closable.close()


def steps(result):
    return [(step.name, step.status) for step in result.steps]


async def answer_waiting(hotel, result, approved):
    return await hotel.answer(Request(HOTEL, resume=Resume(result.paused, (approved,))))


async def test_it_gets_the_unchanged_message_and_only_its_own_tools(desk, hire):
    await hire().answer(Request("  a flight, and a *hotel*\n", span=(12, 25)))
    asked = desk.model.requests[0]
    assert asked.message == "  a flight, and a *hotel*\n"
    assert asked.system.endswith("and a *hotel*")
    assert asked.tools == ["search_hotels", "book_hotel"]


async def test_a_booking_waits_with_its_arguments_shown_and_goes_on_after_a_restart(desk, hire):
    waiting = await hire().answer(Request(HOTEL))
    assert waiting.waiting == (Action(tool="book_hotel", arguments=ROOM),)
    assert "Panda Lodge" in waiting.text
    assert desk.bookings == []
    done = await answer_waiting(hire(), waiting, True)
    assert done.text.startswith("Booked DEMO-")
    assert steps(done) == [("search_hotels", "done"), ("book_hotel", "done")]
    assert (len(desk.bookings), len(desk.model.requests), done.waiting) == (1, 3, ())


async def test_a_declined_booking_is_not_made(desk, hire):
    hotel = hire()
    declined = await answer_waiting(hotel, await hotel.answer(Request(HOTEL)), False)
    assert "not done" in declined.text
    assert steps(declined) == [("search_hotels", "done"), ("book_hotel", "declined")]
    assert desk.bookings == []


async def test_a_yes_covers_only_the_call_that_was_shown(desk, hire):
    desk.model.then(Calls("book_hotel", ROOM), Calls("book_hotel", ROOM | {"nights": 2}))
    hotel = hire()
    again = await answer_waiting(hotel, await hotel.answer(Request(HOTEL)), True)
    assert again.waiting[0].arguments["nights"] == 2
    assert "Booked DEMO-" in again.text
    assert len(desk.bookings) == 1


async def test_an_allowed_tool_runs_at_once_but_not_on_a_correction(desk, hire):
    hotel = hire(allow=["book_hotel"])
    assert "Booked" in (await hotel.answer(Request(HOTEL))).text
    assert (await hotel.answer(Request(HOTEL, forced=True))).waiting
    assert len(desk.bookings) == 1


async def test_an_identical_call_is_never_run_twice(desk, hire):
    desk.model.then(Calls("book_hotel", ROOM, "book_hotel", ROOM), Calls("book_hotel", dict(reversed(ROOM.items()))))
    hotel = hire()
    waiting = await hotel.answer(Request(HOTEL))
    assert len(waiting.waiting) == 1
    result = await answer_waiting(hotel, waiting, True)
    assert (result.waiting, len(desk.bookings)) == ((), 1)


async def test_the_user_learns_of_a_booking_even_if_the_model_then_fails(desk, hire):
    hotel = hire()
    waiting = await hotel.answer(Request(HOTEL))
    desk.model.then(Error(401))
    result = await answer_waiting(hotel, waiting, True)
    assert not result.ok
    assert "Booked DEMO-" in result.text
    assert "rejected the API key" in result.text


MISTAKES = [
    (Calls("book_hotel", ROOM | {"nights": "two"}), "not of type 'integer'"),
    (Calls("book_hotel", "nights: two}"), "not JSON"),
    (Calls("search_hotels", {"city": "Atlantis"}), "no Atlantis"),
    (Calls("buy_airplane_ticket", {"flight": "DEMO101", "date": "2027-03-08"}), "no such tool"),
]


@pytest.mark.parametrize(("mistake", "error"), MISTAKES)
async def test_a_mistake_goes_back_to_the_model_with_the_error(desk, hire, mistake, error):
    desk.model.then(mistake, SEARCH, "There are two. Which one?")
    result = await hire().answer(Request(HOTEL))
    assert error in desk.model.requests[1].said_by("tool")[0]
    assert (result.ok, result.text, result.asks, desk.bookings) == (True, "There are two. Which one?", True, [])


async def test_a_second_mistake_ends_the_turn(desk, hire):
    desk.model.then(MISTAKES[0][0], MISTAKES[2][0])
    result = await hire().answer(Request(HOTEL))
    assert (result.ok, len(desk.model.requests)) == (False, 2)
    assert "no Atlantis" in result.text


async def test_it_stops_at_its_step_limit(desk, hire):
    desk.model.then(*(Calls("search_hotels", {"city": city}) for city in ("北京", "上海", "成都")))
    result = await hire(steps=2).answer(Request("订酒店"))
    assert (result.ok, len(desk.model.requests)) == (False, 2)
    assert "2 步的上限" in result.text


async def test_a_tool_that_the_server_lacks_is_named(hire):
    assert "has no tool teleport" in (await hire(tools={"travel": ["teleport"]}).answer(Request(HOTEL))).text


@pytest.mark.parametrize("model", ["none", None])
async def test_with_no_model_server_it_says_what_it_needs(desk, model):
    hotel = specialists.tools(desk.file, choose(Settings(model=model)))[0]
    assert "needs a model server" in (await hotel.answer(Request(HOTEL))).text


@pytest.mark.parametrize(
    "reply", ["Try the Jade Palace, at 450 yuan.", "I found two. One is the Jade Palace. Book it?"]
)
async def test_with_no_call_it_reports_no_results(desk, hire, reply):
    desk.model.then(reply)
    result = await hire().answer(Request(HOTEL))
    assert (result.ok, result.value) == (False, None) and "Jade" not in result.text


async def test_with_no_call_it_may_still_ask(desk, hire):
    desk.model.then("Gladly. For how many nights?")
    result = await hire().answer(Request(HOTEL))
    assert (result.ok, result.asks, result.text) == (True, True, "For how many nights?")


async def test_a_figure_that_no_tool_gave_is_replaced_by_the_tools_own_words(desk, hire):
    desk.model.then(SEARCH, "Panda Lodge costs 7777 yuan.")
    result = await hire().answer(Request(HOTEL))
    assert result.value is None and "7777" not in result.text and "Panda Lodge" in result.text


async def test_a_tools_figures_are_marked_as_proved(desk, hire):
    desk.model.then(SEARCH, lambda asked: asked.said_by("tool")[0])
    result = await hire().answer(Request(HOTEL))
    assert result.proofs and all(proof.origin == "result" for proof in result.proofs)
