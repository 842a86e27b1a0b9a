"""The cascade: each stage in turn, until one is sure."""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from agent.contract import Request, Tool
from agent.language.negation import without_refusals
from agent.records import Attempt, Call, Decision
from agent.router import negation
from agent.router.classify.fitting import Embed
from agent.router.classify.tool_scores import ToolClassifier
from agent.router.decisions import DecisionBuilder, with_attempt
from agent.router.stages import amendments, rules
from agent.router.stages.classification import ClassifierStage
from agent.router.stages.clauses import clauses, starts_a_list
from agent.router.stages.corrections import CorrectionCache, Corrections, context_of, wording
from agent.router.stages.follow_ups import leans_back
from agent.router.stages.model import ModelStage
from agent.router.stages.parts import is_several
from agent.router.toolset import NO_TOOL, Toolset
from agent.router.vocabulary import is_courtesy
from agent.runtime.threads import in_thread
from knowledge.common.errors import Unavailable
from knowledge.common.status import Busy, Status

UNSURE = 0.7
"""Below this confidence a model server is asked, if there is one."""
POSSIBLE = 0.1
"""It is also asked where the tools that can use its reading, or the few-shot ones, have this much probability."""


class Cascade:
    """The one way from a request to a decision: `decide`, or `adecide` on an event loop."""

    def __init__(
        self,
        tools: Toolset,
        classifier: ToolClassifier,
        corrections: CorrectionCache,
        model_stage: ModelStage,
        mode: Literal["auto", "local", "model"],
    ) -> None:
        self.taught, self.few_shot = classifier.taught, classifier.few_shot
        self._owners = {wording(text): name for name, texts in self.taught.items() for text in texts}
        self.tools, self._classifier, self._corrections = tools, classifier, corrections
        self._classifier_stage, self._model_stage, self._mode = ClassifierStage(tools, classifier), model_stage, mode

    def with_routes(self, routes: Sequence[Tool], embed: Embed) -> "Cascade":
        """The cascade of a user who has routes of their own."""
        tools = Toolset([*self.tools.values(), *routes])
        classifier = self._classifier.with_routes(tools, {route.name: route.examples for route in routes}, embed)
        return Cascade(tools, classifier, self._corrections, self._model_stage.among(tools), self._mode)

    @property
    def status(self) -> Status:
        return self._classifier.router.fitter.status

    def prepare(self) -> None:
        self._classifier.prepare()

    def decide(self, request: Request, wait: Callable[[Coroutine[Any, Any, Decision]], Decision]) -> Decision:
        """`wait` runs the model stage, if it comes to that."""
        local = self.locally(request)
        return self._final(wait(self._by_model(request, local)) if self._wants_model(request, local) else local)

    @staticmethod
    async def adecide(of_user: Callable[[str], "Cascade"], request: Request, forced: str | None = None) -> Decision:
        """`of_user` finds the user's own cascade, in the same thread as its local stages."""

        def locally() -> tuple[Cascade, Decision]:
            return (own := of_user(request.user)), own.locally(request, forced)

        own, local = await in_thread(locally)
        return own._final(await own._by_model(request, local) if own._wants_model(request, local) else local)

    async def completed(self, call: Call, request: Request) -> Call:
        """A chain's later call, which no parser has proved, with the input that a model gives it."""
        return call if self._mode == "local" else await self._model_stage.completed(call, request)

    def scores(self, request: Request) -> dict[str, float]:
        """The local stages' view of a draft."""
        return self.locally(request).scores

    def guess(self, request: Request, *, by_rule: bool = False) -> list[str]:
        """The local stages' tools; while they are loading, those of the rule stage, if any."""
        is_ready = not by_rule and self._mode != "model" and self.status.state == "ready"
        decision = self.locally(request) if is_ready else self._by_rule(request, DecisionBuilder(self.tools))
        return [call.tool for call in self._final(decision).calls] if decision else []

    def locally(self, request: Request, forced: str | None = None) -> Decision:
        """Every stage but the model."""
        builder = DecisionBuilder(self.tools)
        if forced:
            return builder.decides("user", "picked", forced, [self._call_to(forced, request)], 1.0)
        corrections = self._corrections.of(request.user, self.tools)
        if same := corrections.same(request.message, context_of(request, self.tools)):
            return builder.decides("correction", "corrected", same.text, [self._call_to(same.tool, request)], 1.0)
        if self.taught and (route := self._owners.get(wording(request.message))):
            return builder.decides("rule", "own_example", route, [Call(tool=route, input=request.message)], 1.0)
        if self._mode == "model":
            decision = self._last_resort(request)
        else:
            decision = self._by_rule(request, builder) or self._with_route(request, builder)
        if corrected := self._by_paraphrase(request, corrections, decision):
            return corrected
        decision = self._refined(request, negation.without_declined(decision, request, self.tools, self._classifier))
        decision = decision.model_copy(update={"calls": tuple(self._filled(call, request) for call in decision.calls)})
        if self._doubt(request, decision) and not self._wants_model(request, decision):
            reason = "local_only" if self._mode == "local" else "no_server"
            return with_attempt(decision, Attempt(stage="model", decided=False, reason=reason))
        return decision

    def _wants_model(self, request: Request, local: Decision) -> bool:
        if self._mode == "model":
            return local.stage == "fallback"
        return self._mode == "auto" and self._model_stage.has_server and bool(self._doubt(request, local))

    async def _by_model(self, request: Request, local: Decision) -> Decision:
        *passed, last = local.evidence.attempts
        if doubt := self._doubt(request, local):
            passed.append(last.model_copy(update={"decided": False, "reason": doubt, "detail": local.calls[0].tool}))
        builder = DecisionBuilder(self.tools, passed)
        return self._refined(
            request, await self._model_stage.decide(request, local, builder, always=self._mode == "model")
        )

    def _final(self, decision: Decision) -> Decision:
        """Where there is no fallback, what would have been its call is dropped, and the record says so."""
        calls = tuple(call for call in decision.calls if call.tool != NO_TOOL)
        if calls == decision.calls:
            return decision
        attempt = Attempt(stage="fallback", decided=False, reason="no_tool", detail=", ".join(self.tools))
        return with_attempt(decision.model_copy(update={"calls": calls}), attempt)

    def _by_rule(self, request: Request, builder: DecisionBuilder) -> Decision | None:
        claims = [] if starts_a_list(request.message) else rules.claims(self.tools.values(), request)
        if not claims and (part := amendments.new_part(request)):
            request, claims = part, rules.claims(self.tools.values(), part)
        if not claims or is_several(clauses(request.message), request, self.tools[claims[0].tool]):
            builder.passes("rule", "unread")
            return None
        calls, reading = [claim.call(request) for claim in claims], claims[0].reading
        if reading.follows:
            return builder.decides("follow-up", "continues", reading.summary, calls, reading.confidence)
        return builder.decides(
            "rule", "read" if reading.is_proved else "likely", reading.summary, calls, reading.confidence
        )

    def _with_route(self, request: Request, builder: DecisionBuilder) -> Decision:
        """The classifier's choice; but a follow-up that no exact tool or other route takes stays with its route."""
        decision = self._classifier_stage.decide(request, builder)
        last = [call.tool for turn in request.history[-1:] for call in turn.decision.calls[-1:]]
        if not (last and last[0] in self.taught and self.tools[last[0]].reads_history):
            return decision
        is_open = all(call.tool in (last[0], *self.tools.open) for call in decision.calls)
        if request.attached or not (is_open and leans_back(request, self.tools)):
            return decision
        builder.retract()
        call = Call(tool=last[0], input=request.message, follows=True)
        return builder.decides("follow-up", "stays_with_route", last[0], [call], decision.confidence)

    def _by_paraphrase(self, request: Request, corrections: Corrections, decision: Decision) -> Decision | None:
        """A paraphrase is routed much as the corrected message was, so most messages need no embedding for this."""
        chosen = decision.calls[0].tool
        if len(decision.calls) > 1 or corrections.overruled.isdisjoint(
            self.tools.open if chosen in self.tools.open else [chosen]
        ):
            return None
        builder = DecisionBuilder(self.tools)
        with suppress(Unavailable, Busy):
            if close := corrections.close(request.message, context_of(request, self.tools)):
                correction, cosine = close
                call = self._call_to(correction.tool, request)
                corrected = builder.decides("correction", "corrected", correction.text, [call], cosine)
                return corrected.model_copy(update={"elapsed_ms": corrected.elapsed_ms + decision.elapsed_ms})
        return None

    def _last_resort(self, request: Request) -> Decision:
        """What stands if the model, always asked, gives nothing."""
        call, even = Call(tool=self.tools.fallback, input=request.message), 1 / len(self.tools)
        return DecisionBuilder(self.tools).decides(
            "fallback", "fell_back", self.tools.fallback, [call], even, dict.fromkeys(self.tools, even)
        )

    def _refined(self, request: Request, decision: Decision) -> Decision:
        """Hand each call to a tool that refines its own and can read it, such as a workflow that starts there."""
        for index, call in enumerate(decision.calls):
            part = replace(request, span=call.span)
            for claim in rules.claims(self.tools.values(), part, refining=call.tool)[: not call.proposal]:
                calls = (*decision.calls[:index], claim.call(part), *decision.calls[index + 1 :])
                scores = decision.scores | {claim.tool: decision.scores.get(call.tool, 0), call.tool: 0.0}
                decision = decision.model_copy(update={"calls": calls, "scores": scores})
        return decision

    def _filled(self, call: Call, request: Request) -> Call:
        """A call to a typed tool, with the arguments that code can prove."""
        tool = self.tools.get(call.tool)
        if not (tool and tool.input_check and tool.input_check.extract):
            return call
        reading = tool.input_check.extract(replace(request, span=call.span))
        return call.model_copy(update={"input": reading.expression, "proved": reading.is_proved})

    def _call_to(self, tool: str, request: Request) -> Call:
        """A call to a tool that the user chose. Its parser still extracts what it can."""
        claim = rules.extraction(self.tools[tool], request)
        return claim.call(request) if claim else Call(tool=tool, input=request.message)

    def _doubt(self, request: Request, decision: Decision) -> str | None:
        """Why a model might do better than code has, as a key of reasons.toml."""
        unproved = [self.tools.get(call.tool) for call in decision.calls if not call.proved]
        if decision.stage not in ("rule", "follow-up", "classifier") or not unproved:
            return None
        if decision.evidence.attempts[-1].reason == "declined" or is_courtesy(request.message):
            return None
        if any(tool and tool.restating for tool in unproved):
            return "unproved"
        exact = sum(score for tool, score in decision.scores.items() if tool not in self.tools.open)
        if decision.stage == "classifier" and decision.confidence < UNSURE and 1 - exact < UNSURE:
            return "unsure"
        is_talk = any(call.tool == self.tools.fallback and not call.proved for call in decision.calls)
        if is_talk and self._is_near_miss(request, decision):
            return "near_miss"
        return "may_be_exact" if is_talk and self._may_be_exact(request, decision) else None

    def _is_near_miss(self, request: Request, decision: Decision) -> bool:
        """A few examples cover a route thinly, so its description may say more. A refusal is no request for it."""
        names = self.few_shot.router.fitter.routes if self.few_shot else []
        is_near = sum(decision.scores[name] for name in names) >= POSSIBLE
        return is_near and without_refusals(request.message) == request.message

    def _may_be_exact(self, request: Request, decision: Decision) -> bool:
        """Whether what went to the fallback may be for a tool that can use a model's reading."""
        readers = [tool for tool in self.tools.values() if tool.restating]
        if sum(decision.scores.get(tool.name, 0) for tool in readers) >= POSSIBLE or decision.evidence.possible:
            return True
        if any(request.earlier(tool.name) for tool in readers) and leans_back(request, self.tools):
            return True
        return any(tool.input_check and tool.input_check.is_possible(request) for tool in readers)
