import secrets

import httpx
import pytest
from gradio_client import Client
from playwright.sync_api import expect

from tests.support.app import App


def test_two_visitors_reach_nothing_of_each_others(visit, public_app):
    ann, bob = visit(public_app), visit(public_app)
    turn = ann.ask("4821*1").get_attribute("data-turn")
    ann.correct("time")
    ann.upload("#attach", "diary.txt", "The spare key is under the walrus statue.")
    expect(ann.page.locator("#attached")).to_contain_text("Added")

    expect(bob.ask("4821*1").locator("header")).to_contain_text("calculator")
    documents = bob.open("documents")
    expect(documents.locator("#library")).to_contain_text("shared")
    expect(documents).not_to_contain_text("diary.txt")
    expect(bob.open("insights").locator("#corrections")).to_contain_text("None yet")

    conversation, token = ann.stored("conversation"), {"x_switchboard_token": bob.stored("token")}
    hers = {"turn": turn, "correction": turn, "conversation": conversation, "tool": "llm", "call": 0, "shown": "x"}
    hers |= {"approved": [True], "result": 0, "source": 0}
    refusing = {"chat_correct": [conversation], "chat_confirm": [conversation], "chat_cited_pages": []}
    refusing |= {"history_reopen": ["c"], "history_export": [], "history_remove": ["c"], "insights_find": ["c"]}
    refusing |= {"insights_undo": [], "routes_label": [], "documents_remove": ["diary.txt"]}
    answering = {"history_show": ["c"], "insights_show": [], "insights_export_lines": [], "routes_least_sure": []}
    answering |= {"documents_search": ["walrus statue"], "conversationview_older": [conversation, turn]}
    for name, inputs in (refusing | answering).items():
        reply = public_app.event(name, *inputs, data=hers, **token)
        assert reply.is_success == (name in answering), name
        assert name in refusing or not any(part in reply.text for part in (turn, conversation, "spare key")), name
    assert "shared" in public_app.event("documents_remove", "sample-handbook.md", **token).text

    bob.open("chat")
    bob.page.evaluate("id => localStorage['switchboard-conversation'] = id", conversation)
    bob.page.reload()
    expect(bob.panel).to_contain_text("The decision appears here")
    expect(bob.page.locator("#attached .sending")).to_have_count(0)

    ann.page.reload()
    expect(ann.turns).to_have_count(2)
    expect(ann.open("documents")).to_contain_text("diary.txt")


def test_every_event_checks_who_is_asking(app):
    events = httpx.get(f"{app.url}/config", trust_env=False).json()["dependencies"]
    private = [event for event in events if event["backend_fn"] and event["api_visibility"] == "private"]
    assert len(private) > 40
    for event in private:
        reply = app.event(event["api_name"], *[None] * len(event["inputs"]), x_forwarded_for="192.0.2.1")
        assert "does not know who is asking" in reply.text, event["api_name"]


def test_a_visitor_past_the_limit_is_told_so_and_keeps_the_message(visit, public_app):
    person = visit(public_app)
    person.ask("1+1")
    token = person.stored("token")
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
    assert app.event("history_show", "c").is_success
    assert "does not know who is asking" in app.event("history_show", "c", **{header: "127.0.0.1"}).text


def test_another_website_cannot_act_as_the_local_user(app):
    for path in ("/gradio_api/run/history_show", "/gradio_api/run/ask", "/gradio_api/mcp/"):
        assert app.post(path, origin="http://example.invalid").status_code == 403
        assert app.post(path, origin="null").status_code == 403
        assert app.post(path, host=f"example.invalid:{app.port}", x_forwarded_for="192.0.2.1").status_code == 403


def test_an_upload_is_its_senders_alone_and_never_lies_in_gradios_folder(visit, public_app):
    def upload(**headers):
        files = {"files": ("note.txt", b"text")}
        return httpx.post(f"{public_app.url}/gradio_api/upload", files=files, headers=headers, trust_env=False)

    assert upload().status_code == 401
    [path] = upload(**{"x-switchboard-token": "a" * 20}).json()
    assert httpx.get(f"{public_app.url}/gradio_api/file={path}", trust_env=False).status_code == 404
    sent = {"path": path, "orig_name": "note.txt", "size": 4, "meta": {"_type": "gradio.FileData"}}
    assert "did not arrive" in public_app.event("insights_evaluate", sent, x_switchboard_token="b" * 20).text

    people = visit(public_app), visit(public_app)
    for person in people:
        person.upload("#attach", "same.txt", "The same words.")
    for person in people:
        expect(person.page.locator("#attached")).to_contain_text("Added")
    assert not [path for path in (public_app.folder / "gradio").rglob("*") if path.is_file()]


def test_a_space_works_inside_another_sites_frame_with_the_token_that_the_browser_has(visit, public_app):
    person = visit(public_app)
    host = public_app.url.replace("127.0.0.1", "localhost") + "/robots.txt"
    person.page.goto(host)
    person.page.evaluate(
        "url => document.body.innerHTML = `<iframe src='${url}' width=1300 height=800></iframe>`", public_app.url
    )
    frame = person.page.frame_locator("iframe")
    frame.locator(".no-decision").wait_for()
    frame.locator("#message textarea").fill("17*23")
    frame.locator("#message textarea").press("Enter")
    expect(frame.locator("#chat")).to_contain_text("391")

    public_app.ask("19*21", "before", x_switchboard_token="0123456789abcdef" * 2)
    kept = {"switchboard-token": "0123456789abcdef" * 2, "switchboard-conversation": "before"}
    storage = [{"origin": public_app.url, "localStorage": [{"name": n, "value": v} for n, v in kept.items()]}]
    expect(visit(public_app, storage_state={"origins": storage}).chat).to_contain_text("399")


@pytest.mark.heavy
def test_a_login_is_asked_for_and_a_socks_proxy_does_not_stop_the_start(visit, tmp_path, nowhere):
    proxies = dict.fromkeys(("ALL_PROXY", "all_proxy"), nowhere.replace("http", "socks"))
    with App(tmp_path, SWITCHBOARD_LOGINS="ann:pass:word, bob:other", HF_HUB_OFFLINE="1", **proxies) as app:
        for path in ("/gradio_api/upload", "/gradio_api/run/ask", "/gradio_api/mcp/"):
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
        ann.page.evaluate("switchboard.pinned(localStorage['switchboard-conversation'], 'diary.txt')")
        ann.press("Log out")
        for page in (ann.page, other_tab):
            expect(page.get_by_label("username")).to_be_visible()
        kept = ann.page.evaluate("JSON.stringify([sessionStorage, localStorage])")
        assert "private draft" not in kept and "diary.txt" not in kept
        ann.page.get_by_label("username").fill("bob")
        ann.page.get_by_label("password").fill("other")
        ann.page.get_by_role("button", name="Login").click()
        expect(ann.ask("6*7")).to_contain_text("42")
        expect(ann.page.locator("#pin input")).to_have_value("All documents")
        app.kill()
