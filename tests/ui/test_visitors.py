import secrets

import httpx
import pytest
from gradio_client import Client
from playwright.sync_api import expect

from tests.support.app import App


def stored(person, key):
    return person.page.evaluate(f"localStorage['switchboard-{key}']")


def test_two_visitors_reach_nothing_of_each_others(visit, public_app):
    ann, bob = visit(public_app), visit(public_app)
    turn = ann.ask("4821*1").get_attribute("data-turn")
    ann.correct("time")
    ann.upload("#attach", "diary.txt", "The spare key is under the walrus statue.")
    expect(ann.page.locator("#attached")).to_contain_text("Added")

    expect(bob.ask("4821*1").locator("header")).to_contain_text("calculator")
    documents = bob.open("documents")
    expect(documents.get_by_role("table")).to_contain_text("shared")
    expect(documents).not_to_contain_text("diary.txt")
    expect(bob.open("insights").locator("#corrections")).to_contain_text("None yet")

    conversation = stored(ann, "conversation")
    hers = {"ticket": "t", "turn": turn, "correction": turn, "conversation": conversation, "document": "diary.txt"}
    hers |= {"tool": "llm", "call": 0, "approved": [True], "shown": "x", "query": "walrus statue", "kind": "jsonl"}
    refusing = "decision correct confirm watch conversations/open conversations/find conversations/export"
    refusing += " conversations/delete insights/undo documents/remove"
    answering = "conversations/list conversations/resume insights/show insights/export documents/search"
    for routes, status in ((refusing, 400), (answering, 200)):
        for route in routes.split():
            reply = public_app.post(f"/page/{route}", hers, x_switchboard_token=stored(bob, "token"))
            assert reply.status_code == status, route
            assert status == 400 or not any(part in reply.text for part in (turn, conversation, "spare key")), route
            assert public_app.post(f"/page/{route}", hers).status_code == 401, route
    shared = {"document": "sample-handbook.md"}
    assert "shared" in public_app.post("/page/documents/remove", shared, x_switchboard_token=stored(bob, "token")).text

    ann.page.reload()
    expect(ann.turns).to_have_count(2)
    expect(ann.open("documents")).to_contain_text("diary.txt")


def test_a_visitor_past_the_limit_is_told_so_and_keeps_the_message(visit, public_app):
    person = visit(public_app)
    person.ask("1+1")
    token = stored(person, "token")
    while not person.notice.is_visible():  # Twice, if a new minute begins midway.
        while public_app.post("/gradio_api/run/route", {"data": ["1+1"]}, x_switchboard_token=token).is_success:
            pass
        answered = person.chat.locator("[aria-busy=false]").nth(person.turns.count())
        person.type("2+2")
        expect(answered.or_(person.notice.filter(visible=True))).to_be_visible()
    expect(person.notice).to_contain_text("too many requests")
    expect(person.box).to_have_value("2+2")
    assert public_app.post(
        "/gradio_api/run/route", {"data": ["1+1"]}, x_switchboard_token=secrets.token_hex()
    ).is_success


@pytest.mark.parametrize("header", ["x_forwarded_for", "x_forwarded_proto", "forwarded", "x_real_ip"])
def test_a_forwarded_request_is_a_visitors(app, header):
    assert app.post("/page/conversations/list").status_code == 200
    assert app.post("/page/conversations/list", **{header: "127.0.0.1"}).status_code == 401


def test_another_website_cannot_act_as_the_local_user(app):
    for path in ("/page/conversations/list", "/gradio_api/run/ask", "/gradio_api/mcp/"):
        assert app.post(path, origin="http://example.invalid").status_code == 403
        assert app.post(path, origin="null").status_code == 403
        assert app.post(path, host=f"example.invalid:{app.port}", x_forwarded_for="192.0.2.1").status_code == 403


def test_nobody_can_leave_a_file_on_the_server(public_app):
    files = {"files": ("note.txt", b"text")}
    assert httpx.post(f"{public_app.url}/gradio_api/upload", files=files, trust_env=False).status_code == 404


def test_a_login_is_asked_for_and_a_socks_proxy_does_not_stop_the_start(visit, tmp_path, nowhere):
    proxies = dict.fromkeys(("ALL_PROXY", "all_proxy"), nowhere.replace("http", "socks"))
    with App(tmp_path, SWITCHBOARD_LOGINS="ann:pass:word, bob:other", HF_HUB_OFFLINE="1", **proxies) as app:
        for path in ("/page/shell", "/gradio_api/run/ask", "/gradio_api/mcp/"):
            assert app.post(path, {"data": ["1+1"]}, x_switchboard_token=secrets.token_hex()).status_code == 401
        ann = visit(app)
        ann.page.get_by_label("username").fill("ann")
        ann.page.get_by_label("password").fill("pass:word")
        ann.page.get_by_role("button", name="Login").click()
        turn = ann.ask("17*23").get_attribute("data-turn")
        bob = Client(app.url, auth=("bob", "other"), verbose=False, analytics_enabled=False)
        with pytest.raises(Exception, match="You have no turn"):
            bob.predict(turn, api_name="/confirm")
        bob.close()

        other_tab = ann.context.new_page()
        other_tab.goto(app.url)
        expect(other_tab.locator("#chat")).to_contain_text("391")
        ann.box.fill("a private draft")
        ann.page.locator("[data-do=signOut]").click()
        for page in (ann.page, other_tab):
            expect(page.get_by_label("username")).to_be_visible()
        assert "private draft" not in ann.page.evaluate("JSON.stringify(sessionStorage)")
        app.kill()
