"""The drawer of past conversations."""

import gradio as gr

from agent.runtime.threads import in_thread
from agent.ui import exports
from agent.ui.components import button, dialog, html
from agent.ui.page import Changes, Page, in_browser, t
from agent.ui.tabs.conversation import ConversationView
from agent.ui.visit import Id, Visit


class History:
    def __init__(self, page: Page, opener: gr.Button, shown: ConversationView) -> None:
        self.page, self.shown = page, shown
        with page.outside, dialog("history") as self.drawer:
            with gr.Row(elem_classes="heading"):
                gr.Markdown("## " + t("conversations"))
                close = button("close", "close", "square")
            self.listed = html("reopen", "export", "remove")
        page.on(opener.click, self.show, [shown.id], [self.listed, self.drawer])
        reopening = page.on(self.listed.reopen, self.reopen, [shown.id], [*shown.place, self.drawer])
        in_browser(reopening.success, "switchboard.attend")
        page.on(self.listed.export, self.export, [], [page.download])
        page.on(self.listed.remove, self.remove, [shown.id], [*shown.place, self.listed])
        in_browser(close.click, "() => false", outputs=self.drawer)

    def show(self, visit: Visit, current: Id) -> Changes:
        found = visit.assistant.store.conversations(visit.user)
        return {self.listed: visit.render("conversations", conversations=found, current=current), self.drawer: True}

    async def reopen(self, visit: Visit, current: Id, *, conversation: Id) -> Changes:
        if not await in_thread(visit.turns, conversation, 1):
            raise ValueError(visit.say("no_conversation"))
        return self.shown.open(visit, current, conversation) | {self.drawer: False}

    def export(self, visit: Visit, *, conversation: Id) -> Changes:
        if not (turns := visit.turns(conversation)):
            raise ValueError(visit.say("no_conversation"))
        return self.page.save(exports.transcript(turns))

    async def remove(self, visit: Visit, current: Id, *, conversation: Id) -> Changes:
        self.shown.runs.forget(visit.user, conversation)
        if not await in_thread(visit.assistant.turns.unsaved.delete_conversation, visit.user, conversation):
            raise ValueError(visit.say("no_conversation"))
        return await in_thread(self.show, visit, current) | (
            self.shown.open(visit, current) if conversation == current else {}
        )
