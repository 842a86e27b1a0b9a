"""The Insights tab: the figures, the corrections, the exports and the evaluation."""

from io import BytesIO

import gradio as gr

from agent.evaluation import evaluate
from agent.labelled import MAX_BYTES, labelled_in
from agent.runtime.threads import in_thread
from agent.ui import exports
from agent.ui.components import LOADING, button, card, heading, html, rows, table, upload_button
from agent.ui.figures import figures_of
from agent.ui.inbox import SentFile
from agent.ui.page import Changes, Page, t
from agent.ui.tabs.chat import Chat
from agent.ui.visit import Id, Visit

VISITOR_ROWS = 300
ROWS_PER_MESSAGE = 30
"""So many rows of an eval file count as one message against a visitor's limit."""


class Insights:
    def __init__(self, page: Page, tab: gr.Tab, tabs: gr.Tabs, chat: Chat) -> None:
        self.page, self.tabs, self.shown = page, tabs, chat.shown
        with card():
            with gr.Row(elem_classes="heading"):
                gr.Markdown("## " + t("insights"))
                as_lines, as_table = button("json_lines", "download"), button("csv", "download")
            gr.Markdown(t("insights_more"), elem_classes="lead")
            self.totals = html(value=LOADING)
        self.figures = html("find", "undo", "export", elem_id="figures")
        with card(elem_id="report"):
            heading("evaluate")
            labelled = upload_button("choose_eval", elem_id="evaluate")
            self.scores = html()
            self.confusion = table(elem_id="confusion", label=t("confusion"))
            self.misses = table(elem_id="misses", label=t("misses"), max_height=320)

        page.on(tab.select, self.show, [], [self.totals, self.figures])
        page.on(self.figures.undo, self.undo, [], [self.totals, self.figures])
        page.on(self.figures.find, self.find, [self.shown.id], [*self.shown.place, tabs])
        page.on(self.figures.export, self.export_corrections, [], [page.download])
        page.on(as_lines.click, self.export_lines, [], [page.download])
        page.on(as_table.click, self.export_table, [], [page.download])
        report = [self.confusion, self.misses]
        page.on(labelled.upload, self.evaluate, [labelled], report, faults=self.scores, js="switchboard.working")

    def show(self, visit: Visit) -> Changes:
        visit.admit("reports", 2)
        store = visit.assistant.store
        found = {"figures": figures_of(store.each_turn(visit.user)), "corrections": store.corrections(visit.user)[::-1]}
        return {self.totals: visit.render("totals", **found), self.figures: visit.render("figures", **found)}

    def undo(self, visit: Visit, *, correction: Id) -> Changes:
        if not visit.assistant.store.undo_correction(visit.user, correction):
            raise ValueError(visit.say("no_correction"))
        return self.show(visit)

    async def find(self, visit: Visit, current: Id, *, turn: Id) -> Changes:
        if not (found := await in_thread(visit.assistant.store.turn, visit.user, turn)):
            raise ValueError(visit.say("no_turn"))
        return self.shown.open(visit, current, found.conversation, found.id) | {self.tabs: gr.update(selected="chat")}

    def export_corrections(self, visit: Visit) -> Changes:
        visit.admit("reports", 2)
        return self.page.save(exports.labelled(visit.assistant.store.corrections(visit.user)))

    def export_lines(self, visit: Visit) -> Changes:
        visit.admit("reports", 2)
        return self.page.save(exports.lines(visit.assistant.store.each_turn(visit.user)))

    def export_table(self, visit: Visit) -> Changes:
        visit.admit("reports", 2)
        return self.page.save(exports.table(visit.assistant.store.each_turn(visit.user)))

    def evaluate(self, visit: Visit, file: SentFile) -> Changes:
        name = file.orig_name
        labelled = labelled_in(BytesIO(visit.read(file, MAX_BYTES)), name, visit.tools)
        if visit.caller.is_visitor and len(labelled) > VISITOR_ROWS:
            raise ValueError(visit.say("too_many_rows", name=name, rows=len(labelled), limit=VISITOR_ROWS))
        for _ in range(0, len(labelled), ROWS_PER_MESSAGE):
            visit.admit()
        report = evaluate(visit.assistant, labelled, user=visit.user)
        counts = [[wanted, *row.values()] for wanted, row in report.confusion.items() if any(row.values())]
        shades = [
            ["", *(_shade(row[0] == got, n) for got, n in zip(report.confusion, row[1:], strict=True))]
            for row in counts
        ]
        misses = [[miss.row.text, miss.row.tool, miss.got] for miss in report.misses]
        return {
            self.scores: visit.render("report", report=report, name=name),
            self.confusion: rows([visit.say("wanted_got"), *report.confusion], counts, styling=shades),
            self.misses: rows([visit.say(key) for key in ("message", "wanted", "got")], misses),
        }


def _shade(is_right: bool, count: object) -> str:
    return f"background: color-mix(in srgb, var(--{'good' if is_right else 'warn'}) 22%, transparent)" if count else ""
