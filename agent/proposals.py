"""A model proposes, and code checks. Every call to a model goes through here, and ends up on the turn's record."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

import json_repair
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from agent.contract import Request
from agent.errors import StoreError
from agent.models.base import Model, ModelError, OnlyThought, Reply
from agent.models.history import shortened, tokens
from agent.records import ModelCall, Result
from agent.text import Phrases, plain
from knowledge.common.status import Busy

T = TypeVar("T")
say = Phrases(Path(__file__).with_name("proposals.toml"))

MOST_CALLS = 4
"""Proposals in one turn."""
MAX_TOKENS, THINKING_TOKENS = 600, 4000
"""Thinking counts against a reply's limit, so a model that has once used it up that way gets the larger."""
LONGEST_KEPT = 6000
TURNS, TURN_TOKENS = 4, 220
FENCE = re.compile(r"```\w*")


class Refused(Exception):
    """The model gave nothing that can be used. The message says why, as a plain sentence in the user's language."""


async def is_trusted(model: Model, request: Request) -> bool:
    """Whether the model's readings may become answers: it is on a server, and has passed its trial."""
    return model.is_server and not request.is_replay and await model.passes_trial(request.user, waits=request.waits)


async def write(model: Model, request: Request, purpose: str, messages: Sequence[BaseMessage], **options: Any) -> Reply:
    """`Model.write` for this request's user and language, with the call put on record however it ends."""
    asked, began = messages[-1].text[:LONGEST_KEPT], perf_counter()
    noted: dict[str, Any] = {"input_tokens": sum(tokens(message.text) for message in messages)}
    options = {"user": request.user, "language": request.language, "queued": request.queued, **options}
    try:
        reply = await model.write(messages, **options)
        noted |= {"reply": reply.raw[:LONGEST_KEPT], "output_tokens": tokens(reply.raw)}
        if usage := reply.message and reply.message.usage_metadata:
            noted |= {"input_tokens": usage["input_tokens"], "output_tokens": usage["output_tokens"]}
        return reply
    except (ModelError, Busy) as error:
        noted["refused"] = str(error)
        raise
    finally:
        if model.status.state != "off":
            noted["elapsed_ms"] = (perf_counter() - began) * 1000
            name = (model.is_server and options.get("name")) or model.status.name
            request.model_calls.append(ModelCall(purpose=purpose, model=name, asked=asked, **noted))


def judge(request: Request, purpose: str, *, checked: str = "", refused: str = "") -> None:
    """Notes what code made of the latest call for this purpose."""
    calls = request.model_calls
    for at in [at for at, call in enumerate(calls) if call.purpose == purpose][-1:]:
        calls[at] = calls[at].model_copy(update={"checked": checked, "refused": refused})


async def propose(
    model: Model, request: Request, purpose: str, fixed: str, asked: str, check: Callable[[str], Awaitable[T]]
) -> T:
    """What `check` makes of the model's reply. Both raise `Refused`. The `fixed` part comes first, to be cached."""
    if len(request.model_calls) >= MOST_CALLS:
        raise Refused(say("too_many_calls", request.language, most=MOST_CALLS))
    try:
        return await check(await _reply(model, request, purpose, [SystemMessage(fixed), HumanMessage(asked)]))
    except Refused as refusal:
        judge(request, purpose, refused=str(refusal))
        raise


def json_in(reply: str, request: Request) -> dict[str, Any]:
    """The one JSON object of a reply, whatever fences or words stand around it."""
    with suppress(ValueError, RecursionError):
        # Through bytes, since JSON can spell half of a surrogate pair, which no record could hold.
        whole = json_repair.repair_json(FENCE.sub("", reply[:LONGEST_KEPT]), ensure_ascii=False)
        if isinstance(found := json_repair.loads(whole.encode(errors="replace").decode()), dict) and found:
            return found
    raise Refused(say("not_json", request.language))


def conversation(request: Request) -> str:
    """The recent turns and this turn's earlier steps, told and not replayed: a model that is shown a chat joins it."""
    lines = []
    for turn in request.history[-TURNS:]:
        lines += [f"User: {shortened(turn.query, TURN_TOKENS // 2)}", *map(_told, turn.results[-2:])]
    earlier = "\n".join(["Earlier turns:", *lines]) if lines else ""
    steps = "\n".join(["Steps already done for this message:", *map(_told, request.steps)]) if request.steps else ""
    return "\n\n".join(filter(None, [earlier, steps]))


def _told(result: Result) -> str:
    if not result.ok:
        return f"{result.tool} gave no answer."
    # A quote's passage has the conditions of its figures; any other text starts with the value and how it was read.
    text = result.sources[0].text if result.value and result.sources else plain(result.text)
    said = f"{result.value} — {text}" if result.value and result.value != result.text else text
    return f"{result.tool}: {' '.join(shortened(said, TURN_TOKENS * (2 if result.sources else 1)).split())}"


async def _reply(model: Model, request: Request, purpose: str, messages: Sequence[BaseMessage]) -> str:
    try:
        async with asyncio.timeout(model.timeout):
            if not model.thinks:
                with suppress(OnlyThought):
                    return (await write(model, request, purpose, messages, max_tokens=MAX_TOKENS)).text
                model.thinks = True
            return (await write(model, request, purpose, messages, max_tokens=THINKING_TOKENS)).text
    except TimeoutError:
        raise Refused(say("slow", request.language, seconds=model.timeout)) from None
    except (ModelError, Busy, StoreError) as error:
        raise Refused(str(error)) from None


def grounds(request: Request) -> list[str]:
    """The texts that a proposal's figures may come from: the user's words, and what tools have worked out or cited."""
    turns = request.history[-TURNS:]
    results = [*(result for turn in turns for result in turn.results), *request.steps]
    found = [result for result in results if result.ok and result.value and (result.values or result.sources)]
    cited = [source.text for result in found for source in result.sources]
    return [request.message, *(turn.query for turn in turns), *(result.value or "" for result in found), *cited]
