import csv
import io
import json

import pytest
from playwright.sync_api import expect

from agent.labelled import read_labelled
from tests.support.shop import HOURS


def test_conversations_are_reopened_exported_and_deleted(visit, app):
    person, other_browser = visit(app), visit(app)
    person.ask("111*3")
    expect(other_browser.ask("5*5")).to_contain_text("25")
    person.page.reload()
    expect(person.turns).to_contain_text(["333"])
    expect(person.turns).to_have_count(1)
    expect(person.panel.locator(".wrote")).to_have_text("111*3")

    person.page.get_by_role("button", name="New chat").click()
    expect(person.turns).to_have_count(0)
    expect(person.panel).to_contain_text("The decision appears here")

    history, row = person.page.get_by_role("button", name="History"), person.page.locator("dialog li", has_text="111*3")
    history.click()
    row.get_by_text("111*3").click()
    expect(person.chat).to_contain_text("333")
    history.click()
    assert "333" in person.download(row.get_by_role("button", name="Export"))
    row.get_by_role("button", name="Delete").click()
    row.locator(".sure").click()
    expect(row).to_have_count(0)
    expect(person.turns).to_have_count(0)


def test_insights_plot_and_export_the_turns_and_run_an_eval_file(visit, app):
    person = visit(app, extra_http_headers={"X-Forwarded-For": "192.0.2.1"})  # A visitor starts with no turns.
    expect(person.open("insights")).to_contain_text("Nothing to plot yet")
    person.open("chat")
    for message in ("=1+1", "6*7", "7*7", "What time is it in Tokyo?"):
        person.ask(message)
    insights = person.open("insights")
    expect(insights.locator("#by-tool li", has_text="time")).to_contain_text("25%")
    table = person.download(insights.get_by_role("button", name="CSV"))
    assert [row["text"] for row in csv.DictReader(io.StringIO(table))][:2] == ["'=1+1", "6*7"]
    lines = person.download(insights.get_by_role("button", name="JSON Lines")).splitlines()
    assert [json.loads(line)["query"] for line in lines][:2] == ["=1+1", "6*7"]

    person.upload("#evaluate", "mine.csv", "text,tool\n1+1,abacus")
    expect(insights.locator("#report")).to_contain_text("mine.csv: line 2 names the tool 'abacus'")
    person.upload("#evaluate", "mine.csv", "text,tool\n1+1,calculator\n2+2,calculator\n3+3,time")
    expect(insights.locator("#report")).to_contain_text("66.7%")
    counts = insights.locator("#confusion [data-row][data-col]")
    expect(counts).to_contain_text(["calculator", "2", "0", "time", "1", "0"])
    expect(insights.locator("#misses")).to_contain_text("3+3")

    insights.locator("#least-sure").get_by_text("6*7").click()
    expect(person.panel.locator(".wrote")).to_have_text("6*7")
    expect(person.panel).to_be_visible()


@pytest.mark.heavy
def test_a_correction_and_a_route_outlive_a_restart_and_can_be_undone(person, app, tmp_path):
    person.open("routes")
    person.upload("#import-routes", "routes.json", json.dumps({"routes": [HOURS]}))
    person.press("Save")
    person.open("chat")
    person.ask("12*12")
    person.correct("time")
    expect(person.chat).to_contain_text("Answered again")
    expect(person.turns).to_have_count(2)

    app.kill()
    expect(person.page.locator("#status").get_by_text("cannot be reached")).to_be_visible()
    person.page.evaluate("window.isOld = true")
    app.start()
    person.page.wait_for_function("!window.isOld")  # Gradio reloads the page once the server is back.
    expect(person.turns).to_have_count(2)
    expect(person.panel.locator(".verdict .tool")).to_have_text("time")
    person.ask("12*12")
    expect(person.panel.locator(".verdict")).to_contain_text("correction")

    corrections = person.open("insights").locator("#corrections")
    exported = tmp_path / "corrections.jsonl"
    exported.write_text(person.download(corrections.get_by_role("button", name="Export")))
    assert [(row.text, row.tool) for row in read_labelled(exported, ["time"])] == [("12*12", "time")]
    corrections.get_by_role("button", name="Undo").click()
    expect(corrections).to_contain_text("None yet")
    person.open("chat")
    expect(person.ask("12*12")).to_contain_text("144")
    routes = person.open("routes")
    expect(routes.locator(".route-list")).to_contain_text(HOURS["name"])
    routes.locator("[data-event=remove]").click()
    person.press("Save")
    expect(routes).to_contain_text("No routes yet")
