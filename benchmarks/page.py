"""The page in Chromium: a turn beside a bare Gradio echo chat, a long conversation, and the Insights tab."""

import statistics
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from agent import Assistant
from agent.settings import Settings
from agent.ui.figures import figures_of
from agent.ui.view import View
from benchmarks.measure import medians, report
from knowledge.common.users import LOCAL
from tests.support.app import App
from tests.ui.browser import Person, chromium

RUNS = 15
LONG = 200
PAUSE_MS = 500
"""Either page's chain of events goes on after the answer is shown."""
FEW, MANY = 1_000, 10_000
ECHO = """
import gradio as gr
box = gr.Textbox(elem_id="message")
gr.ChatInterface(lambda message, _: f"echo {message}", textbox=box, analytics_enabled=False).launch()
"""
# Timed inside the browser, from the key to the first frame after each selector's last element holds its text.
TIMED = """(wanted) => {
  const holds = ([selector, text]) => [...document.querySelectorAll(selector)].at(-1)?.textContent.includes(text);
  window.taken = new Promise((resolve) => addEventListener("keydown", () => {
    const began = performance.now();
    const observer = new MutationObserver(() => {
      if (!Object.entries(wanted).every(holds)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  }, { once: true, capture: true }));
}"""


def on_screen(page: Page, message: str, wanted: dict[str, str]) -> float:
    box = page.locator("#message textarea, #message input:not([type=file])")
    box.fill(message)
    page.evaluate(TIMED, wanted)
    box.press("Enter")
    return float(page.evaluate("window.taken"))


def calculate(person: Person, number: int) -> float:
    message = f"{number}*3"
    taken = on_screen(person.page, message, {"#chat .result": str(number * 3), "#routing-panel .wrote": message})
    person.page.wait_for_timeout(PAUSE_MS)
    return taken


def echo(page: Page, number: int) -> float:
    taken = on_screen(page, f"{number}*3", {".message.bot": f"echo {number}*3"})
    page.wait_for_timeout(PAUSE_MS)
    return taken


def compare(name: str, ours: Callable[[int], float], baseline: Callable[[int], float], at_most: float) -> None:
    pairs = [(ours(number), baseline(number)) for number in range(100, 101 + RUNS)][1:]
    mine, base = (statistics.median(times) for times in zip(*pairs, strict=True))
    report(name, mine, base, "ms", at_most=at_most)


def turns(browser: Browser, folder: Path) -> None:
    (folder / "echo.py").write_text(ECHO)
    with App(folder) as app, App(folder, script=folder / "echo.py") as bare:
        fresh, long, echoing = Person(browser, app.url), Person(browser, app.url), Person(browser, bare.url)
        fresh.wait_until_loaded()
        compare("turn on screen, beside an echo", lambda n: calculate(fresh, n), lambda n: echo(echoing.page, n), 1.3)
        echoing.context.close()

        def first_turn(number: int) -> float:
            fresh.page.get_by_role("button", name="New chat").click()
            fresh.page.locator(".no-decision").wait_for()
            fresh.page.wait_for_timeout(PAUSE_MS)
            return calculate(fresh, number)

        conversation = long.arrive().stored("conversation")
        for number in range(LONG - 1):
            app.post("/gradio_api/run/ask", {"data": [f"{number}*7", conversation]})
        long.page.reload()
        long.turns.first.wait_for()
        compare(f"turn {LONG}, beside the first", lambda n: calculate(long, n), first_turn, 1.5)


def insights(folder: Path) -> None:
    """The server's work. What it sends, and so the browser's, does not grow with the turns."""
    with Assistant(Settings(data_dir=folder / "insights", model="none", redis_url=None)) as assistant:
        turn, view = assistant.ask("17*23"), View(assistant)
        for count in (FEW, MANY):
            for number in range(count):
                assistant.store.save(f"{LOCAL}-{count}", turn.model_copy(update={"id": str(number)}))

        def draw(count: int) -> None:
            figures = figures_of(assistant.store.each_turn(f"{LOCAL}-{count}"))
            view.render("figures", "en", figures=figures, corrections=[])

        def peak(count: int) -> float:
            tracemalloc.start()
            draw(count)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            return most / 1e6

        few, many = medians(range(7), lambda _: draw(FEW), lambda _: draw(MANY))
        report(f"Insights' time, {MANY:,} turns beside {FEW:,}", many, few, "ms", at_most=MANY // FEW)
        report(f"Insights' memory, {MANY:,} turns beside {FEW:,}", peak(MANY), peak(FEW), "MB", at_most=MANY // FEW)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        insights(Path(temporary))
        with chromium() as browser:
            turns(browser, Path(temporary))
