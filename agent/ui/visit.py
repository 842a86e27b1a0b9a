"""What the page's routes share: who sent the request, how to word the reply, and how to send it."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Annotated, Any, BinaryIO
from zoneinfo import ZoneInfo

from fastapi import Body, Depends, Request
from pydantic import Field
from sse_starlette import EventSourceResponse
from starlette.background import BackgroundTask

from agent.assistant import Assistant
from agent.errors import StoreError
from agent.models.connection import Connectable
from agent.router.toolset import Toolset
from agent.text import Language
from agent.threads import in_thread
from agent.ui.callers import Caller, Refused
from agent.ui.view import WORDS, View
from knowledge.errors import Unavailable
from knowledge.phrases import worded
from knowledge.reading import MEGABYTE
from knowledge.scopes import MAX_NAMES
from knowledge.status import Busy

FAULTS: dict[type[Exception], int] = {ValueError: 400, Busy: 429, StoreError: 503, Unavailable: 503, OSError: 507}
"""The errors whose words are meant for the user, each with its HTTP status."""
MAX_ID = 200
MAX_NAME = 500

Reply = dict[str, Any]
"""For the scripts: `fill` maps element ids to their new content, `file` is a download, and `error` a sentence."""
Id = Annotated[str, Body(embed=True, min_length=1, max_length=MAX_ID)]
OptionalId = Annotated[str | None, Body(embed=True, max_length=MAX_ID)]
Text = Annotated[str, Body(embed=True)]
Names = Annotated[list[Annotated[str, Field(max_length=MAX_NAME)]] | None, Body(embed=True, max_length=MAX_NAMES)]


@dataclass(frozen=True)
class Visit:
    assistant: Assistant
    view: View
    caller: Caller
    language: Language
    zone: ZoneInfo
    loop: asyncio.AbstractEventLoop
    """The server's, which the turns run on."""

    @property
    def user(self) -> str:
        return self.caller.user

    @property
    def tools(self) -> Toolset:
        """With the user's routes, as they were last read."""
        return self.assistant.routes.known(self.user).cascade.tools

    def admit(self, kind: str = "messages", times: int = 1) -> None:
        try:
            self.caller.admit(self.assistant.limits, kind, times)
        except Busy:
            raise Busy(self.say("too_often")) from None

    def say(self, key: str, **values: object) -> str:
        return WORDS(key, self.language, **values)

    def render(self, template: str, **values: object) -> str:
        model = self.assistant.model
        values["offers_model"] = isinstance(model, Connectable) and not (model.is_server or self.caller.is_visitor)
        return self.view.render(template, self.language, self.tools, zone=self.zone, caller=self.caller, **values)


def page_language(request: Request) -> Language:
    return "zh" if request.headers.get("x-language", "").lower().startswith("zh") else "en"


async def _visit(request: Request) -> Visit:
    caller: Caller = request.state.caller
    language = page_language(request)
    if not caller.is_known:
        raise Refused(401, WORDS("unknown_visitor", language))
    try:
        zone = ZoneInfo(request.headers.get("x-timezone", ""))
    except (KeyError, ValueError, OSError):  # A browser may name a zone that is not in the database.
        zone = ZoneInfo("UTC")
    state = request.app.state
    return Visit(state.assistant, state.view, caller, language, zone, asyncio.get_running_loop())


Visiting = Annotated[Visit, Depends(_visit)]


def streamed(
    visit: Visit, replies: AsyncIterator[Reply], afterwards: BackgroundTask | None = None
) -> EventSourceResponse:
    """Send each reply as it comes. `afterwards` runs even if the browser leaves before the first."""

    async def events() -> AsyncIterator[str]:
        try:
            async for reply in replies:
                yield json.dumps(reply)
        except tuple(FAULTS) as fault:
            yield json.dumps({"error": worded(fault, visit.language)})

    return EventSourceResponse(events(), background=afterwards)


async def received(request: Request, visit: Visit, name: str, limit: int) -> BinaryIO:
    """The request's body, for the caller to close. The file has no name, so not even a crash leaves it behind."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(await in_thread(_nameless_file))
        async for chunk in request.stream():
            if file.tell() + len(chunk) > limit:
                raise Refused(413, visit.say("too_large", name=name, limit=limit // MEGABYTE))
            await in_thread(file.write, chunk)
        on_failure.pop_all()
    file.seek(0)
    return file


def _nameless_file() -> BinaryIO:
    return TemporaryFile(prefix="switchboard-")
