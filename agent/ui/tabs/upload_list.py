"""The files that are on their way in, with their progress: in the message box, or in the Documents tab."""

import asyncio
from collections.abc import AsyncIterator
from uuid import uuid4

import gradio as gr

from agent.ui.components import html
from agent.ui.page import Changes, Page
from agent.ui.uploads import Choice, begin
from agent.ui.visit import Id, Visit

POLL_SECONDS = 0.25
LIBRARY = "library"
"""The place of the Documents tab's uploads. An attachment's is its conversation."""


class UploadList:
    def __init__(self, page: Page, place: gr.Textbox, elem_id: str) -> None:
        self.page, self.changed = page, page.hidden()
        self.listed = html("settle", "forget", elem_id=elem_id)
        page.on(self.changed.change, self.follow, [place], [self.listed, page.documents_changed])
        page.on(self.listed.settle, self.settle, [place], [self.changed])
        page.on(self.listed.forget, self.forget, [place], [self.changed, page.documents_changed])

    async def follow(self, visit: Visit, place: Id) -> AsyncIterator[Changes]:
        working: set[str] = set()
        while True:
            own, before = self.page.uploads.of(visit.user, place), working
            working = {upload.id for upload in own if upload.state == "working"}
            has_added = before - working or (not working and any(upload.document for upload in own))
            changes: Changes = {self.page.documents_changed: uuid4().hex} if has_added else {}
            yield changes | {self.listed: visit.render("uploads", uploads=own, place=place)}
            if not working:
                return
            await asyncio.sleep(POLL_SECONDS)

    def settle(self, visit: Visit, place: Id, *, upload: Id, choice: Choice) -> Changes:
        for found in self.page.uploads.of(visit.user, place):
            if (found.id, found.state) != (upload, "asks"):
                continue
            if choice == "replace" and place != LIBRARY and not found.is_sent:
                found.state = "replaces"
            else:
                begin([found], visit.assistant.knowledge, choice)
        return {self.changed: uuid4().hex}

    def forget(self, visit: Visit, place: Id, *, upload: Id) -> Changes:
        """It cancels an upload under way, and takes an unsent attachment out of the documents again."""
        for found in (each for each in self.page.uploads.of(visit.user, place) if each.id == upload):
            if found.is_over and (place == LIBRARY or found.is_sent):
                found.state = "cancelled"
            else:
                found.cancel(visit.assistant.knowledge)
        return {self.changed: uuid4().hex, self.page.documents_changed: uuid4().hex}
