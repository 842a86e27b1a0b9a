"""The page in Chromium, used as a person would. The benchmarks and the README's picture drive it the same way."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PATIENCE_MS = 150_000
VIEWS = {"chat": "#chat", "documents": "#add", "routes": "#route-list", "insights": "#figures"}


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # Only loopback resolves, so that a page which asks another host for something is seen to, but reaches none.
        options = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
        options.append("--disable-gpu")  # Where there is none, emulating one is slow.
        with playwright.chromium.launch(executable_path=CHROMIUM, args=options) as browser:
            yield browser


class Person:
    """One browser profile with the page open. `options` are those of Playwright's `new_context`."""

    def __init__(self, browser, url, **options):
        self.context = browser.new_context(**{"viewport": {"width": 1360, "height": 860}, **options})
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = page = self.context.new_page()
        self.faults = []
        """The scripts' errors, and requests to any other host."""
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("request", self._note_request)
        self.box, self.chat = page.locator("#message textarea"), page.locator("#chat")
        self.panel, self.notice = page.locator("#routing-panel"), page.locator(".toast-body").first
        self.turns, self.asked = self.chat.locator("article"), self.chat.locator(".asked")
        page.goto(url)

    def arrive(self):
        """Wait until the page has drawn its conversation."""
        self.panel.locator(".decision, .no-decision").wait_for(state="attached")
        return self

    def type(self, message):
        self.arrive().box.fill(message)
        self.box.press("Enter")

    def ask(self, message):
        return self.answer_to(lambda: self.type(message))

    def answer_to(self, act):
        """Do something that starts a turn, and give that turn once it has ended."""
        before = self.arrive().turns.evaluate_all("turns => turns.map(turn => turn.dataset.turn)")
        new = self.chat.locator("article" + "".join(f':not([data-turn="{id}"])' for id in before)).first
        act()
        expect(new).to_have_attribute("aria-busy", "false")
        return self.chat.locator(f'article[data-turn="{new.get_attribute("data-turn")}"]')

    def correct(self, tool):
        return self.answer_to(self.panel.locator(f".overrule [data-tool={tool}]").click)

    def open(self, tab):
        self.arrive().page.locator(f"[role=tab][data-tab-id={tab}]").click()
        view = self.page.get_by_role("tabpanel").filter(has=self.page.locator(VIEWS[tab]))
        view.wait_for()
        return view

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def pick(self, field, choice):
        """From a list, which is named by a selector."""
        self.arrive().page.locator(f"{field} input").click()
        self.page.get_by_role("option", name=choice).first.click()

    def upload(self, button, name, content):
        content = content.encode() if isinstance(content, str) else content
        self.choose_files(button, {"name": name, "mimeType": "", "buffer": content})

    def choose_files(self, button, files):
        with self.arrive().page.expect_file_chooser() as chooser:
            self.page.locator("#message .upload-button" if button == "#attach" else button).click()
        chooser.value.set_files(files)

    def download(self, button):
        with self.page.expect_download() as download:
            button.click()
        return Path(download.value.path()).read_bytes().decode()

    def stored(self, key):
        return self.page.evaluate(f"localStorage['switchboard-{key}']")

    def wait_until_loaded(self):
        expect(self.page.locator("#status li .state").first).to_be_attached()
        expect(self.page.locator("#status").locator(".state.loading, .state.idle")).to_have_count(0, timeout=900_000)

    def _note_request(self, request):
        if request.url.startswith("http") and urlsplit(request.url).hostname not in ("127.0.0.1", "localhost"):
            self.faults.append(request.url)
