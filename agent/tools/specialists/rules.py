"""The rules that a specialist's model works under. Code enforces each, whatever the model asks for."""

import json
from collections.abc import Awaitable, Callable, Mapping
from time import perf_counter
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ToolCallRequest
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.types import interrupt
from referencing import Registry

from agent import proposals
from agent.contract import Request
from agent.models.base import Model, ModelError
from agent.models.faults import brief
from agent.records import Action, Step, StepStatus
from agent.tools.specialists.connection import Session
from agent.tools.specialists.failure import Failure, say
from agent.tools.specialists.progress import SpecialistState
from agent.tools.specialists.roster import SpecialistEntry

MOST_CHARACTERS = 20_000
MOST_CALLS = 10
"""In one step."""
UNREADABLE = "(not JSON)"


class Declined(Exception):
    """The user said no to a part. The model is not asked again: it might try that another way."""


class Rules(AgentMiddleware):
    def __init__(
        self,
        entry: SpecialistEntry,
        model: Model,
        sessions: Mapping[str, Session],
        request: Request,
        progress: SpecialistState,
    ) -> None:
        """`sessions` has the session that serves each of the specialist's tools, by the tool's name."""
        self._names = {session.tools[name].name: name for name, session in sessions.items()}
        """The servers' names for the model's functions."""
        self.own_tools = {function: sessions[name].tools[name] for function, name in self._names.items()}
        self._entry = entry
        self._model = model
        self._sessions = sessions
        self._request = request
        self._progress = progress
        self._failure: Failure | None = None

    async def awrap_model_call(self, request: ModelRequest, handler: object) -> AIMessage:
        """Go on only within the limits, and through the model's own queue, cap and retries."""
        self._check_limits(_this_turn(request.messages))
        assert request.system_message
        messages, tools = [request.system_message, *request.messages], list(self.own_tools.values())
        reply = await proposals.write(self._model, self._request, self._entry.name, messages, tools=tools)
        if not reply.message:
            raise ModelError(reply.cause)
        unreadable = [
            ToolCall(name=call["name"] or "", args={UNREADABLE: call["args"]}, id=call["id"])
            for call in reply.message.invalid_tool_calls
        ]
        calls = [*reply.message.tool_calls, *unreadable][:MOST_CALLS]
        if calls and reply.incomplete:
            raise Failure("calls_cut_short")  # LangChain would complete the half-written arguments
        self._progress.cut_short = bool(reply.incomplete)
        # Some servers give no ids, or the same ones at every step; a call with an answered id would be skipped.
        seen = {call["id"] for call in _calls(request.messages)} | {None, ""}
        for index, call in enumerate(calls):
            if call["id"] in seen:
                call["id"] = f"c{len(request.messages):04}{index:04}"
            seen.add(call["id"])
        return reply.message.model_copy(update={"tool_calls": calls, "invalid_tool_calls": []})

    async def aafter_model(self, state: AgentState, runtime: object) -> dict[str, Any]:
        """Send faulty calls back, and hold those that change something until the user says yes."""
        *before, last = _this_turn(state["messages"])
        made, refused, waiting = _calls(before), [], []
        for call in _calls([last]):
            if objection := self._objection(call, made):
                refused.append((call, objection))
            elif self._needs_a_yes(call):
                waiting.append(call)
            made.append(call)
        actions = [Action(tool=self._names[call["name"]], arguments=call["args"]) for call in waiting]
        approved = interrupt([action.model_dump() for action in actions]) if actions else []
        answers = [self._answered(call, "skipped", objection) for call, objection in refused]
        for call, action, is_approved in zip(waiting, actions, approved, strict=True):
            if not is_approved:
                answers.append(self._answered(call, "declined", ""))
                self._progress.declined.append(action)
        return {"messages": answers}

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> ToolMessage:
        call, began = request.tool_call, perf_counter()
        name, changes = self._names[call["name"]], not _is_read_only(self.own_tools[call["name"]])
        if changes:
            self._progress.in_doubt.append(name)
        try:
            message = await self._sessions[name].within_time(handler(request))
            if len(message.text) > MOST_CHARACTERS:
                raise Failure("too_large", tool=name, size=len(message.text), limit=MOST_CHARACTERS)
        except Failure as failure:
            # Raised at the next step, so that calls which run beside this one end and are recorded.
            self._failure = failure
            return self._answered(call, "unknown" if changes else "failed", str(failure), began)
        answer = self._answered(call, "failed" if message.status == "error" else "done", message.text, began)
        if changes:
            self._progress.in_doubt.remove(name)
            if message.status != "error":
                self._progress.changes.append(self._progress.steps[-1])
        return answer

    def _check_limits(self, messages: list[AnyMessage]) -> None:
        if self._failure:
            raise self._failure
        if self._progress.declined:
            raise Declined
        step, errors = 0, {}
        for message in messages:
            step += isinstance(message, AIMessage)
            if isinstance(message, ToolMessage) and message.status == "error":
                errors[step] = message
        if len(errors) > 1:
            raise Failure("second_mistake", tool=errors[step].name, detail=brief(errors[step].text))
        if step >= self._entry.steps:
            raise Failure("step_limit", steps=self._entry.steps)

    def _objection(self, call: ToolCall, made: list[ToolCall]) -> str | None:
        language = self._request.language
        if call["name"] not in self.own_tools:
            return say("not_yours", language, tools=", ".join(self.own_tools))
        if UNREADABLE in call["args"]:
            return say("bad_arguments", language, detail=UNREADABLE)
        if fault := _schema_fault(self.own_tools[call["name"]], call["args"]):
            return say("bad_arguments", language, detail=fault)
        if any((call["name"], call["args"]) == (other["name"], other["args"]) for other in made):
            return say("repeated", language)
        return None

    def _needs_a_yes(self, call: ToolCall) -> bool:
        if _is_read_only(self.own_tools[call["name"]]):
            return False
        return self._names[call["name"]] not in self._entry.allow or self._may_have_run(call)

    def _may_have_run(self, call: ToolCall) -> bool:
        """Whether this could be a correction or a retry of a turn whose action has run already."""
        request = self._request
        earlier = [
            (turn, result) for turn in request.history for result in turn.results if result.tool == self._entry.name
        ]
        return request.forced or any(
            turn.query == request.message
            or result.incomplete in ("stopped", "broken", "interrupted")
            or any(
                step.name == self._names[call["name"]]
                and (step.status == "unknown" or json.loads(step.input) == call["args"])
                for step in result.steps
            )
            for turn, result in earlier
        )

    def _answered(self, call: ToolCall, status: StepStatus, output: str, began: float | None = None) -> ToolMessage:
        """Record a call's outcome for the panel, and word it for the model."""
        arguments = json.dumps(call["args"], ensure_ascii=False)
        elapsed_ms = (perf_counter() - began) * 1000 if began else 0
        name = self._names.get(call["name"], call["name"])
        step = Step(name=name, status=status, input=arguments, output=output, elapsed_ms=elapsed_ms)
        self._progress.steps.append(step)
        outcome = "success" if status == "done" else "error"
        return ToolMessage(output or "(empty)", name=call["name"], tool_call_id=call["id"], status=outcome)


def _is_read_only(tool: BaseTool) -> bool:
    return (tool.metadata or {}).get("readOnlyHint") is True


def _schema_fault(tool: BaseTool, arguments: dict[str, Any]) -> str | None:
    """Checked here as well as by the server, so that the user is never asked to approve a call that cannot run."""
    schema = tool.args_schema
    # With a registry of its own, a validator fetches no remote reference.
    validator = validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    error = best_match(validator.iter_errors(arguments))
    return brief(f"{error.json_path}: {error.message}") if error else None


def _this_turn(messages: list[AnyMessage]) -> list[AnyMessage]:
    start = max(index for index, message in enumerate(messages) if isinstance(message, HumanMessage))
    return messages[start + 1 :]


def _calls(messages: list[AnyMessage]) -> list[ToolCall]:
    return [call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
