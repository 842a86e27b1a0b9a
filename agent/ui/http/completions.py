"""OpenAI's protocol, so that its clients use Switchboard as a model: /v1/chat/completions and /v1/models."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route

from agent.assistant import Assistant
from agent.errors import StoreError
from agent.records import Turn
from agent.runtime.messages import as_text
from agent.runtime.run import Run
from agent.runtime.threads import in_thread
from agent.ui.http.api import while_asked
from agent.ui.http.callers import Caller, RequestRefused
from knowledge.common.errors import Unavailable
from knowledge.common.status import Busy

Json = dict[str, Any]
MODEL = "switchboard"
MAX_BYTES = 2_000_000
READ = ("model", "messages", "stream", "stream_options", "timezone", "documents")
HARMLESS = (
    *("temperature", "top_p", "seed", "presence_penalty", "frequency_penalty", "reasoning_effort", "verbosity"),
    *("max_tokens", "max_completion_tokens", "parallel_tool_calls", "prediction", "service_tier", "store", "metadata"),
    *("user", "safety_identifier", "prompt_cache_key"),
)
"""They tune or label a model's sampling, and an answer means the same without them."""
USUAL: dict[str, list[object]] = {
    "n": [1],
    "tool_choice": ["none", "auto"],
    "response_format": [{"type": "text"}],
    "modalities": [["text"]],
}
"""The values of other parameters that ask for nothing more."""
STATUSES = {ValueError: 400, Busy: 429, StoreError: 503, Unavailable: 503}


def completions(assistant: Assistant) -> Mount:
    described = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}

    async def models(request: Request) -> Response:
        if (name := request.path_params.get("name")) not in (None, MODEL):
            return _unknown_model(name).openai_response()
        return JSONResponse(described if name else {"object": "list", "data": [described]})

    async def complete(request: Request) -> Response:
        try:
            body = await _body(request)
            run = await _begin(assistant, request.state.caller, body)
            head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(assistant.clock().timestamp()), "model": MODEL}
            if body.get("stream"):
                events = _events(
                    run, head, with_usage=bool(dict(body.get("stream_options") or {}).get("include_usage"))
                )
                return StreamingResponse(events, media_type="text/event-stream", headers={"x-accel-buffering": "no"})
            turn = await while_asked(run, request)
        except RequestRefused as refusal:
            return refusal.openai_response()
        except tuple(STATUSES) as fault:
            status = next(status for kind, status in STATUSES.items() if isinstance(fault, kind))
            return RequestRefused(status, str(fault)).openai_response()
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": as_text(turn)},
            "finish_reason": _finish(turn),
        }
        return JSONResponse(
            head | {"object": "chat.completion", "choices": [choice], "usage": _usage(turn)} | _extra(turn)
        )

    async def unknown(_: Request) -> Response:
        return RequestRefused(404, "There is only POST /v1/chat/completions, and GET /v1/models.").openai_response()

    routes = [Route("/chat/completions", complete, methods=["POST"]), Route("/models", models)]
    return Mount(
        "/v1", routes=[*routes, Route("/models/{name}", models), Route("/{_:path}", unknown, methods=["GET", "POST"])]
    )


async def _body(request: Request) -> Json:
    received = bytearray()
    async for piece in request.stream():
        received += piece
        if len(received) > MAX_BYTES:
            raise RequestRefused(413, f"The request is larger than the limit of {MAX_BYTES:,} bytes.")
    try:
        body = dict(json.loads(received))
    except (ValueError, TypeError, RecursionError):
        raise RequestRefused(400, "The body must be a JSON object.") from None
    if body.get("model") != MODEL:
        raise _unknown_model(body.get("model"))
    for name, value in body.items():
        if value and name not in (*READ, *HARMLESS) and value not in USUAL.get(name, ()):
            raise RequestRefused(400, f"Switchboard cannot honour {name}. Leave it out.", name, "unsupported_parameter")
    for name, kind in {"messages": list, "stream_options": dict, "timezone": str, "documents": list}.items():
        if not isinstance(body.get(name) or kind(), kind):
            raise RequestRefused(400, f"{name} has the wrong type.", name)
    contents = [message.get("content") for message in body.get("messages") or () if isinstance(message, dict)]
    parts = [part for content in contents[-1:] if isinstance(content, list) for part in content]
    if not all(isinstance(part, dict) and part.get("type") == "text" for part in parts):
        raise RequestRefused(400, "Switchboard reads only text in messages. Add files as documents.", "messages")
    return body


async def _begin(assistant: Assistant, caller: Caller, body: Json) -> Run:
    if caller.is_visitor:
        await in_thread(caller.admit, assistant.limits)
    return await assistant.abegin_reply(
        body.get("messages") or (),
        keep=caller.is_known,
        user=caller.user,
        timezone=body.get("timezone"),
        documents=body.get("documents") or None,
        waits=False,
    )


async def _events(run: Run, head: Json, *, with_usage: bool) -> AsyncIterator[str]:
    def chunk(delta: Json | None, finish: str | None = None, **more: object) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        return f"data: {json.dumps(head | {'object': 'chat.completion.chunk', 'choices': choices} | more)}\n\n"

    sent = ""
    async with aclosing(run.astream()) as events:
        yield chunk({"role": "assistant", "content": ""})
        async for event in events:
            if isinstance(event, str):
                sent += event
                yield chunk({"content": event})
            elif isinstance(event, Turn):
                whole = as_text(event)
                if rest := whole.removeprefix(sent) if whole.startswith(sent) else f"\n\n{whole}":
                    yield chunk({"content": rest})
                yield chunk({}, _finish(event), **_extra(event))
                if with_usage:
                    yield chunk(None, usage=_usage(event))
    yield "data: [DONE]\n\n"


def _unknown_model(name: object) -> RequestRefused:
    return RequestRefused(404, f"There is no model {str(name)[:80]!r}. Use {MODEL!r}.", "model", "model_not_found")


def _finish(turn: Turn) -> str:
    return "length" if any(result.incomplete == "length" for result in turn.results) else "stop"


def _usage(turn: Turn) -> Json:
    asked, written = (sum(getattr(call, f"{side}_tokens") for call in turn.model_calls) for side in ("input", "output"))
    return {"prompt_tokens": asked, "completion_tokens": written, "total_tokens": asked + written}


def _extra(turn: Turn) -> Json:
    values = [{"tool": result.tool, "ok": result.ok, "value": result.value} for result in turn.results]
    offers = [text for result in turn.results for text in result.suggestions]
    record = turn.model_dump(mode="json", include={"id", "decision"}) | {"results": values, "suggestions": offers}
    return {MODEL: record | {"waiting": [action.model_dump(mode="json") for action in turn.waiting]}}
