import json
import stat
import threading

from playwright.sync_api import expect

from tests.support.model_server import Error, ModelServer, Says
from tests.support.shop import DELIVERY, HOURS, PARAPHRASE, REPAIRS

NAME, REPLY = "<b>hours</b>", "Every day, <i>9</i> to *6*."


def save(person):
    person.press("Save")
    expect(person.page.locator("#route-change dialog")).to_be_hidden()


def imported(person, *routes):
    person.upload("#import-routes", "routes.json", json.dumps({"routes": routes}))
    save(person)
    expect(person.page.locator(".route-list")).to_contain_text(routes[-1]["name"])


def test_a_route_is_made_from_a_message_and_travels_in_its_file(visit, public_app):
    person = visit(public_app)
    editor, moves = person.page.locator("#route-editor"), person.page.locator("#route-moves")
    name, examples = editor.get_by_label("Name", exact=True), editor.get_by_label("Examples, one to a line")
    person.ask(HOURS["examples"][0])
    person.press("a new route")
    name.fill("time")
    editor.locator("#reply textarea").fill(REPLY)
    person.page.keyboard.press("Escape")
    person.press("Review")
    expect(editor.get_by_role("alert")).to_contain_text("at least 3 different examples, and has 1")
    rows = [f"A note that is longer than any of the examples beside it,{text}" for text in HOURS["examples"][1:]]
    person.upload("#import-examples", "hours.csv", "\n".join(rows))
    expect(editor.locator("#sheet")).to_contain_text(HOURS["examples"][1])
    person.pick("#sheet .fields", "Column 2")
    person.press("Add examples")
    expect(examples).to_have_value("\n".join(HOURS["examples"]))
    person.press("Review")
    expect(editor.get_by_role("alert")).to_contain_text("“time” is taken")
    name.fill(NAME)
    person.press("Review")
    expect(moves).to_contain_text(NAME)
    expect(moves).to_contain_text(HOURS["examples"][0])
    save(person)
    expect(person.ask(PARAPHRASE)).to_contain_text(REPLY)
    expect(person.panel.locator("h2")).to_contain_text(NAME)

    tab = person.open("routes")
    expect(tab.locator(".route-list")).to_contain_text("of 6 examples")
    expect(tab.locator(".placed")).to_contain_text(PARAPHRASE)
    tab.locator("circle", has_text=HOURS["examples"][2]).dispatch_event("click")
    expect(tab.locator(".caption")).to_have_text(f"{NAME}: {HOURS['examples'][2]}")
    exported = person.download(tab.get_by_role("button", name="Export"))

    guest = visit(public_app)
    expect(guest.ask(PARAPHRASE)).not_to_contain_text(REPLY)
    guest.open("routes")
    guest.upload("#import-routes", "routes.json", exported)
    save(guest)
    expect(guest.page.locator("#new-route")).to_be_focused()
    guest.open("chat")
    expect(guest.ask(PARAPHRASE)).to_contain_text(REPLY)


def test_a_double_click_undoes_one_change_which_can_be_redone(visit, public_app):
    person = visit(public_app)
    names = person.open("routes").locator(".route-list h3")
    for route in (HOURS, DELIVERY):
        imported(person, route)
    person.page.locator("#undo").dblclick(delay=100)
    person.press("Redo")
    expect(names).to_contain_text([HOURS["name"], DELIVERY["name"]])
    expect(person.page.get_by_role("button", name="Redo")).to_be_hidden()


def test_a_routes_documents_are_picked_from_a_list_and_an_import_names_the_missing(visit, public_app):
    person = visit(public_app)
    tab, route = person.open("routes"), {"name": "cover", "examples": HOURS["examples"], "documents": ["gone.pdf"]}
    person.upload("#import-routes", "routes.json", json.dumps({"routes": [route]}))
    expect(person.page.locator("#route-change")).to_contain_text("documents that you do not have: gone.pdf")
    save(person)
    person.press("Edit")
    person.page.locator("#documents .token-remove").first.click()
    person.pick("#documents", "sample-handbook.md")
    person.page.locator("#route-editor h2").click()
    person.press("Review")
    save(person)
    expect(tab.locator(".answer-with")).to_have_text("Documents sample-handbook.md")


def test_a_message_is_labelled_with_one_key_and_undo_takes_back_the_label(visit, public_app):
    person, message = visit(public_app), "could someone look at my gears"
    person.ask(message)
    tab = person.open("routes")
    imported(person, REPAIRS)
    offered = tab.locator(".unsure li", has_text=message)
    expect(offered.locator("[data-tool=repairs] kbd")).to_be_visible()
    offered.get_by_text("Another…").press("ArrowDown")
    offered.get_by_text("Another…").press("Enter")
    offered.locator("details button").first.click()
    expect(offered).to_have_count(0)
    expect(tab.locator("#route-unsure")).to_be_focused()
    person.press("Undo")
    person.page.keyboard.press(offered.locator("[data-tool=repairs] kbd").inner_text())
    expect(tab.locator(".route-list")).to_contain_text(f"of {len(REPAIRS['examples']) + 1} examples")
    expect(offered).to_have_count(0)


def test_the_local_user_connects_a_model_and_its_key_is_never_shown(visit, app, public_app):
    person, key = visit(app), "sk-a-key-that-must-stay-unseen"
    form, pill = person.page.locator("#connect dialog"), person.page.locator("#status .pill")
    wrong_key, slow = Error(401, f"Wrong key {key}"), Says("O K", hold=threading.Event())

    def open_form():
        pill.click()
        person.press("Connect a model", person.page.locator("#statuses"))
        expect(form.get_by_label("Key")).to_have_value("")
        form.get_by_label("Key").fill(key)

    with ModelServer(wrong_key, slow, "OK") as server:
        open_form()
        for label, text in {"Address": server.url, "Model": "scripted"}.items():
            form.get_by_label(label, exact=True).fill(text)
        form.get_by_label("Model", exact=True).press("Enter")
        assert server.requests == []
        person.press("Test")
        expect(form.get_by_role("alert")).to_contain_text("Check the key")
        assert key not in form.inner_text()

        person.press("Connect")
        while len(server.requests) < 2:
            person.page.wait_for_timeout(50)
        person.press("Cancel", form)
        while not server.requests[1].hung_up.is_set():
            person.page.wait_for_timeout(50)
        assert not (app.data / "model.json").exists()

        open_form()
        expect(form.get_by_label("Model", exact=True)).to_have_value("scripted")
        person.press("Connect")
        expect(pill).to_contain_text("scripted")
        expect(person.box).to_be_focused()
        for reply, said in (("Because of scattering.", "scattering"), (wrong_key, "Check the key")):
            server.default = reply
            person.pick("#pick", "llm")
            expect(person.ask("Why is the sky blue?")).to_contain_text(said)
        assert key not in person.page.content() + app.log.read_text() + form.get_by_label("Key").input_value()
        assert stat.S_IMODE((app.data / "model.json").stat().st_mode) == 0o600

        asked = len(server.requests)
        for each, headers in ((public_app, {}), (app, {"x_forwarded_for": "127.0.0.1"})):
            for event in ("header_connect", "header_test", "header_list_models"):
                refused = each.event(event, server.url, "", "", x_switchboard_token="t" * 20, **headers)
                assert "Only the person at this machine" in refused.text
        assert len(server.requests) == asked
    pill.click()
    person.press("Disconnect")
    expect(pill).not_to_contain_text("scripted")
    assert not (app.data / "model.json").exists()
