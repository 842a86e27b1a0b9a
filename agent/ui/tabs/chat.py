"""The Chat tab: sending, correcting, confirming, stopping, and the hint while typing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

import gradio as gr
from gradio.events import EventListener
from pydantic import BaseModel, NonNegativeInt

from agent.assistant import Context
from agent.runtime.threads import in_thread
from agent.text import MAX_MESSAGE, check_message, say
from agent.ui.components import around, button, html
from agent.ui.inbox import SentFile
from agent.ui.page import Changes, Page, in_browser, t
from agent.ui.tabs.conversation import ConversationView
from agent.ui.tabs.header import Header
from agent.ui.tabs.history import History
from agent.ui.tabs.upload_list import UploadList
from agent.ui.view import seen
from agent.ui.visit import FAULTS, Id, Short, Visit

QUICK_SECONDS = 0.15
"""A turn that ends within this time is drawn whole."""
HINTS_PER_MESSAGE, SEARCHES_PER_MESSAGE, MAX_HINTED, MOST_PAGES = 20, 2, 2000, 3
EVENTS = ("say", "choose", "older", "correct", "confirm", "connect", "new_route", "pause", "cited")


class TypedMessage(BaseModel):
    text: str = ""
    files: list[SentFile] = []


class Chat:
    def __init__(self, page: Page, header: Header) -> None:
        self.page, self.shown = page, ConversationView(page)
        on, shown = page.on, self.shown
        with around(*EVENTS, js="switchboard.chat(element, trigger)") as self.clicks, gr.Row(elem_id="chat-tab"):
            with gr.Column(elem_id="talk", elem_classes="card"):
                with gr.Row(elem_id="toolbar"):
                    History(page, button("history", "history", "quiet"), shown)
                    self.samples = html(elem_id="samples")
                    new_chat = button("new_chat", "plus", "quiet")
                shown.chatbot.render()
                self.welcome = html(elem_id="welcome")
                with gr.Column(elem_id="composer"):
                    self.attached = UploadList(page, shown.id, "attached")
                    self.box = gr.MultimodalTextbox(
                        elem_id="message",
                        label=t("message"),
                        placeholder=t("placeholder"),
                        show_label=False,
                        file_count="multiple",
                        max_lines=8,
                        max_plain_text_length=100 * MAX_MESSAGE,
                    )
                    with gr.Row(elem_id="controls"):
                        self.picker, self.pin = _choice("pick", "automatic"), _choice("pin", "all_documents")
                        self.hinted = html(elem_id="hint")
                        stop = button("stop", "stop", elem_id="stop")
            shown.panel.render()
        with page.outside:
            self.pictures = html(js="switchboard.pictures(props, watch)", html_template="")

        clicks, said = self.clicks, [self.box, self.picker, self.pin, shown.id]
        loaded = in_browser(page.demo.load, "switchboard.recall", outputs=[shown.id, self.box])
        on(loaded.then, self.greet, [], [self.samples, self.welcome, shown.redraw])
        on([loaded.then, page.routes_changed.change], self.list_tools, [], [self.picker])
        opened = in_browser(shown.id.change, "switchboard.opened", shown.id, [self.pin, self.attached.changed])
        on([opened.then, page.documents_changed.change], self.list_documents, [self.pin], [self.pin])
        in_browser(self.pin.input, "switchboard.pinned", [shown.id, self.pin])
        on(shown.redraw.change, shown.follow, [shown.id, shown.first, shown.chosen], shown.drawn)

        sent = [*shown.drawn, shown.chosen, shown.redraw, self.attached.changed, self.picker]
        sending = on(self.box.submit, self.send, [*said, shown.first], sent, js="switchboard.take")
        in_browser(sending.success, "switchboard.taken")
        in_browser(sending.failure, "switchboard.putBack")
        on(clicks.say, self.send, [*said, shown.first], sent)
        uploaded = partial(EventListener("upload").listener, self.box)  # The box has this event, and Python no name.
        attaching = on(uploaded, self.attach, [self.box, shown.id], [self.attached.changed])
        in_browser(attaching.then, "(box) => ({ text: box.text, files: [] })", self.box, self.box)
        pauses = [clicks.pause, self.picker.input, self.pin.input]
        on(pauses, self.hint, said, [self.hinted], trigger_mode="always_last", queue=False)
        on(clicks.choose, shown.choose, [], [shown.chosen, shown.redraw])
        on(clicks.older, shown.older, [shown.id, shown.first], [shown.first, shown.redraw])
        on(clicks.correct, self.correct, [shown.id], [shown.chosen, shown.redraw], trigger_mode="once")
        on(clicks.confirm, self.confirm, [shown.id], [shown.chosen, shown.redraw])
        on(clicks.cited, self.cited_pages, [], [self.pictures])
        on(stop.click, self.stop, [shown.id], js="switchboard.attend")
        on(new_chat.click, self.start_afresh, [shown.id], shown.place, js="switchboard.attend")
        header.connects_on(clicks.connect)

    def greet(self, visit: Visit) -> Changes:
        samples, welcome = (visit.render("examples", is_short=is_short) for is_short in (True, False))
        return {self.samples: samples, self.welcome: welcome, self.shown.redraw: uuid4().hex}

    def list_tools(self, visit: Visit) -> Changes:
        tools = [(f"{tool.icon} {name}", name) for name, tool in visit.assistant.tools_of(visit.user).items()]
        return {self.picker: gr.update(choices=[(visit.say("automatic"), ""), *tools])}

    def list_documents(self, visit: Visit, pin: Short) -> Changes:
        """A pin on something that is gone stays, and is refused by name: all documents in its place would mislead."""
        return {self.pin: gr.update(choices=[(visit.say("all_documents"), ""), *visit.scopes([pin] if pin else [])])}

    def attach(self, visit: Visit, box: TypedMessage, conversation: Id) -> Changes:
        self.page.uploads.add(visit, box.files, conversation)
        return {self.attached.changed: uuid4().hex}

    async def send(
        self,
        visit: Visit,
        box: TypedMessage,
        tool: Short,
        pin: Short,
        conversation: Id,
        first: Short,
        *,
        message: str = "",
    ) -> AsyncIterator[Changes]:
        """`message` is an example's or an offer's. A message waits for its attachments."""
        if not (text := message or box.text).strip():
            yield {}
            return
        check_message(text)
        if visit.caller.is_visitor:
            await in_thread(visit.admit)
        self.page.uploads.add(visit, box.files, conversation)
        with self.page.uploads.taken(visit, conversation) as own:
            if own:
                before = (await self.shown.frame(visit, conversation, first, None))[self.shown.chatbot]
                waiting = {"role": "user", "content": visit.render("waiting", message=text)}
                yield {self.shown.chatbot: [*before, waiting], self.attached.changed: uuid4().hex}
            while not all(upload.is_over for upload in own):
                await asyncio.sleep(QUICK_SECONDS)
                yield {}  # So that Gradio notices if the browser has left.
            context = _context(visit, conversation, pin, [each.name for each in own if each.state != "cancelled"])
            run = await visit.assistant.abegin(text, tool=tool or None, **context)
        changes = self.shown.watch(visit, conversation, run) | ({self.picker: ""} if tool else {})
        await asyncio.wait([self.shown.runs.running[-1].ended], timeout=QUICK_SECONDS)
        yield changes | await self.shown.frame(visit, conversation, first, changes[self.shown.chosen], slides=True)

    async def correct(self, visit: Visit, conversation: Id, *, turn: Id, tool: Id) -> Changes:
        await in_thread(visit.admit)
        run = await in_thread(visit.assistant.begin_correction, turn, tool, user=visit.user, loop=visit.loop)
        return self.shown.watch(visit, conversation, run)

    async def confirm(
        self, visit: Visit, conversation: Id, *, turn: Id, call: int, approved: list[bool], shown: Id
    ) -> Changes:
        """The answers to one call's actions. `shown` stands for what the page showed, which may be out of date."""
        await in_thread(visit.admit)
        results = (await in_thread(visit.assistant.turns.find, visit.user, turn)).results
        if all((result.call, seen(result)) != (call, shown) for result in results):
            raise ValueError(say.both("not_waiting"))
        begin = partial(visit.assistant.begin_confirmation, user=visit.user, loop=visit.loop)
        return self.shown.watch(visit, conversation, await in_thread(begin, turn, {call: approved}))

    async def stop(self, visit: Visit, conversation: Id) -> None:
        self.shown.runs.stop(visit.user, conversation)

    async def start_afresh(self, visit: Visit, conversation: Id) -> Changes:
        return self.shown.open(visit, conversation)

    def hint(self, visit: Visit, box: TypedMessage, tool: Short, pin: Short, conversation: Id) -> Changes:
        names, attached = [], [each.name for each in self.page.uploads.of(visit.user, conversation) if not each.is_sent]
        with suppress(*FAULTS):
            if box.text.strip() and len(box.text) <= MAX_HINTED and not tool:
                visit.admit("hints", HINTS_PER_MESSAGE)
                names = visit.assistant.hint(box.text, **_context(visit, conversation, pin, attached))
        return {self.hinted: visit.render("hint", names=names)}

    def cited_pages(self, visit: Visit, *, turn: Id, result: NonNegativeInt, source: NonNegativeInt) -> Changes:
        """The pages that one of an answer's sources stands on. They travel in the reply, and never as files."""
        visit.admit("searches", SEARCHES_PER_MESSAGE)
        results = visit.assistant.turns.find(visit.user, turn).results[result : result + 1]
        [cited] = [each for own in results for each in own.sources[source : source + 1]]
        quoted, page = [cited.text[start:end] for start, end in cited.marks], visit.assistant.knowledge.page
        pages = (page(cited.address, number, quoted, user=visit.user) for number in cited.pages[:MOST_PAGES])
        drawn = visit.render("pages", pages=list(filter(None, pages)), name=cited.source)
        return {self.pictures: {"id": f"pages-{turn}-{result}-{source}", "html": drawn, "sent": uuid4().hex}}


def _choice(label: str, usual: str) -> Any:
    look: dict[str, Any] = {"container": False, "filterable": False, "scale": 0, "min_width": 0}
    return gr.Dropdown([(t(usual), "")], label=t(label), elem_id=label, **look)


def _context(visit: Visit, conversation: str, pin: str | None, attached: list[str]) -> Context:
    documents, zone = [pin] if pin else None, visit.zone.key
    return Context(
        conversation=conversation, documents=documents, attached=attached, user=visit.user, timezone=zone, waits=False
    )
