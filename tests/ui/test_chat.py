import json
import re

import vobject
from playwright.sync_api import expect

LEAVE = "How many days of annual leave do I get?"
MARKUP = '<img src="http://example.invalid/a.png"> <b>b</b> *c* _d_ ~~e~~ ![f](http://example.invalid/f.png) $5 or $6'
MARKUP += " ${6*7} {{value}}"


def lit(person):
    nodes = person.panel.locator(".graph").first.locator("g.lit").all()
    return [node.get_attribute("data-node") for node in nodes][1:-1]


def test_each_core_tool_answers_and_the_panel_shows_its_decision(person):
    for message, tool, stage, answer in [
        ("17*23", "calculator", "rule", "391"),
        ("What time is it in Tokyo?", "time", "rule", "Tokyo"),
        (LEAVE, "rag", "classifier", "27 days"),
        ("Why is the sky blue?", "llm", "classifier", "Connect a model"),
    ]:
        expect(person.ask(message)).to_contain_text(answer)
        expect(person.panel.locator(".verdict .tool")).to_have_text(tool)
        expect(person.panel.locator(".verdict dd")).to_have_text([stage, re.compile(r"\d+%"), re.compile(r"\d m?s")])
        expect(person.panel.locator(".wrote")).to_have_text(message)
        expect(person.panel.locator(".scores li").first).to_contain_text(tool)
        assert sorted(lit(person)) == sorted(["route", "guard", tool, "compose"])
    expect(person.panel.locator(".inputs .tag")).to_have_text("unchanged")
    expect(person.panel.locator(".cascade li").first).to_contain_text(re.compile("rule.*passed.*No tool's", re.S))

    person.turns.first.locator(".written").first.click()
    expect(person.panel.locator(".verdict .tool")).to_have_text("calculator")
    person.panel.get_by_text("Raw record").click()
    assert json.loads(person.panel.locator(".record pre").inner_text())["results"][0]["value"] == "391"

    person.ask("What is 17*23?")
    expect(person.panel.locator(".inputs .tag")).to_have_text("extracted")
    person.ask("What is 17*23? And what time is it in Tokyo?")
    assert {"calculator", "time"} <= set(lit(person))


def test_the_hint_shows_where_a_message_would_go_and_the_picker_forces_one_message(person):
    person.box.fill("17*23")
    expect(person.page.locator("#hint")).to_contain_text("calculator")
    expect(person.turns).to_have_count(0)
    person.pick("#pick", "🕒 time")
    expect(person.ask("17*23").locator("header")).to_contain_text(re.compile("time.*user", re.S))
    expect(person.ask("17*23").locator("header")).to_contain_text(re.compile("calculator.*rule", re.S))


def test_a_workflow_shows_its_steps_and_gives_a_calendar_file(person):
    turn = person.answer_to(person.page.get_by_role("button", name="weather_then_meeting").click)
    expect(person.panel.locator(".steps li b")).to_contain_text(["weather", "meeting"])
    calendar = vobject.readOne(person.download(turn.get_by_role("button", name="Download")))
    assert calendar.vevent.dtstart.value.hour == 15


def test_what_cannot_be_sent_stays_in_the_box(person):
    person.type("  \n ")
    person.type("x" * 20_001)
    expect(person.notice).to_contain_text("20,001 characters, and the limit is 20,000")
    expect(person.box).to_have_value("x" * 20_001)

    person.context.set_offline(True)
    person.type("17*23")
    expect(person.page.locator("#status").get_by_text("cannot be reached")).to_be_visible()
    expect(person.box).to_have_value("17*23")
    expect(person.turns).to_have_count(0)
    with person.page.expect_navigation():  # Gradio reloads the page once the server is back.
        person.context.set_offline(False)
    expect(person.box).to_have_value("17*23")


def test_a_chinese_phone_gets_chinese_words_and_enter_does_not_send_during_input(visit, app):
    person = visit(app, locale="zh-CN", timezone_id="Asia/Shanghai", viewport={"width": 375, "height": 700})
    person.arrive().box.focus()
    person.context.new_cdp_session(person.page).send(
        "Input.imeSetComposition", {"text": "xianzai", "selectionStart": 7, "selectionEnd": 7}
    )
    person.page.keyboard.press("Enter")
    expect(person.turns).to_have_count(0)
    expect(person.ask("现在几点？")).to_contain_text("UTC+8")
    expect(person.panel).to_contain_text(re.compile("解析器.*原样", re.S))
    expect(person.page.get_by_role("tab")).to_have_text(["对话", "文档", "路由", "洞察"])
    for tab in ("chat", "documents", "routes", "insights"):
        assert person.open(tab).evaluate("view => view.scrollWidth <= innerWidth")


def test_the_keyboard_alone_reaches_a_decision_and_the_other_tabs_and_the_api(person):
    person.ask("17*23")
    link = person.page.locator(".verdict-link")
    for _ in range(3):  # Past the button that attaches a file.
        if not link.evaluate("link => link == document.activeElement"):
            person.page.keyboard.press("Shift+Tab")
    expect(link).to_be_focused()
    person.page.keyboard.press("Enter")
    expect(person.panel).to_be_focused()
    person.page.get_by_role("tab", name="Documents").press("Enter")
    expect(person.page.locator("#add")).to_be_visible()
    person.page.get_by_role("button", name="Use from a program").press("Enter")
    expect(person.page.get_by_text("3 MCP Tools")).to_be_visible()


def test_markup_in_a_message_a_file_or_a_reply_stays_text(visit, public_app, desk):
    person = visit(public_app)
    desk.model.then(MARKUP.replace("*c* _d_ ~~e~~", "**bold** [link](javascript:alert(1))"))
    person.pick("#pick", "llm")
    turn = person.ask(MARKUP)
    expect(person.asked).to_have_text(MARKUP)
    expect(person.panel.locator(".received")).to_have_text(MARKUP)
    expect(turn).to_contain_text(re.compile(r"<img src=.*<b>b</b> bold \[link\].*\$5 or \$6"))

    documents = person.open("documents")
    person.upload("#add", "<img src=x>.txt", f"The zebra crossing sign reads {MARKUP}")
    expect(documents.locator("#library")).to_contain_text("<img src=x>.txt")
    documents.get_by_label("Search").fill("zebra crossing")
    person.press("Search")
    expect(documents.locator(".found li").first).to_contain_text(MARKUP)
    expect(person.open("insights")).to_contain_text("By tool")
    expect(person.page.locator("[role=tabpanel] img, [href^=javascript]")).to_have_count(0)


def test_a_screen_reader_hears_an_answers_text_and_not_its_markup(person):
    person.ask("17*23")
    heard = person.chat.aria_snapshot()
    assert "391" in heard
    assert "<" not in heard


def test_older_turns_wait_behind_a_button(person, app):
    conversation = person.arrive().stored("conversation")
    for number in range(25):
        app.ask(f"{number}*1", conversation)
    person.page.reload()
    expect(person.asked).to_have_text([f"{number}*1" for number in range(15, 25)])
    person.press("Earlier turns")
    expect(person.turns).to_have_count(25)
    person.turns.first.click()
    expect(person.panel.locator(".wrote")).to_have_text("0*1")
    expect(person.turns.first).to_have_attribute("aria-current", "true")
    expect(person.ask("6*7")).to_be_in_viewport()
    expect(person.turns).to_have_count(10)
