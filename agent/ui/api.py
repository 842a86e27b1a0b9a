"""The endpoints for programs: /route, /ask and /confirm, over HTTP and as MCP tools."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from time import perf_counter
from typing import Any

import gradio as gr
from gradio.events import api
from starlette.concurrency import run_in_threadpool

from agent.assistant import Assistant
from agent.run import Run
from agent.ui.asking import Caller
from agent.ui.visit import FAULTS, MAX_ID

Json = dict[str, Any]
ENVELOPE: Json = {"is_generating": False, "render_config": None, "changed_state_ids": [], "used_cache": None}
"""The rest of Gradio's reply."""


class Blocks(gr.Blocks):
    """Calls an endpoint directly, since JSON needs none of what Gradio does for components and their files.

    Gradio would also demand even the optional arguments of curl, and give an MCP client a Python repr for JSON.
    """

    async def process_api(self, block_fn: Any, inputs: list[Any], *_: Any, request: Any = None, **__: Any) -> Json:
        began = perf_counter()
        arguments = [*inputs, *(block.value for block in block_fn.inputs[len(inputs) :])]
        reply = await block_fn.fn(*arguments[: len(block_fn.inputs)], request=request)
        if "/gradio_api/mcp" in request.url.path:
            reply = json.dumps(reply, ensure_ascii=False)
        seconds = perf_counter() - began
        return {"data": [reply], "duration": seconds, "average_duration": seconds, **ENVELOPE}

    def freeze_configs(self) -> None:
        """Gradio works out every component's configuration again for each call, and ours never change."""
        for block in self.blocks.values():
            block.get_config = block.get_config().copy  # type: ignore[method-assign, assignment]


def add_endpoints(assistant: Assistant) -> None:
    """The docstrings below are what an MCP client's model reads."""

    @asynccontextmanager
    async def admitted(request: gr.Request | None, **texts: object) -> AsyncIterator[Caller]:
        assert request
        asker: Caller = request.state.asker
        try:
            _check(texts)
            if asker.is_visitor:
                await run_in_threadpool(asker.admit, assistant.limits)
            yield asker
        except tuple(FAULTS) as fault:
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
        async with admitted(request, message=message, conversation=conversation, timezone=timezone) as asker:
            decision = await run_in_threadpool(
                assistant.route,
                message or "",
                conversation=conversation or None,
                timezone=timezone,
                documents=_names(documents),
                user=asker.user,
            )
            return decision.model_dump(mode="json")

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
        async with admitted(request, message=message, conversation=conversation, timezone=timezone, tool=tool) as asker:
            begin = partial(
                assistant.begin,
                message or "",
                conversation=conversation if conversation and asker.is_known else None,
                timezone=timezone,
                tool=tool or None,
                documents=_names(documents),
                user=asker.user,
                keep=asker.is_known,
            )
            # To check the names of documents, it waits for the index.
            return await _finished(await run_in_threadpool(begin) if documents else begin())

    async def confirm(turn_id: str, approve: bool = True, request: gr.Request | None = None) -> Json:
        """Run or decline the actions that a turn is waiting on. Ask the user first.

        Args:
            turn_id: The id of a turn whose `waiting` is not empty.
            approve: True to run the actions, false to decline them.
        """
        async with admitted(request, turn_id=turn_id) as asker:
            if not isinstance(approve, bool):
                raise ValueError("approve must be true or false.")
            run = await run_in_threadpool(assistant.begin_confirmation, turn_id or "", approve, user=asker.user)
            return await _finished(run)

    for endpoint in (route, ask, confirm):
        # Outside the queue, one POST gives the answer, and an MCP call needs no client and no thread of its own.
        api(endpoint, queue=False, concurrency_limit=None)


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


async def _finished(run: Run) -> Json:
    turn = await run.finished()
    return turn.model_dump(mode="json") | {"waiting": [action.model_dump(mode="json") for action in turn.waiting]}
