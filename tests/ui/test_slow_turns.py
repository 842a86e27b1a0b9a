"""Turns that need a model server, which is scripted."""

import threading

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.model_server import Says
from tests.support.travel import BOTH, HOTEL


@pytest.fixture
def visitor(visit, public_app):
    return visit(public_app)


def begin_endless_answer(visitor, desk):
    desk.model.then(Says("Once upon a time", hold=threading.Event()))
    visitor.pick("#pick", "llm")
    visitor.type("Tell me a story")
    expect(visitor.turns.first).to_contain_text("Once")
    return desk.model.requests[-1]


def test_a_quick_turn_overtakes_a_slow_one_and_stop_ends_the_generation(visitor, desk):
    asked = begin_endless_answer(visitor, desk)
    expect(visitor.panel.locator("g.running")).to_have_attribute("data-node", "llm")
    expect(visitor.ask("17*23")).to_contain_text("391")
    assert not asked.hung_up.is_set()

    visitor.page.get_by_role("button", name="Stop", exact=True).click()
    expect(visitor.turns.first.locator(".written p")).to_have_text(["Once", "Stopped."])
    assert asked.hung_up.wait(30)
    visitor.page.reload()
    expect(visitor.turns).to_contain_text(["Stopped.", "391"])


def test_closing_the_tab_ends_the_generation(visitor, desk):
    asked = begin_endless_answer(visitor, desk)
    visitor.page.close()
    assert asked.hung_up.wait(30)


def test_a_booking_runs_once_when_confirmed_and_never_when_declined(visitor, desk):
    before = len(desk.bookings)
    turn = visitor.ask(HOTEL)
    expect(turn).to_contain_text("Panda Lodge")
    expect(visitor.panel.locator(".steps li b")).to_have_text(["search_hotels", "book_hotel"])
    visitor.page.reload()
    turn.get_by_role("button", name="Confirm").dblclick()
    expect(turn).to_contain_text("Booked DEMO-")
    expect(visitor.panel.locator(".steps li .tag")).to_have_text(["done", "done"])

    visitor.page.get_by_role("button", name="New chat").click()
    expect(visitor.turns).to_have_count(0)
    visitor.ask(HOTEL).get_by_role("button", name="Decline").click()
    expect(visitor.panel.locator(".steps li .tag")).to_have_text(["done", "declined"])
    expect(visitor.chat.locator(".waiting")).to_have_count(0)
    assert len(desk.bookings) == before + 1


def test_each_waiting_action_needs_its_own_answer(visitor, desk):
    before = len(desk.bookings)
    turn = visitor.ask(BOTH)
    expect(turn.get_by_role("button", name="Confirm")).to_have_count(3)
    turn.locator(".action", has_text="DEMO101").get_by_role("button", name="Confirm").click()
    turn.locator(".action", has_text="DEMO102").get_by_role("button", name="Decline").click()
    expect(turn.get_by_role("button", name="Confirm")).to_have_count(1)
    assert ["DEMO101" in booking for booking in desk.bookings[before:]] == [True]
    turn.get_by_role("button", name="Confirm").click()
    expect(turn.locator(".waiting")).to_have_count(0)
    expect(turn).to_have_attribute("aria-busy", "false")
    assert len(desk.bookings) == before + 2


def test_a_turn_that_is_still_running_shows_after_a_reload(visitor, desk):
    desk.model.then(Says("Once upon a time", hold=(hold := threading.Event())))
    visitor.pick("#pick", "llm")
    visitor.type("Tell me a story")
    expect(visitor.turns.first).to_contain_text("Once")
    visitor.ask("17*23")
    visitor.page.reload()
    expect(visitor.turns).to_contain_text(["Once", "391"])
    hold.set()
    expect(visitor.turns).to_contain_text(["Once upon a time", "391"])


def test_a_client_that_leaves_ask_ends_its_model_call(public_app, desk):
    desk.model.then(Says("Once upon a time", hold=threading.Event()))
    public_app.wait_until_loaded()
    body = {"data": ["Tell me a story", "", "", "llm"]}
    with pytest.raises(httpx.ReadTimeout):
        httpx.post(f"{public_app.url}/gradio_api/run/ask", json=body, timeout=3, trust_env=False)
    assert desk.model.requests[-1].hung_up.wait(10)
