"""The model stage: a model server plans the calls and restates each request. If it cannot, the local choice stands."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import Template

from agent import proposals
from agent.contract import Request, Tool
from agent.models.base import Model
from agent.models.history import shortened, tokens
from agent.proposals import Refused
from agent.records import Attempt, Call, Decision, Span
from agent.router.decisions import REASONS, DecisionBuilder, with_attempt
from agent.router.stages.model_reply import Proposal, UnusableReply, read_reply
from agent.router.toolset import Toolset
from agent.runtime.threads import in_thread
from knowledge.common.errors import Unavailable
from knowledge.common.status import Busy

PURPOSE = "route"
MESSAGE_CHARACTERS = 1500
TRUST = 0.8
"""How often a routing model is assumed to be right. It gives no probability of its own."""


class ModelStage:
    def __init__(self, model: Model, tools: Toolset) -> None:
        self._model, self._tools = model, tools
        self._offered = {name: tool for name, tool in tools.items() if tool.restating or not tool.refines}
        lines = (f"- {name}: {tool.description} {tool.restating}".strip() for name, tool in self._offered.items())
        template = Template(Path(__file__).with_name("prompt.txt").read_text(encoding="utf-8"))
        self._prompt = template.substitute(tools="\n".join(lines))

    @property
    def has_server(self) -> bool:
        return self._model.is_server

    def among(self, tools: Toolset) -> "ModelStage":
        return ModelStage(self._model, tools)

    async def decide(
        self, request: Request, local: Decision, builder: DecisionBuilder, *, always: bool = False
    ) -> Decision:
        """`local` is the choice to fall back on. With `always`, even a model that failed its trial names the tools."""
        replies: list[str] = []
        evidence = local.evidence.model_dump(include={"words", "example", "passage"})
        try:
            if not self.has_server:
                raise Refused(REASONS("no_server", request.language))
            is_trusted = await proposals.is_trusted(self._model, request)
            steps = await self._ask(request, await in_thread(self._holdings, request), "", replies)
        except Refused as refusal:
            builder.passes("model", "model_unused", str(refusal))
            names, reply = _names(local.calls), replies[0] if replies else None
            return builder.decides(
                "fallback", "fell_back", names, local.calls, local.confidence, local.scores, **evidence, reply=reply
            )
        calls = [_call(self._tools[step.tool], step, request, local, steps) for step in steps]
        if not is_trusted:
            return self._distrusted(request, calls, local, replies[0], always=always)
        proposals.judge(request, PURPOSE, checked=REASONS("plan_checked", request.language))
        scores = _weighed(local.scores, {call.tool for call in calls})
        confidence = min(1.0, sum(scores[tool] for tool in {call.tool for call in calls}))
        return builder.decides(
            "model", "named", _names(calls), calls, confidence, scores, passage=local.evidence.passage, reply=replies[0]
        )

    async def completed(self, call: Call, request: Request) -> Call:
        """A chain's later call with its input, which the model gives now that `request` has the steps before it."""
        with suppress(Refused):
            if await proposals.is_trusted(self._model, request) and any(step.value for step in request.steps):
                steps = await self._ask(request, "", f"Reply with the one step that is left, for {call.tool}.", [])
                for step in (step for step in steps if step.tool == call.tool and step.input):
                    proposals.judge(request, PURPOSE, checked=REASONS("plan_checked", request.language))
                    return _with_input(call, self._tools[call.tool], step.input or "")
        return call

    def _distrusted(
        self, request: Request, calls: list[Call], local: Decision, reply: str, *, always: bool
    ) -> Decision:
        proposals.judge(request, PURPOSE, refused=REASONS("untrusted", request.language))
        named = tuple(Call(tool=call.tool, input=request.message, span=call.span) for call in calls)
        evidence = local.evidence.model_copy(update={"untrusted": tuple(calls), "reply": reply})
        decision = local.model_copy(update={"evidence": evidence, "calls": named if always else local.calls})
        return with_attempt(decision, Attempt(stage="model", decided=False, reason="untrusted"))

    async def _ask(self, request: Request, holdings: str, task: str, replies: list[str]) -> list[Proposal]:
        async def check(reply: str) -> list[Proposal]:
            replies.append(request.model_calls[-1].reply)  # with its thinking
            try:
                return read_reply(reply, self._offered)
            except UnusableReply as fault:
                raise Refused(REASONS(fault.args[0], request.language, detail=fault.args[1])) from None

        message, half = request.message, MESSAGE_CHARACTERS // 2
        if len(message) > MESSAGE_CHARACTERS:
            message = f"{message[:half]} … {message[-half:]}"
        rest = [f"Today is {request.now:%A %Y-%m-%d}.", proposals.conversation(request), f"Message: {message}", task]
        room = self._model.prompt_tokens - sum(map(tokens, [self._prompt, *rest]))
        asked = "\n\n".join(filter(None, [shortened(holdings, room), *rest]))
        return await proposals.propose(self._model, request, PURPOSE, self._prompt, asked, check)

    def _holdings(self, request: Request) -> str:
        parts = []
        for name, tool in self._offered.items():
            with suppress(Unavailable, Busy):
                if held := tool.holdings and tool.holdings(replace(request, span=None)):
                    parts.append(f"What {name} holds:\n{held}")
        return "\n\n".join(parts)


def _call(tool: Tool, step: Proposal, request: Request, local: Decision, plan: Sequence[Proposal]) -> Call:
    """The call as proposed; the guard judges its input."""
    call = Call(tool=step.tool, input=request.message, span=_local_span(step.tool, local) if len(plan) > 1 else None)
    if not step.input:
        return call.model_copy(update={"chained": tool.takes_values and step is not plan[0]})
    if len(plan) > 1 and step.input != request.message and (start := request.message.find(step.input)) >= 0:
        # A request's own words mark its span, and are no rewriting.
        call = call.model_copy(update={"span": (start, start + len(step.input))})
        if not tool.restating:
            return call
    return _with_input(call, tool, step.input)


def _with_input(call: Call, tool: Tool, given: str) -> Call:
    is_beside = tool.restating and not tool.input_check
    return call.model_copy(update={"proposal" if is_beside else "input": given})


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
