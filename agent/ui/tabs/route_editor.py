"""The dialogs that change routes. Every change is reviewed first, and what was typed stays until it is saved."""

from typing import Any, Literal
from uuid import uuid4

import gradio as gr
from pydantic import BaseModel, NonNegativeInt

from agent.contract import Request
from agent.records import Turn
from agent.routes import files, inspection
from agent.routes.route import KINDS, Route, tidied
from agent.ui.components import button, dialog, html, rows, table, upload_button
from agent.ui.inbox import SentFile
from agent.ui.page import Changes, Page, in_browser, t
from agent.ui.visit import Id, Short, Visit

LEAST_EXAMPLES, ROWS_SHOWN = 3, 5
PAST_TURNS, REPLAYED, REPLAYED_FOR_VISITORS = 1000, 150, 40


class Change(BaseModel):
    """A change to the routes that waits to be reviewed and saved."""

    removed: list[str]
    added: list[Route]


class RouteEditor:
    def __init__(self, page: Page, undone: gr.JSON) -> None:
        self.page, self.undone, self.was, on = page, undone, page.hidden(), page.on
        with page.outside:
            self.change, self.sheet = gr.JSON(visible=False), gr.JSON(visible=False)
            with dialog("route-editor", closes_on_escape=False) as self.editor:
                gr.Markdown("## " + t("a_route"))
                self.name, self.description = _text("route_name", 1), _text("route_description", 1)
                self.examples = _text("route_examples", 5, info=t("route_examples_more"))
                from_csv = upload_button("from_csv", "quiet", elem_id="import-examples")
                with gr.Column(visible=False, elem_id="sheet") as self.reading:
                    self.read = table(label=t("what_was_read"))
                    with gr.Row(elem_classes="fields"):
                        self.column = gr.Dropdown([], value=None, label=t("column"))
                        take = button("add_these")
                self.kind = gr.Radio(
                    [(t(f"kind_{kind}"), kind) for kind in KINDS], label=t("answer_by"), elem_id="kind"
                )
                self.reply, self.prompt = (
                    _text(f"kind_{kind}", 3, show_label=False, elem_id=kind) for kind in KINDS[:2]
                )
                self.model = _text("route_model", 1, elem_id="model")
                self.documents = gr.Dropdown([], label=t("kind_documents"), multiselect=True, elem_id="documents")
                faults = html()
                with gr.Row(elem_classes="buttons"):
                    cancel, review = button("cancel", look="quiet"), button("review", look="strong")
            with dialog("route-change") as self.preview:
                gr.Markdown("## " + t("what_changes"))
                self.summary, self.moves, refusals = (
                    html(),
                    table(elem_id="route-moves", column_widths=["46%", "27%", "27%"]),
                    html(),
                )
                with gr.Row(elem_classes="buttons"):
                    back, save = button("back", look="quiet"), button("save", look="strong")

        fields = [
            self.was,
            self.name,
            self.description,
            self.examples,
            self.kind,
            self.reply,
            self.prompt,
            self.model,
            self.documents,
        ]
        self.form, self.faults = [*fields, self.editor, self.reading, faults], faults
        self.reviewed = [self.change, self.summary, self.moves, self.preview]
        waits = {"trigger_mode": "once", "js": "switchboard.working"}
        on(
            from_csv.upload,
            self.read_sheet,
            [from_csv],
            [self.sheet, self.read, self.column, self.reading],
            faults=faults,
        )
        on(
            take.click,
            self.add_examples,
            [self.sheet, self.column, *fields[:2], self.examples],
            self.form[3:-1],
            faults=faults,
        )
        on(review.click, self.review, fields, self.reviewed, faults=faults, **waits)
        saved = [self.preview, self.editor, page.routes_changed, undone]
        saving = on(save.click, self.save, [self.change], saved, faults=refusals, **waits)
        in_browser(saving.success, "() => switchboard.focus('#new-route')")
        in_browser(cancel.click, "() => false", outputs=self.editor)
        in_browser(back.click, "() => false", outputs=self.preview)

    def open(self, visit: Visit, *, route: str = "", example: str = "") -> Changes:
        found = next((own for own in visit.assistant.routes.of(visit.user).own if own.name == route), None)
        shown = found or Route(name="", examples=(" ".join(example.split()), ""))
        texts = (shown.name, shown.name, shown.description, "\n".join(shown.examples).lstrip())
        model = gr.update(value=shown.model or "", visible=not visit.caller.is_visitor)
        answers = (found.kind if found else KINDS[0], shown.reply or "", shown.prompt or "", model)
        rest = (
            gr.update(choices=visit.scopes(shown.scope), value=list(shown.scope)),
            True,
            gr.update(visible=False),
            "",
        )
        return dict(zip(self.form, (*texts, *answers, *rest), strict=True))

    def read_sheet(self, visit: Visit, file: SentFile) -> Changes:
        sheet = files.sheet_in(visit.read(file, files.MAX_BYTES), file.orig_name)
        headers = [header or visit.say("column_number", number=at) for at, header in enumerate(sheet.headers, 1)]
        return {
            self.sheet: sheet.model_dump(),
            self.read: rows(headers, [cells for _, cells in sheet.rows[:ROWS_SHOWN]]),
            self.column: gr.update(choices=[(header, at) for at, header in enumerate(headers)], value=sheet.column),
            self.reading: gr.update(visible=True),
        }

    def add_examples(
        self, visit: Visit, sheet: files.Sheet, column: NonNegativeInt, was: Short, name: Short, typed: str
    ) -> Changes:
        found = sheet.examples(column, name or "", visit.assistant.routes.register(visit.user, [was or ""]))
        return {self.examples: "\n".join([*_lines(typed), *found]), self.reading: gr.update(visible=False)}

    def review(
        self,
        visit: Visit,
        was: Short,
        name: str,
        description: str,
        examples: str,
        kind: Literal["reply", "prompt", "documents"],
        reply: str,
        prompt: str,
        model: str,
        documents: list[str] | None,
    ) -> Changes:
        answer: dict[str, object] = {kind: {"reply": reply, "prompt": prompt, "documents": documents}[kind]}
        answer |= {"model": model.strip() or None} if kind == "prompt" else {}
        route = Route.model_validate({"name": name, "description": description, "examples": _lines(examples)} | answer)
        if route.scope:
            visit.assistant.knowledge.searched(route.scope, user=visit.user)
        return self._review(visit, Change(removed=[was] if was else [], added=[tidied(route, least=LEAST_EXAMPLES)]))

    def review_removal(self, visit: Visit, *, route: Id) -> Changes:
        return self._review(visit, Change(removed=[route], added=[]))

    def review_import(self, visit: Visit, file: SentFile) -> Changes:
        removed, added = visit.assistant.routes.imported(visit.user, visit.read(file, files.MAX_BYTES), file.orig_name)
        return self._review(visit, Change(removed=removed, added=added))

    def save(self, visit: Visit, change: Change) -> Changes:
        visit.admit("uploads")
        visit.assistant.routes.save(visit.user, change.removed, list(map(tidied, change.added)))
        return {self.preview: False, self.editor: False, self.page.routes_changed: uuid4().hex, self.undone: []}

    def _review(self, visit: Visit, change: Change) -> Changes:
        visit.admit("uploads")
        book = visit.assistant.routes
        after = book.cascade_with(book.changed(visit.user, change.removed, change.added))
        turns = past(visit)[: REPLAYED_FOR_VISITORS if visit.caller.is_visitor else REPLAYED]
        moves = inspection.moves(turns, draft(visit), book.cascade_of(visit.user), after)
        found = {"moved": len(moves), "replayed": len(turns), "missing": book.missing(visit.user, change.added)}
        tools = {**visit.tools, **after.tools}
        listed = [[move.message, " + ".join(move.before), " + ".join(move.after)] for move in moves]
        return {
            self.change: change.model_dump(),
            self.summary: visit.view.render("route_preview", visit.language, tools, change=change, **found),
            self.moves: rows([visit.say(key) for key in ("message", "before", "after")], listed),
            self.preview: True,
        }


def past(visit: Visit) -> list[Turn]:
    return inspection.past_messages(visit.assistant.store.turns(visit.user, last=PAST_TURNS))


def draft(visit: Visit, message: str = "") -> Request:
    """Waits for the router, whose guesses would otherwise be its parsers' alone."""
    visit.assistant.router.prepare()
    return Request(message, visit.assistant.clock().astimezone(visit.zone), visit.user, is_draft=True, waits=False)


def _text(key: str, lines: int, **options: Any) -> gr.Textbox:
    return gr.Textbox(label=t(key), placeholder=t(f"{key}_example"), lines=lines, max_lines=lines, **options)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
