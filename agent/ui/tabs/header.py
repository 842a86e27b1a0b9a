"""The top of the page: how far the models have loaded, and the dialog that connects one."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

import gradio as gr

from agent.models.connection import PRESETS, ConnectableModel
from agent.ui.components import button, dialog, heading, html
from agent.ui.page import Changes, Page, in_browser, t
from agent.ui.visit import Short, Visit

LOADING_SECONDS, SETTLED_SECONDS = 1.5, 10
LOGO = Path(__file__).parents[1] / "static" / "icon.svg"


class Header:
    def __init__(self, page: Page) -> None:
        self.page, self._connecting = page, set[asyncio.Task[None]]()
        with gr.Row(elem_id="top"):
            html(value=f"<h1>{LOGO.read_text(encoding='utf-8')}Switchboard</h1>", elem_id="title")
            self.pill = html("connect", "disconnect", elem_id="status")
            in_browser(button("api", "code", "square", elem_id="api").click, "switchboard.showApi")
            in_browser(button("theme", "theme", "square").click, "switchboard.switchTheme")
            if page.assistant.settings.logins:
                in_browser(button("log_out", "leave", "square").click, "switchboard.signOut")
        with page.outside:
            self.timer, self.indexed = gr.Timer(LOADING_SECONDS), page.hidden()
            with dialog("connect") as self.dialog:
                heading("connect_model")
                preset = gr.Radio(list(PRESETS.items()), label=t("preset"), show_label=False)
                self.address = gr.Textbox(label=t("model_address"), placeholder=PRESETS["Ollama"], max_lines=1)
                self.key = gr.Textbox(label=t("model_key"), placeholder=t("model_key_more"), type="password")
                self.name = gr.Dropdown([], label=t("model_name"), info=t("model_name_more"), allow_custom_value=True)
                self.said = html()
                with gr.Row(elem_classes="buttons"):
                    cancel, listing, test = button("cancel", look="quiet"), button("list_models"), button("test")
                    connect = button("connect", look="strong")

        on, fields, shown = page.on, [self.address, self.name, self.key], [self.pill, self.timer, self.indexed]
        on([page.demo.load, self.timer.tick], self.status, [], shown, trigger_mode="once", queue=False)
        in_browser(self.indexed.change, "(state) => state", self.indexed, page.documents_changed)
        in_browser(preset.input, "(address) => address", preset, self.address)
        in_browser(cancel.click, "() => false", outputs=self.dialog)
        self.connects_on(self.pill.connect)
        waits: dict[str, Any] = {"faults": self.said, "trigger_mode": "once", "js": "switchboard.working"}
        on(listing.click, self.list_models, fields, [self.name], **waits)
        on(test.click, self.test, fields, **waits)
        on(connect.click, self.connect, fields, [*shown, self.dialog], **waits)
        on(self.dialog.closed, self.give_up, [], [self.key, self.said], js="switchboard.attend")
        on(self.pill.disconnect, self.disconnect, [], shown, js="switchboard.attend")

    def connects_on(self, trigger: Any) -> None:
        self.page.on(trigger, self.open, [self.address], [self.dialog, self.address, self.name])

    async def status(self, visit: Visit) -> Changes:
        statuses = visit.assistant.statuses
        is_loading = any(status.state in ("idle", "loading") for status in statuses.values())
        documents = statuses["documents"].state
        return {
            self.pill: visit.render("status", statuses=statuses, is_server=visit.assistant.model.is_server),
            self.timer: LOADING_SECONDS if is_loading else SETTLED_SECONDS,
            self.indexed: documents if documents in ("ready", "failed") else "",
        }

    def open(self, visit: Visit, address: Short) -> Changes:
        """What was typed before stays. Otherwise the form has what is connected."""
        model = _permitted(visit)
        return {self.dialog: True} | ({} if address else {self.address: model.address, self.name: model.name})

    def list_models(self, visit: Visit, address: Short, name: Short, key: Short) -> Changes:
        names = _permitted(visit).models(address or "", key or "")
        chosen = names[0] if len(names) == 1 else name
        said = visit.render("works", sentence=visit.say("models_listed", count=len(names)))
        return {self.name: gr.update(choices=names, value=chosen), self.said: said}

    async def test(self, visit: Visit, address: Short, name: Short, key: Short) -> Changes:
        server = await _permitted(visit).test(address or "", name or "", key or "", visit.language)
        return {self.said: visit.render("works", sentence=visit.say("model_works", name=server.status.name))}

    async def connect(self, visit: Visit, address: Short, name: Short, key: Short) -> Changes:
        task = asyncio.create_task(_permitted(visit).connect(address or "", name or "", key or "", visit.language))
        self._connecting.add(task)
        task.add_done_callback(self._connecting.discard)
        with suppress(asyncio.CancelledError):
            await task
        return await self.status(visit) | {self.dialog: False}

    async def give_up(self, visit: Visit) -> Changes:
        """Closing the dialog ends an attempt that is under way, and the key leaves the form."""
        for task in self._connecting if visit.connection else ():
            task.cancel()
        return {self.key: "", self.said: ""}

    async def disconnect(self, visit: Visit) -> Changes:
        _permitted(visit).disconnect()
        return await self.status(visit)


def _permitted(visit: Visit) -> ConnectableModel:
    if not visit.connection:
        raise ValueError(visit.say("only_local"))
    return visit.connection
