"""The Routes tab: the list with Undo and Redo, the map, and the messages to label."""

from typing import Annotated
from uuid import uuid4

import gradio as gr
from pydantic import Field

from agent.records import File
from agent.router.examples import gist
from agent.routes import files, inspection
from agent.routes.route import LONGEST, OWNER, VISITOR, Route, tidied
from agent.ui.components import LOADING, button, card, html, upload_button
from agent.ui.page import Changes, Page, in_browser, t
from agent.ui.tabs.chat import Chat
from agent.ui.tabs.route_editor import RouteEditor, draft, past
from agent.ui.visit import Id, Visit

Undone = list[list[Route]] | None
"""The user's routes as they were before each Undo. The browser keeps them, so that the server need not."""


class Routes:
    def __init__(self, page: Page, tab: gr.Tab, chat: Chat) -> None:
        self.page, on = page, page.on
        with page.outside:
            self.undone = gr.JSON(visible=False)
        editor = RouteEditor(page, self.undone)
        with gr.Row(elem_classes="columns"):
            with card(elem_id="route-list"):
                with gr.Row(elem_classes="heading"):
                    gr.Markdown("## " + t("routes"))
                    self.undoes = button("undo_change", "again", "quiet", elem_id="undo", visible=False)
                    self.redoes = button("redo", look="quiet", visible=False)
                    importing = upload_button("import", "quiet", elem_id="import-routes")
                    exporting = button("export_routes", "download", "quiet")
                    new = button("new_route", "plus", "strong", elem_id="new-route")
                gr.Markdown(t("routes_more"), elem_classes="lead")
                self.listed = html("edit_route", "remove", value=LOADING)
            with gr.Column(elem_classes="stack"):
                with card("map"):
                    with gr.Row(elem_classes="fields"):
                        tried = gr.Textbox(
                            label=t("try_message"),
                            placeholder=t("try_message"),
                            show_label=False,
                            max_lines=1,
                            max_length=LONGEST["example"],
                        )
                        place = button("place_it")
                    self.map = html(js="switchboard.map(element)", elem_id="route-map", value=LOADING)
                with card("label_these"):
                    self.unsure = html("labelled", js="switchboard.labels(element)", elem_id="route-unsure")

        signal = [page.routes_changed, self.undone]
        opens = [tab.select, page.routes_changed.change]
        on(opens, self.show, [self.undone], [self.listed, self.undoes, self.redoes])
        on(opens, self.least_sure, [], [self.unsure], trigger_mode="always_last")
        on([*opens, tried.submit, place.click], self.draw, [tried], [self.map], trigger_mode="always_last")
        on(self.undoes.click, self.undo, [self.undone], signal, trigger_mode="once")
        on(self.redoes.click, self.redo, [self.undone], signal, trigger_mode="once")
        labelling = on(self.unsure.labelled, self.label, [], [*signal, self.unsure], trigger_mode="once")
        in_browser(labelling.success, "() => switchboard.focus('#route-unsure')")
        on(exporting.click, self.export, [], [page.download])
        on([new.click, chat.clicks.new_route, self.listed.edit_route], editor.open, [], editor.form)
        on(self.listed.remove, editor.review_removal, [], editor.reviewed)
        on(importing.upload, editor.review_import, [importing], editor.reviewed)

    def show(self, visit: Visit, undone: Undone) -> Changes:
        visit.admit("reports", 2)
        book, taught = visit.assistant.routes, visit.assistant.routes.of(visit.user)
        allowance, accuracies = VISITOR if visit.caller.is_visitor else OWNER, inspection.accuracies(taught.cascade)
        listed = visit.render(
            "route_list", shared=book.shared, taught=taught, accuracies=accuracies, allowance=allowance
        )
        can = {self.undoes: taught.can_undo, self.redoes: bool(undone)}
        return {self.listed: listed} | {control: gr.update(visible=is_shown) for control, is_shown in can.items()}

    def draw(self, visit: Visit, message: Annotated[str | None, Field(max_length=LONGEST["example"])]) -> Changes:
        """With this message on it, or else the user's last."""
        visit.admit("reports", 2)
        assistant, cascade = visit.assistant, visit.assistant.routes.cascade_of(visit.user)
        drawn, here = inspection.map_of(cascade, assistant.routes.embed), None
        last = (turn.query[: LONGEST["example"]] for turn in assistant.store.turns(visit.user, last=1))
        if (message := (message or "").strip() or next(last, "")) and drawn.points:
            went = cascade.guess(draft(visit, message))
            here = drawn.place(next(iter(went), ""), message, assistant.encoder.embed(message))
        return {self.map: visit.render("route_map", points=drawn.points, here=here)}

    def least_sure(self, visit: Visit) -> Changes:
        visit.admit("reports", 2)
        assistant = visit.assistant
        corrected = (gist(correction.text) for correction in assistant.store.corrections(visit.user))
        labelled = {*assistant.routes.register(visit.user).owners, *corrected}
        offered = inspection.least_sure(past(visit), draft(visit), assistant.routes.cascade_of(visit.user), labelled)
        return {self.unsure: visit.render("route_unsure", offered=offered)}

    def label(self, visit: Visit, *, turn: Id, tool: Id) -> Changes:
        visit.assistant.routes.label(visit.user, visit.assistant.turns.find(visit.user, turn), tool)
        return self.least_sure(visit) | {self.page.routes_changed: uuid4().hex, self.undone: []}

    def undo(self, visit: Visit, undone: Undone) -> Changes:
        visit.admit("uploads")
        book = visit.assistant.routes
        before = book.of(visit.user).own
        book.undo(visit.user)
        return self._changed([*(undone or []), list(before)] if before != book.of(visit.user).own else undone or [])

    def redo(self, visit: Visit, undone: Annotated[list[list[Route]], Field(min_length=1)]) -> Changes:
        visit.admit("uploads")
        book = visit.assistant.routes
        book.save(visit.user, [route.name for route in book.of(visit.user).own], list(map(tidied, undone[-1])))
        return self._changed(undone[:-1])

    def export(self, visit: Visit) -> Changes:
        book = visit.assistant.routes
        content = files.written([*book.shared, *book.of(visit.user).own])
        return self.page.save(File(name="routes.json", media_type="application/json", content=content))

    def _changed(self, undone: list[list[Route]]) -> Changes:
        kept = [[route.model_dump() for route in routes] for routes in undone]
        return {self.page.routes_changed: uuid4().hex, self.undone: kept}
