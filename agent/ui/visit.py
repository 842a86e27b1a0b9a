"""What every event's handler is given: who is asking, and how to word the reply."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, cast
from zoneinfo import ZoneInfo

import gradio as gr
from pydantic import Field

from agent.assistant import Assistant
from agent.errors import StoreError
from agent.models.connection import ConnectableModel
from agent.records import Turn
from agent.router.toolset import Toolset
from agent.text import Language
from agent.ui.http.callers import Caller
from agent.ui.inbox import Inbox, SentFile
from agent.ui.view import WORDS, View
from knowledge.common.errors import Unavailable
from knowledge.common.status import Busy
from knowledge.reading import MEGABYTE

FAULTS = (ValueError, Busy, StoreError, Unavailable, OSError)
"""The errors whose words are meant for the user."""
MAX_ID = 200
Id = Annotated[str, Field(min_length=1, max_length=MAX_ID)]
Short = Annotated[str | None, Field(max_length=2000)]
"""The value of a field that may be empty."""


class Visit:
    def __init__(self, assistant: Assistant, view: View, request: gr.Request) -> None:
        self.assistant, self.view, self.request = assistant, view, request
        self.caller: Caller = request.state.caller
        self.user, self.inbox = self.caller.user, cast(Inbox, request.app.state.inbox)
        self.language: Language = "zh" if request.headers.get("x-language", "").lower().startswith("zh") else "en"
        self.loop = asyncio.get_running_loop()
        try:
            self.zone = ZoneInfo(request.headers.get("x-timezone", ""))
        except (KeyError, ValueError, OSError):  # A browser may name a zone that is not in the database.
            self.zone = ZoneInfo("UTC")

    @property
    def is_watching(self) -> bool:
        """Whether this tab still receives its events' replies."""
        return self.request.session_hash in self.request.state.listeners

    @property
    def tools(self) -> Toolset:
        """With the user's routes, as they were last read."""
        return self.assistant.routes.known(self.user).cascade.tools

    @property
    def connection(self) -> ConnectableModel | None:
        """Only the local user may connect a model."""
        model = self.assistant.model  # `gradio app.py` imports its class anew, so `isinstance` would not know it.
        return cast(ConnectableModel, model) if hasattr(model, "connect") and not self.caller.is_visitor else None

    def turns(self, conversation: str, last: int | None = None) -> list[Turn]:
        """As they were asked. 0.1.0 stored them in the order in which they ended."""
        return sorted(self.assistant.store.turns(self.user, conversation, last), key=lambda turn: turn.created)

    def scopes(self, chosen: Sequence[str]) -> list[tuple[str, str]]:
        """The collections and the files as a list's choices, with those that are `chosen`. This never waits."""
        documents, knowledge = [], self.assistant.knowledge
        with suppress(Unavailable):
            documents = knowledge.documents(user=self.user) if knowledge.status.state == "ready" else []
        collections = sorted({each.collection for each in documents if each.collection}, key=str.casefold)
        files = sorted({each.name for each in documents}.union(chosen).difference(collections))
        return [*((f"📁 {name}", name) for name in collections), *zip(files, files, strict=True)]

    def read(self, sent: SentFile, limit: int) -> bytes:
        if not (file := self.inbox.take(self.user, sent)):
            raise ValueError(self.say("send_again", name=sent.orig_name))
        with file:
            if max(sent.size, len(content := file.read(limit + 1))) > limit:
                raise ValueError(self.say("too_large", name=sent.orig_name, limit=limit // MEGABYTE))
        return content

    def admit(self, kind: str = "messages", times: int = 1) -> None:
        try:
            self.caller.admit(self.assistant.limits, kind, times)
        except Busy:
            raise Busy(self.say("too_often")) from None

    def say(self, key: str, **values: object) -> str:
        return WORDS(key, self.language, **values)

    def render(self, template: str, **values: object) -> str:
        values |= {"zone": self.zone, "caller": self.caller, "connection": self.connection}
        return self.view.render(template, self.language, self.tools, **values)
