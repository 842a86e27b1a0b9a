"""Offers, values that travel, proved figures, and the way to a model."""

import re

from playwright.sync_api import expect

from tests.support.model_server import ModelServer


def test_an_offer_is_a_button_that_sends_it_and_the_panel_shows_a_value_that_was_taken_up(visit, public_app):
    person = visit(public_app)
    person.upload("#attach", "catch.csv", "Boat,Catch\nTern,5\nSkua,10\nTern,35\n")
    offer = person.ask("total catch on calm days").locator(".offers button").first
    message = offer.inner_text()
    turn = person.answer_to(offer.click)
    expect(person.asked.last).to_have_text(message)
    expect(turn).to_contain_text("50")
    expect(person.ask("double that")).to_contain_text("100")
    expect(person.panel.locator(".taken")).to_contain_text(re.compile("50.*catch.csv", re.S))


def test_an_answer_that_needs_a_model_leads_to_one_whose_figures_are_proved(person):
    turn, form = person.ask("Why is the sky blue?"), person.page.locator("#connect dialog")
    expect(turn).not_to_contain_text("OPENAI")
    turn.get_by_role("button", name="Connect a model").click()
    form.get_by_label("LM Studio").check()
    expect(form.get_by_label("Address")).to_have_value("http://127.0.0.1:1234/v1")

    def cite(asked):
        sentence = re.search(r"\[(\d+\.\d+)\][^\n]*27 days", asked.message)
        return f"You get 27 days [{sentence[1]}]." if sentence else "OK"

    with ModelServer(default=cite) as server:
        form.get_by_label("Address").fill(server.url)
        form.get_by_role("button", name="List models").click()
        expect(form.get_by_label("Model", exact=True)).to_have_value("scripted")
        form.get_by_role("button", name="Connect").click()
        expect(form).to_be_hidden()
        while not server.trials:
            person.page.wait_for_timeout(50)
        person.upload("#attach", "leave.md", "# Leave\n\nStaff get 27 days of annual leave a year.")
        person.pick("#pick", "rag")
        turn = person.ask("How many days of annual leave do I get?")
        turn.get_by_role("button", name="27 days").click()
        expect(turn.locator(".proof")).to_be_visible()
        expect(turn.locator(".proof")).to_contain_text(re.compile("leave.md.*27 days", re.S))
        expect(person.panel.locator(".model-calls")).to_contain_text(re.compile("rag.*checked.*tokens", re.S))
    person.page.locator("#status .pill").click()
    person.page.get_by_role("button", name="Disconnect").click()
    expect(person.page.locator("#status .pill")).not_to_contain_text("scripted")
