import json
import stat

from playwright.sync_api import expect

from tests.support.model_server import Error, ModelServer
from tests.support.shop import HOURS, PARAPHRASE, REPAIRS

NAME, REPLY = "<b>hours</b>", "Every day, <i>9</i> to *6*."


def save(person):
    person.page.locator("#route-change").get_by_role("button", name="Save").click()
    expect(person.page.locator("#route-change")).to_be_hidden()


def test_a_route_is_made_from_a_message_outlasts_a_restart_and_travels_in_its_file(visit, app, public_app):
    person = visit(app)
    editor, moves = person.page.locator("#route-editor"), person.page.locator("#route-moves")
    person.ask(HOURS["examples"][0])
    person.panel.get_by_role("button", name="a new route").click()
    editor.get_by_label("Name", exact=True).fill("time")
    editor.locator("[name=reply]").fill(REPLY)
    editor.get_by_role("button", name="Review").click()
    expect(editor.get_by_role("alert")).to_contain_text("at least 3 different examples, and has 1")
    person.upload("#import-examples", "hours.csv", "\n".join(["Example", *HOURS["examples"][1:]]))
    expect(editor.locator("[name=examples]")).to_have_value("\n".join(HOURS["examples"]))
    editor.get_by_role("button", name="Review").click()
    expect(editor.get_by_role("alert")).to_contain_text("“time” is taken")
    editor.get_by_label("Name", exact=True).fill(NAME)
    editor.get_by_role("button", name="Review").click()
    expect(moves.locator("li", has_text=HOURS["examples"][0])).to_contain_text(NAME)
    save(person)
    expect(person.ask(PARAPHRASE)).to_contain_text(REPLY)
    expect(person.panel.locator("h2")).to_contain_text(NAME)

    app.kill()
    app.start()
    person.page.reload()
    tab = person.open("routes")
    expect(tab.locator(".route-list")).to_contain_text("of 6 examples")
    expect(tab.locator(".placed")).to_contain_text(PARAPHRASE)
    tab.locator("circle", has_text=HOURS["examples"][2]).dispatch_event("click")
    expect(tab.locator(".caption")).to_have_text(f"{NAME}: {HOURS['examples'][2]}")
    exported = person.download(tab.get_by_role("button", name="Export"))
    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator(".route-list")).to_contain_text("No routes yet")

    guest, stranger = visit(public_app), visit(public_app)
    guest.open("routes")
    guest.upload("#import-routes", "routes.json", exported)
    save(guest)
    guest.open("chat")
    expect(guest.ask(PARAPHRASE)).to_contain_text(REPLY)
    expect(stranger.ask(PARAPHRASE)).not_to_contain_text(REPLY)


def test_an_unsure_message_is_labelled_with_one_key(visit, public_app):
    person, message = visit(public_app), "could someone look at my gears"
    person.ask(message)
    tab = person.open("routes")
    person.upload("#import-routes", "routes.json", json.dumps({"routes": [REPAIRS]}))
    save(person)
    offered = tab.locator(".unsure li", has_text=message)
    person.page.keyboard.press(offered.locator("[data-tool=repairs] kbd").inner_text())
    expect(tab.locator(".route-list")).to_contain_text(f"of {len(REPAIRS['examples']) + 1} examples")
    expect(offered).to_have_count(0)


def test_the_local_user_connects_a_model_and_its_key_is_never_shown(visit, app, public_app):
    person, key = visit(app), "sk-a-key-that-must-stay-unseen"
    form = person.page.locator("#connect")
    with ModelServer(Error(401, f"Wrong key {key}"), "OK", "Because of scattering.") as server:
        person.page.locator("#status summary").click()
        person.page.get_by_role("button", name="Connect a model").click()
        for label, text in {"Address": server.url, "Model": "scripted", "Key": key}.items():
            form.get_by_label(label, exact=True).fill(text)
        assert server.requests == []
        form.get_by_role("button", name="Test").click()
        expect(form.get_by_role("alert")).to_contain_text("the key")
        assert key not in form.inner_text()
        form.get_by_role("button", name="Connect").click()
        expect(person.page.locator("#status summary")).to_contain_text("scripted")
        expect(person.ask("Why is the sky blue?")).to_contain_text("Because of scattering.")
        assert key not in person.page.content() + app.log.read_text() + form.get_by_label("Key").input_value()
        assert stat.S_IMODE((app.data / "model.json").stat().st_mode) == 0o600

        asked = len(server.requests)
        for each, headers in ((public_app, {}), (app, {"x_forwarded_for": "127.0.0.1"})):
            refused = each.post("/page/model/connect", {"address": server.url}, x_switchboard_token="t" * 20, **headers)
            assert (refused.status_code, len(server.requests)) == (403, asked)
    person.page.locator("#status summary").click()
    person.page.get_by_role("button", name="Disconnect").click()
    expect(person.page.locator("#status summary")).not_to_contain_text("scripted")
    assert not (app.data / "model.json").exists()
