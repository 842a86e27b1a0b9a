"""The model stage: a model server names the tool. If it cannot, the local choice stands."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from string import Template

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from agent.contract import Request, Tool
from agent.errors import StoreError
from agent.models.base import Model, ModelError, OnlyThought, Reply
from agent.records import Call, Decision, Span
from agent.router.reply import Proposal, Unusable, read_reply
from agent.router.toolset import Toolset
from agent.router.trail import Trail
from knowledge.status import Busy

TIMEOUT = 10
MAX_TOKENS, THINKING_TOKENS = 400, 4000
"""Thinking counts against a reply's limit, so a model that has once used it up that way gets the larger."""
MESSAGE_CHARACTERS = 1500
EARLIER_CHARACTERS = 200
TRUST = 0.8
"""How often a routing model is assumed to be right. It gives no probability of its own."""


class ModelStage:
    def __init__(self, model: Model, tools: Toolset, timeout: float) -> None:
        self._model, self._timeout = model, min(timeout, TIMEOUT)
        self._tools = tools
        self._offered = {name: tool for name, tool in tools.items() if not tool.refines}
        self._thinks = False
        self._prompt = Template(Path(__file__).with_name("prompt.txt").read_text(encoding="utf-8"))

    @property
    def has_server(self) -> bool:
        return self._model.is_server

    def among(self, tools: Toolset) -> "ModelStage":
        return ModelStage(self._model, tools, self._timeout)

    async def decide(self, request: Request, local: Decision, trail: Trail) -> Decision:
        """`local` is the choice to fall back on."""
        raw = None
        evidence = local.evidence.model_dump(include={"words", "example", "passage"})
        try:
            raw = await self._ask(request, local)
            proposals = read_reply(raw, self._offered)
        except Unusable as fault:
            trail.passes("model", *fault.args)
            names = _names(local.calls)
            return trail.decides(
                "fallback", "fell_back", names, local.calls, local.confidence, local.scores, **evidence, reply=raw
            )
        calls = [_call(self._tools[p.tool], p, request, local, alone=len(proposals) == 1) for p in proposals]
        scores = _weighed(local.scores, {call.tool for call in calls})
        confidence = min(1.0, sum(scores[tool] for tool in {call.tool for call in calls}))
        return trail.decides(
            "model", "named", _names(calls), calls, confidence, scores, passage=local.evidence.passage, reply=raw
        )

    async def _ask(self, request: Request, local: Decision) -> str:
        if not self._model.is_server:
            raise Unusable("no_server", "")
        try:
            async with asyncio.timeout(self._timeout):
                reply = await self._write(self._messages(request, local), request.user)
        except TimeoutError:
            raise Unusable("model_slow", f"{self._timeout:g}") from None
        except (ModelError, Busy, StoreError) as error:
            raise Unusable("model_failed", str(error)) from None
        return reply.raw

    async def _write(self, messages: list[BaseMessage], user: str) -> Reply:
        if not self._thinks:
            with suppress(OnlyThought):
                return await self._model.write(messages, user=user, max_tokens=MAX_TOKENS)
            self._thinks = True
        return await self._model.write(messages, user=user, max_tokens=THINKING_TOKENS)

    def _messages(self, request: Request, local: Decision) -> list[BaseMessage]:
        # The earlier turn is told, not replayed: a router that is shown a dialogue starts to take part in it.
        context = []
        if request.history:
            earlier = request.history[-1]
            context.append(f"The user's previous message was {earlier.query[:EARLIER_CHARACTERS]!r}.")
            context += [f"{r.tool} gave {(r.value or 'an answer')[:EARLIER_CHARACTERS]}." for r in earlier.results]
        if local.evidence.passage:
            covered = any(
                local.scores[t.name] > local.scores.get(self._tools.fallback, 0.5) for t in self._tools.checked
            )
            context.append(f"The user's documents {'seem' if covered else 'do not seem'} to cover the message.")
        tools = "\n".join(f"- {name}: {tool.description}" for name, tool in self._offered.items())
        message, half = request.message, MESSAGE_CHARACTERS // 2
        if len(message) > MESSAGE_CHARACTERS:
            message = f"{message[:half]} … {message[-half:]}"
        checks = {name: tool.input_check for name, tool in self._offered.items() if tool.input_check}
        inputs = "".join(f"For the {name}, input is {check.instruction}.\n" for name, check in checks.items())
        prompt = self._prompt.substitute(tools=tools, inputs=inputs, context=" ".join(context))
        return [SystemMessage(prompt), HumanMessage(message)]


def _call(tool: Tool, proposal: Proposal, request: Request, local: Decision, *, alone: bool) -> Call:
    """The call as proposed; the guard judges its input."""
    input, span = proposal.input or request.message, _local_span(proposal.tool, local)
    if not alone and input != request.message and (start := request.message.find(input)) >= 0:
        # The prompt asks for each request's own words: they mark its span, and are no rewriting.
        span = (start, start + len(input))
        input = input if tool.input_check else request.message
    return Call(tool=proposal.tool, input=input, span=span)


def _local_span(tool: str, local: Decision) -> Span | None:
    spans = [call.span for call in local.calls if call.tool == tool]
    return spans[0] if len(spans) == 1 else None


def _weighed(scores: Mapping[str, float], named: set[str]) -> dict[str, float]:
    """The local scores after the model's vote, by Bayes's rule."""
    against = (1 - TRUST) / max(len(scores) - 1, 1)
    odds = {tool: max(score, 0.02) * (TRUST if tool in named else against) for tool, score in scores.items()}
    return {tool: value / sum(odds.values()) for tool, value in odds.items()}


def _names(calls: Sequence[Call]) -> str:
    return ", ".join(call.tool for call in calls)
