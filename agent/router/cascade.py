"""The cascade: each stage in turn, until one is sure."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from agent.models.base import Model
from agent.records import Attempt, Call, Decision
from agent.router import amendments, rules
from agent.router.classified import ClassifierStage
from agent.router.classifier import Classifier
from agent.router.clauses import clauses, starts_a_list
from agent.router.corrections import CorrectionCache, Corrections
from agent.router.guard import CALCULATOR
from agent.router.judge import Judge
from agent.router.model import ModelStage
from agent.router.parts import is_several
from agent.router.trail import Trail, with_attempt
from agent.router.verdict import OPEN
from agent.settings import Settings
from agent.store import Store
from agent.tools import calculator
from agent.tools.base import Request, Tool
from knowledge import Knowledge
from knowledge.encoder import Encoder
from knowledge.errors import Unavailable
from knowledge.status import Busy, Status

UNSURE = 0.7
"""Below this confidence a model server is asked, if there is one."""
SHORT = 80
"""The parsers read this many characters in about the time that it takes to hand them to a thread."""


class Router:
    def __init__(
        self,
        settings: Settings,
        tools: Mapping[str, Tool],
        encoder: Encoder,
        knowledge: Knowledge,
        model: Model,
        store: Store,
    ) -> None:
        self._mode, self._has_server = settings.router, model.is_server
        self._tools, self._encoder, self._knowledge, self._store = tools, encoder, knowledge, store
        self._classifier = Classifier({name: t.examples for name, t in tools.items()}, encoder, settings.cache_dir)
        self._classifier_stage = ClassifierStage(tools, self._classifier, Judge(self._classifier, encoder, knowledge))
        self._model_stage = ModelStage(model, tools, settings.model_timeout)
        self._corrections = CorrectionCache(store, encoder, list(tools))

    @property
    def status(self) -> Status:
        return self._classifier.status

    def prepare(self) -> None:
        with suppress(Unavailable):  # The status has the cause, and the n-grams route alone meanwhile.
            self._classifier.load()

    async def decide(self, request: Request, forced: str | None = None) -> Decision:
        at_once = None if forced else self._without_waiting(request)
        decision = at_once or await asyncio.to_thread(self.decide_locally, request, forced)
        return await self.ask_model(request, decision) if self.wants_model(request, decision) else decision

    def decide_locally(self, request: Request, forced: str | None = None) -> Decision:
        """Every stage but the model."""
        trail = Trail(self._tools)
        if forced:
            return trail.decides("user", "picked", forced, [self._call_to(forced, request)], 1.0)
        lessons = self._corrections.of(request.user)
        if same := lessons.same(request.message):
            return trail.decides("correction", "corrected", same.text, [self._call_to(same.tool, request)], 1.0)
        if self._mode == "model":
            decision = self._last_resort(request)
        else:
            decision = self._by_rule(request, trail) or self._classifier_stage.decide(request, trail)
        if corrected := self._by_paraphrase(request, lessons, decision):
            return corrected
        decision = self._refined(request, decision)
        if _doubt(request, decision) and not self.wants_model(request, decision):
            reason = "local_only" if self._mode == "local" else "no_server"
            return with_attempt(decision, Attempt(stage="model", decided=False, reason=reason))
        return decision

    def wants_model(self, request: Request, local: Decision) -> bool:
        if self._mode == "model":
            return local.stage == "fallback"
        return self._mode == "auto" and self._has_server and bool(_doubt(request, local))

    async def ask_model(self, request: Request, local: Decision) -> Decision:
        *passed, last = local.evidence.attempts
        if doubt := _doubt(request, local):
            passed.append(last.model_copy(update={"decided": False, "reason": doubt, "detail": local.calls[0].tool}))
        return self._refined(request, await self._model_stage.decide(request, local, Trail(self._tools, passed)))

    def guess(self, request: Request) -> list[str]:
        """The local stages' tools; while they are loading, those of the rule stage, if any."""
        if self._mode != "model" and self.status.state == self._knowledge.status.state == "ready":
            return [call.tool for call in self.decide_locally(request).calls]
        decision = self._by_rule(request, Trail(self._tools))
        return [call.tool for call in decision.calls] if decision else []

    def _without_waiting(self, request: Request) -> Decision | None:
        """The rule stage's decision, if it is quick to make and no other stage could overrule it."""
        is_quick = len(request.message) <= SHORT and self.status.state == "ready" and self._store.is_at_hand
        if not is_quick or self._mode == "model" or self._corrections.of(request.user).overruled:
            return None
        decision = self._by_rule(request, Trail(self._tools))
        return decision and self._refined(request, decision)

    def _by_rule(self, request: Request, trail: Trail) -> Decision | None:
        claims = [] if starts_a_list(request.message) else rules.claims(self._tools.values(), request)
        if not claims and (part := amendments.new_part(request)):
            request, claims = part, rules.claims(self._tools.values(), part)
        if not claims or is_several(clauses(request.message), request, self._tools[claims[0].tool]):
            trail.passes("rule", "unread")
            return None
        calls, summary = [claim.call(request) for claim in claims], claims[0].reading.summary
        if claims[0].reading.follows:
            return trail.decides("follow-up", "continues", summary, calls, rules.CONFIDENCE)
        return trail.decides("rule", "read", summary, calls, rules.CONFIDENCE)

    def _by_paraphrase(self, request: Request, lessons: Corrections, decision: Decision) -> Decision | None:
        """A paraphrase is routed much as the corrected message was, so most messages need no embedding for this."""
        chosen = decision.calls[0].tool
        if len(decision.calls) > 1 or lessons.overruled.isdisjoint(OPEN if chosen in OPEN else [chosen]):
            return None
        trail = Trail(self._tools)
        with suppress(Unavailable, Busy):
            if close := lessons.close(request.message, self._encoder.embed(request.message)):
                correction, cosine = close
                call = self._call_to(correction.tool, request)
                corrected = trail.decides("correction", "corrected", correction.text, [call], cosine)
                return corrected.model_copy(update={"elapsed_ms": corrected.elapsed_ms + decision.elapsed_ms})
        return None

    def _last_resort(self, request: Request) -> Decision:
        """What stands if the model, always asked, gives nothing."""
        call, even = Call(tool="llm", input=request.message), 1 / len(self._tools)
        return Trail(self._tools).decides(
            "fallback", "fell_back", "llm", [call], even, dict.fromkeys(self._tools, even)
        )

    def _refined(self, request: Request, decision: Decision) -> Decision:
        """Hand each call to a tool that refines its own and can read it, such as a workflow that starts there."""
        for index, call in enumerate(decision.calls):
            part = replace(request, span=call.span)
            for claim in rules.claims(self._tools.values(), part, refining=call.tool)[:1]:
                calls = (*decision.calls[:index], claim.call(part), *decision.calls[index + 1 :])
                scores = decision.scores | {claim.tool: decision.scores[call.tool], call.tool: 0.0}
                decision = decision.model_copy(update={"calls": calls, "scores": scores})
        return decision

    def _call_to(self, tool: str, request: Request) -> Call:
        """A call to a tool that the user chose. Its parser still extracts what it can."""
        claim = rules.claim_of(self._tools[tool], request)
        return claim.call(request) if claim else Call(tool=tool, input=request.message)


def _doubt(request: Request, decision: Decision) -> str | None:
    """Why a model might do better than the classifier, as a key of reasons.toml."""
    if decision.stage != "classifier":
        return None
    # No model knows the documents, so doubt between `rag` and `llm` alone is not its to settle.
    if decision.confidence < UNSURE and sum(decision.scores[tool] for tool in OPEN) < UNSURE:
        return "unsure"
    unread = any(call.tool == CALCULATOR and call.input == request.message for call in decision.calls)
    return "no_expression" if unread and calculator.numbers_in(request.message) else None
