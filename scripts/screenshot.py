"""Makes the README's pictures from the real app: python -m scripts.screenshot

With --gallery FOLDER it saves every tab in light, dark, Chinese and at a phone's width there instead, for review.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.app import ROOT, App
from tests.support.shop import DELIVERY, HOURS, PARAPHRASE, REPAIRS
from tests.ui.browser import Person, chromium

MESSAGES = {
    "en": ["What's 15% of 240?", "距离春节还有多少天？", "How many days of annual leave do I get?"],
    "zh": ["240的15%是多少？", "东京现在几点？", "出差住宿标准是每晚多少？"],
}
LABELLED = "text,tool\n17*23,calculator\n现在几点,time\nTell me a joke,llm\nWho invented the clock?,time\n"
FORMS = {
    "light": {},
    "dark": {"color_scheme": "dark"},
    "chinese": {"locale": "zh-CN"},
    "phone": {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True},
    "phone-dark-chinese": {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark", "locale": "zh-CN"},
}


def converse(person: Person, language: str) -> None:
    for message in MESSAGES[language]:
        person.ask(message)


def picture(person: Person) -> None:
    person.wait_until_loaded()
    converse(person, "en")
    person.turns.last.locator(".source summary").first.click()
    person.box.fill("and what time is it in Tokyo?")
    person.page.locator("#hint .chip").wait_for()
    person.page.screenshot(path=ROOT / "assets" / "switchboard.png", animations="disabled")
    teach(person)
    person.page.screenshot(path=ROOT / "assets" / "routes.png", animations="disabled")


def teach(person: Person) -> None:
    """Leaves the Routes tab open, with a shop's routes."""
    person.open("routes")
    person.upload("#import-routes", "routes.json", json.dumps({"routes": [HOURS, REPAIRS, DELIVERY]}))
    person.page.locator("#route-change .strong").click()
    person.page.locator("#route-change dialog").wait_for(state="hidden")
    person.open("chat")
    person.ask(PARAPHRASE)
    person.open("routes").locator(".placed", has_text=PARAPHRASE).wait_for()


def gallery(person: Person, folder: Path, form: str) -> None:
    def save(name: str) -> None:
        person.page.wait_for_timeout(500)  # Gradio's tables lay themselves out late.
        person.page.screenshot(path=folder / f"{form}-{name}.png", animations="disabled")

    person.wait_until_loaded()
    save("welcome")
    converse(person, "zh" if "chinese" in form else "en")
    save("chat")
    person.panel.locator(".record").scroll_into_view_if_needed()
    save("panel")
    person.correct("llm")
    documents = person.open("documents")
    documents.get_by_role("textbox").last.fill("annual leave")
    documents.get_by_role("textbox").last.press("Enter")
    documents.locator(".found").wait_for()
    save("documents")
    insights = person.open("insights")
    insights.locator("#by-tool").wait_for()
    save("insights")
    person.upload("#evaluate", "labelled.csv", LABELLED)
    insights.locator("#misses").scroll_into_view_if_needed()
    save("evaluation")
    insights.locator("[data-event=undo]").click()
    insights.locator("#corrections .nothing").wait_for()
    teach(person)
    save("routes")
    person.page.locator(".unsure").scroll_into_view_if_needed()
    save("map")
    person.page.locator("[data-event=edit_route]").first.click()
    person.upload("#import-examples", "questions.csv", "id,Customer message\n1,open on Monday?\n2,周日开门吗\n")
    person.page.locator("#sheet").wait_for()
    save("editor")
    person.page.locator("#route-editor .buttons .quiet").click()
    person.page.locator(".route-list [data-event=remove]").first.click()
    person.page.locator("#route-change dialog").wait_for()
    save("preview")
    person.page.locator("#route-change .strong").click()
    person.open("chat").locator("#toolbar button").first.click()
    person.page.locator("#history dialog").wait_for()
    save("history")
    person.page.keyboard.press("Escape")
    person.page.locator("#status .pill").click()
    save("status")
    person.page.locator("#status [data-event=connect]").click()
    person.page.locator("#connect dialog").wait_for()
    save("connect")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gallery", type=Path, metavar="FOLDER")
    folder = parser.parse_args().gallery
    # The picture shows the app as it first starts, with the embedded model. The gallery needs none.
    model = "none" if folder else ""
    with TemporaryDirectory() as data, App(data, SWITCHBOARD_MODEL=model) as app, chromium() as browser:
        if folder:
            for form, options in FORMS.items():
                gallery(Person(browser, app.url, **options), folder, form)
        else:
            picture(Person(browser, app.url, viewport={"width": 1280, "height": 860}, device_scale_factor=2))
