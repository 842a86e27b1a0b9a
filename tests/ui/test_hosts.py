"""The page in other people's programs. Each test needs a process of its own, and waits for no model."""

import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect

from agent.ui import RoutingPanel
from tests.support.app import ROOT, App
from tests.support.servers import free_port

pytestmark = pytest.mark.heavy


def test_the_page_and_the_endpoints_work_inside_another_app(visit, tmp_path):
    app = App(tmp_path, script=ROOT / "examples" / "mounted_in_fastapi.py", PYTHONPATH=str(ROOT))
    app.environment["PORT"], host = str(app.port), app.url
    app.url += "/assistant/"
    with app:
        person = visit(app)
        expect(person.ask("what is 17*23?")).to_contain_text("391")
        assert "42" in person.context.request.get(f"{host}/answer?message=6*7").json()["answer"]
        app.url = app.url.rstrip("/")
        assert app.ask("2^8")["results"][0]["value"] == "256"
        app.kill()


def test_gradios_command_reloads_a_changed_app(visit, tmp_path):
    source, script = (ROOT / "app.py").read_text(encoding="utf-8"), tmp_path / "app.py"
    script.write_text(source, encoding="utf-8")
    with App(tmp_path, script=script, runner=[Path(sys.executable).with_name("gradio")], PYTHONPATH=str(ROOT)) as app:
        children = psutil.Process(app.process.pid).children()
        try:
            person = visit(app)
            person.ask("17*23")
            script.write_text(source.replace('t("insights")', '"Numbers"'), encoding="utf-8")
            expect(person.page.get_by_role("tab", name="Numbers")).to_be_visible()
            expect(person.turns).to_contain_text("391")
            expect(person.ask("6*7")).to_contain_text("42")
        finally:
            for child in children:
                child.kill()


def test_the_panel_stands_beside_a_plain_chat(visit):
    example = runpy.run_path(str(ROOT / "examples" / "panel_beside_a_chat.py"))
    with example["assistant"] as assistant, closing(example["demo"]) as demo:
        with ThreadPoolExecutor() as thread:  # The browser's driver holds this thread's event loop.
            thread.submit(demo.launch, prevent_thread_lock=True, quiet=True, server_port=free_port()).result()
        person = visit(SimpleNamespace(url=demo.local_url))
        person.page.get_by_role("textbox").fill("17*23")
        person.page.keyboard.press("Enter")
        expect(person.panel.locator(".verdict .tool")).to_have_text("calculator")
        expect(person.panel.locator(".verdict")).to_have_css("display", "flex")
        expect(person.panel.locator("g.lit[data-node=calculator]")).to_be_visible()
        turn, bare = assistant.ask("what is 2 < 3 * 4?", tool="calculator"), RoutingPanel()
        assert bare.preprocess(bare.postprocess(turn)) == turn
