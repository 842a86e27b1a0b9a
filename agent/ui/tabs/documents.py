"""The Documents tab: adding, listing, moving, removing and searching."""

from uuid import uuid4

import gradio as gr
from jinja2.filters import do_filesizeformat

from agent.text import check_message
from agent.ui.components import LOADING, button, card, html, rows, table, upload_button
from agent.ui.inbox import SentFile
from agent.ui.page import Changes, Page, in_browser, t
from agent.ui.tabs.upload_list import LIBRARY, UploadList
from agent.ui.view import moment
from agent.ui.visit import Short, Visit
from knowledge import Document
from knowledge.common.phrases import worded
from knowledge.reading import MAX_BYTES, MEGABYTE

RESULTS, SEARCHES_PER_MESSAGE = 8, 2


class Documents:
    def __init__(self, page: Page, tab: gr.Tab) -> None:
        self.page, on, place = page, page.on, gr.Textbox(LIBRARY, visible=False)
        with gr.Row(elem_classes="columns"):
            with card("documents"):
                add = upload_button("drop", "drop", file_count="multiple", elem_id="add")
                self.formats = html()
                self.into = gr.Dropdown([], value=None, label=t("into"), allow_custom_value=True, elem_id="into")
                self.added = UploadList(page, place, "added")
                self.library = table(elem_id="library", column_widths=["34%", "28%", "38%"])
                self.notes = html(value=LOADING)
                with gr.Row(elem_classes="fields", elem_id="chosen-file"):
                    self.file = gr.Dropdown([], value=None, label=t("file"), min_width=140)
                    self.collection = gr.Dropdown(
                        [], value=None, label=t("collection"), allow_custom_value=True, min_width=100
                    )
                    move, remove = button("move"), button("remove", "delete", elem_id="remove")
            with card("search"):
                with gr.Row(elem_classes="fields"):
                    query = gr.Textbox(
                        label=t("search"), placeholder=t("search_placeholder"), show_label=False, max_lines=1
                    )
                    search = button("search", "search", "strong")
                self.found = html(elem_id="found")

        listed = [self.library, self.notes, self.formats, self.into, self.file, self.collection]
        on([tab.select, page.documents_changed.change], self.show, [], listed, trigger_mode="always_last")
        in_browser(tab.select, "() => String(Math.random())", outputs=self.added.changed)
        on(add.upload, self.add, [add, self.into], [self.added.changed])
        on(self.library.select, self.select, [], [self.file, self.collection])
        on(move.click, self.move, [self.file, self.collection], [page.documents_changed])
        on(remove.click, self.remove, [self.file], [page.documents_changed, self.file, self.found, self.added.changed])
        on([query.submit, search.click], self.search, [query], [self.found])

    def show(self, visit: Visit) -> Changes:
        knowledge = visit.assistant.knowledge
        knowledge.wait_briefly()
        documents = knowledge.documents(user=visit.user)
        own = [each for each in documents if not (each.shared and visit.caller.is_visitor)]
        listed = [[_label(each, own), each.collection or "", _details(visit, each, documents)] for each in documents]
        collections = sorted({each.collection for each in documents if each.collection}, key=str.casefold)
        skipped = [] if visit.caller.is_visitor else worded(knowledge.status.detail, visit.language).splitlines()
        limits = {"limit": MAX_BYTES // MEGABYTE, "days": visit.assistant.settings.visitor_days}
        return {
            self.library: rows([visit.say(key) for key in ("name", "collection", "details")], listed),
            self.notes: visit.render("library", documents=documents, skipped=skipped),
            self.formats: visit.render("formats", **limits),
            self.file: gr.update(choices=[_label(each, own) for each in own]),
            self.into: gr.update(choices=collections),
            self.collection: gr.update(choices=collections),
        }

    def add(self, visit: Visit, files: list[SentFile], collection: Short) -> Changes:
        self.page.uploads.add(visit, files, LIBRARY, collection or "")
        return {self.added.changed: uuid4().hex}

    def select(self, visit: Visit, *, row_value: tuple[str, str, str]) -> Changes:
        return {self.file: row_value[0], self.collection: row_value[1]}

    def move(self, visit: Visit, file: Short, collection: Short) -> Changes:
        visit.admit("searches", SEARCHES_PER_MESSAGE)
        visit.assistant.knowledge.move(_chosen(visit, file), collection or "", user=visit.user)
        return {self.page.documents_changed: uuid4().hex}

    def remove(self, visit: Visit, file: Short) -> Changes:
        visit.assistant.knowledge.remove(_chosen(visit, file), user=visit.user)
        for upload in self.page.uploads.of(visit.user, LIBRARY):
            upload.state = "cancelled" if upload.is_over else upload.state
        signals = dict.fromkeys((self.page.documents_changed, self.added.changed), uuid4().hex)
        return signals | {self.file: None, self.found: ""}

    def search(self, visit: Visit, query: str) -> Changes:
        check_message(query)
        visit.admit("searches", SEARCHES_PER_MESSAGE)
        visit.assistant.knowledge.wait_briefly()
        passages = visit.assistant.knowledge.search(query, RESULTS, user=visit.user)
        return {self.found: visit.render("found", passages=passages)}


def _chosen(visit: Visit, file: str | None) -> str:
    if not file:
        raise ValueError(visit.say("choose_file"))
    return file


def _label(document: Document, own: list[Document]) -> str:
    """Its name, unless the user has another of that name."""
    return document.id if document in own and sum(each.name == document.name for each in own) > 1 else document.name


def _details(visit: Visit, document: Document, documents: list[Document]) -> str:
    is_others = document.shared and visit.caller.is_visitor
    parts = (
        document.sample and visit.say("sample" if all(each.sample for each in documents) else "sample_aside"),
        visit.say("shared") if is_others else document.outdated and visit.say("outdated"),
        do_filesizeformat(document.size).replace("Bytes", "B"),
        visit.say("passage_count", passages=document.passages),
        moment(visit.language, document.added, visit.zone),
        document.unread and visit.say("unread_pages", pages=", ".join(map(str, document.unread))),
    )
    return " · ".join(str(part) for part in parts if part)
