"""The endpoints for programs: /route, /ask and /confirm, over HTTP and as MCP tools."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, cast
from uuid import uuid4

import gradio as gr
from gradio.events import api
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.assistant import Assistant
from agent.records import Turn
from agent.runtime.run import Run
from agent.runtime.threads import in_thread
from agent.ui.http.callers import Caller
from agent.ui.visit import FAULTS, MAX_ID

Json = dict[str, Any]
POSITIONAL = re.compile(r"/gradio_api/(?:run|api|call)/(route|ask|confirm)/?$")
ANSWERED_AT_ONCE = re.compile(r"/gradio_api/(?:(?:run|api)/ask|mcp(?:/http)?)/?$|/v1/chat/completions$")
DEFAULTS: dict[str, list[object]] = {"route": ["", "", "", None], "ask": ["", "", "", "", None], "confirm": ["", True]}

SESSION = uuid4().hex
"""Shared by the calls that are answered at once. Gradio would copy the whole page's state for each."""


class OptionalArguments:
    """Fills up a call's `data`. Gradio would demand even the optional arguments of curl."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (scope.get("method") == "POST" and (endpoint := POSITIONAL.search(scope["path"]))):
            return await self._app(scope, receive, send)
        body = await Request(scope, receive).body()
        with suppress(ValueError, TypeError, KeyError):  # Gradio says what is wrong with it.
            call = json.loads(body)
            if "/call/" not in scope["path"]:
                call |= {"session_hash": SESSION}
            body = json.dumps(call | {"data": call["data"] + DEFAULTS[endpoint[1]][len(call["data"]) :]}).encode()
        MutableHeaders(scope=scope)["content-length"] = str(len(body))
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)


class DisconnectMiddleware:
    """Tells the handlers when a client has gone, which Gradio does not always notice.

    A request's `state.left` is set if its client goes before the reply has ended, and `state.listeners` counts the open
    streams of each browser tab.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._listeners = app, Counter[str | None]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        Request(scope).state.listeners = self._listeners
        if scope["path"].endswith("/gradio_api/queue/data"):
            return await self._stream(scope, receive, send)
        if scope["method"] == "POST" and ANSWERED_AT_ONCE.search(scope["path"]):
            return await self._call(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        tab = Counter([Request(scope).query_params.get("session_hash")])
        self._listeners += tab
        try:
            await self._app(scope, receive, send)
        finally:
            self._listeners -= tab

    async def _call(self, scope: Scope, receive: Receive, send: Send) -> None:
        left = Request(scope).state.left = asyncio.Event()
        messages: asyncio.Queue[Message] = asyncio.Queue(1)

        async def listen() -> None:
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    left.set()
                await messages.put(message)

        async def reply(message: Message) -> None:
            if message["type"] == "http.response.body" and not message.get("more_body"):
                listening.cancel()
            await send(message)

        listening = asyncio.create_task(listen())
        try:
            await self._app(scope, messages.get, reply)
        finally:
            listening.cancel()


def add_endpoints(assistant: Assistant) -> None:
    """The docstrings below are what an MCP client's model reads."""

    @asynccontextmanager
    async def admitted(request: gr.Request | None, **texts: object) -> AsyncIterator[Caller]:
        assert request
        caller: Caller = request.state.caller
        try:
            _check(texts)
            if caller.is_visitor:
                await in_thread(caller.admit, assistant.limits)
            yield caller
        except FAULTS as fault:
            raise gr.Error(str(fault), print_exception=False) from None

    async def route(
        message: str,
        conversation: str = "",
        timezone: str = "",
        documents: list[str] | None = None,
        request: gr.Request | None = None,
    ) -> Json:
        """Choose the tools for a message and say why. Nothing is run or stored.

        Args:
            message: The message, in English or Chinese.
            conversation: The id of the conversation that it continues, if any.
            timezone: The asker's time zone, such as Europe/Berlin.
            documents: The collections and files to look in. Leave it out for all.
        """
        async with admitted(request, message=message, conversation=conversation, timezone=timezone) as caller:
            decision = await assistant.aroute(
                message or "",
                conversation=conversation or None,
                timezone=timezone,
                documents=_names(documents),
                user=caller.user,
                waits=False,
            )
            return _for(request, decision.model_dump(mode="json"))

    async def ask(
        message: str,
        conversation: str = "",
        timezone: str = "",
        tool: str = "",
        documents: list[str] | None = None,
        request: gr.Request | None = None,
    ) -> Json:
        """Answer a message with the right tool: documents, calculator, clock, weather, a language model and more.

        Args:
            message: The message, in English or Chinese.
            conversation: An id of your choice. Messages with the same id are one conversation.
            timezone: The asker's time zone, such as Europe/Berlin.
            tool: The name of a tool to use in place of the router's choice.
            documents: The collections and files to look in. Leave it out for all.
        """
        async with admitted(
            request, message=message, conversation=conversation, timezone=timezone, tool=tool
        ) as caller:
            run = await assistant.abegin(
                message or "",
                conversation=conversation if conversation and caller.is_known else None,
                timezone=timezone,
                tool=tool or None,
                documents=_names(documents),
                user=caller.user,
                keep=caller.is_known,
                waits=False,
            )
            return _for(request, _dumped(await while_asked(run, request)))

    async def confirm(turn_id: str, approve: bool = True, request: gr.Request | None = None) -> Json:
        """Run or decline the actions that a turn is waiting on. Ask the user first.

        Args:
            turn_id: The id of a turn whose `waiting` is not empty.
            approve: True to run the actions, false to decline them.
        """
        async with admitted(request, turn_id=turn_id) as caller:
            if not isinstance(approve, bool):
                raise ValueError("approve must be true or false.")
            return _for(request, _dumped(await assistant.aconfirm(turn_id or "", approve, user=caller.user)))

    for endpoint in (route, ask, confirm):
        # Outside the queue, one POST gives the answer, and an MCP call needs no client and no thread of its own.
        api(endpoint, queue=False, concurrency_limit=None)


async def while_asked(run: Run, request: gr.Request | Request | None) -> Turn:
    """A turn whose client has left is stopped, and its model call with it."""
    leaving = asyncio.create_task(getattr(request and request.state, "left", asyncio.Event()).wait())
    leaving.add_done_callback(lambda _: run.stop())
    try:
        return await run.finished()
    finally:
        leaving.cancel()


def _check(texts: dict[str, object]) -> None:
    """Gradio passes on whatever JSON it was sent."""
    for name, text in texts.items():
        if not isinstance(text, str | None):
            raise ValueError(f"{name} must be a string.")
        if name != "message" and len(text or "") > MAX_ID:
            raise ValueError(f"{name} is longer than the limit of {MAX_ID} characters.")


def _names(documents: object) -> list[str] | None:
    """Forms and MCP clients send an empty value for one that is left out."""
    if documents in (None, "", []):
        return None
    if not isinstance(documents, list) or not all(isinstance(name, str) for name in documents):
        raise ValueError("documents must be a list of strings.")
    return documents


def _for(request: gr.Request | None, reply: Json) -> Json:
    """Gradio would give an MCP client the reply's Python repr."""
    is_mcp = request and "/gradio_api/mcp" in request.url.path
    return cast(Json, json.dumps(reply, ensure_ascii=False)) if is_mcp else reply


def _dumped(turn: Turn) -> Json:
    return turn.model_dump(mode="json") | {"waiting": [action.model_dump(mode="json") for action in turn.waiting]}
