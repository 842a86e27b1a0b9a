"""A specialist's way through one message: connect, run the agent, and word what came of it."""

import asyncio
import json
from collections.abc import Sequence
from contextvars import copy_context
from typing import Any

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.types import Command

from agent import proposals
from agent.contract import Request
from agent.models.base import Model, ModelError
from agent.models.history import recent, tokens
from agent.proofs import TrustedText, proofs_of
from agent.proposals import Refused
from agent.records import Action, Result, Step
from agent.text import Language, code, literal
from agent.tools.specialists.connection import Connection, Session
from agent.tools.specialists.failure import Failure, say
from agent.tools.specialists.progress import THREAD, SpecialistState
from agent.tools.specialists.roster import SpecialistEntry
from agent.tools.specialists.rules import Declined, Rules
from knowledge.common.status import Busy
from knowledge.quoting.sentences import sentences


class Specialist:
    def __init__(self, entry: SpecialistEntry, model: Model, connections: Sequence[Connection]) -> None:
        self.entry = entry
        self._model = model
        self._connections = connections

    async def answer(self, request: Request) -> Result:
        language = request.language
        progress = SpecialistState.model_validate_json(request.resume.paused) if request.resume else SpecialistState()
        if request.resume and not any(request.resume.approved):
            progress.declined = progress.waiting
            progress.steps += (
                Step(name=action.tool, status="declined", input=json.dumps(action.arguments, ensure_ascii=False))
                for action in progress.declined
            )
            return self._declined(progress, language)
        progress.waiting = []
        try:
            text = await self._run(request, progress)
        except Declined:
            return self._declined(progress, language)
        except (Failure, ModelError, Busy) as error:
            cause = error.worded(language) if isinstance(error, Failure) else str(error)
            return self._result(progress, language, literal(cause), ok=False, needs_model=not self._model.is_server)
        except asyncio.CancelledError:
            request.emit(_with_changes("", progress, language))  # a stopped turn keeps only what was emitted
            raise
        if progress.waiting:
            warnings = [say("in_doubt_before", language, tool=code(name)) for name in _in_doubt(request, progress)]
            question = "\n\n".join([*warnings, say("confirm", language, actions=_listed(progress.waiting))])
            waiting, paused = tuple(progress.waiting), progress.model_dump_json()
            return self._result(progress, language, question, ok=True, waiting=waiting, paused=paused)
        try:
            return self._proved(request, progress, text)
        except Refused as refusal:
            return self._unproved(request, progress, str(refusal))

    def _proved(self, request: Request, progress: SpecialistState, text: str) -> Result:
        """With no tool's word to go on, it may only ask: one sentence may lead up to that, and is left out."""
        if not any(step.status in ("done", "failed") for step in progress.steps):
            said = [text[slice(*span)] for span in sentences(text)]
            questions = [sentence for sentence in said if sentence.endswith(("?", "？"))]
            if not questions or len(said) - len(questions) > 1:
                raise Refused(say("no_call", request.language))
            text = " ".join(questions)
        proofs = proofs_of(text, [TrustedText(step.output, "result") for step in progress.steps], request)
        checked = proposals.say("proved_figures", request.language, count=len(proofs))
        proposals.judge(request, self.entry.name, checked=checked)
        return Result(
            tool=self.entry.name,
            ok=True,
            text=text,
            value=text,
            proofs=tuple(proofs),
            steps=tuple(progress.steps),
            asks=not progress.changes and text.endswith(("?", "？")),
            incomplete="length" if progress.cut_short else None,
        )

    def _unproved(self, request: Request, progress: SpecialistState, cause: str) -> Result:
        """The tools' own words take the place of the model's."""
        proposals.judge(request, self.entry.name, refused=cause)
        language, done = request.language, [step for step in progress.steps if step.status == "done"]
        read = [step for step in done if step not in progress.changes]
        parts = [say("done", language, tool=code(step.name), output=literal(step.output)) for step in read]
        note = proposals.say("note", language, cause=literal(cause))
        return self._result(progress, language, "\n\n".join([*parts, note]), ok=bool(done))

    async def close(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self._connections))

    async def _run(self, request: Request, progress: SpecialistState) -> str:
        """The agent's last message. If it stops for the user's yes, `progress` has what it waits for."""
        if not (self._model.is_server and (chat := await self._model.chat(request.language))):
            raise Failure("needs_server", name=self.entry.name)
        rules = Rules(self.entry, self._model, await self._sessions(), request, progress)
        prompt, saver = self._prompt(request), progress.saver()
        agent = create_agent(
            chat,
            list(rules.own_tools.values()),
            system_prompt=prompt,
            middleware=[rules],
            checkpointer=saver,
            name=self.entry.name,
        )
        history = recent(request.history, self._model.prompt_tokens - tokens(prompt) - tokens(request.message))
        messages = [*history, HumanMessage(request.message)]
        start: object = Command(resume=list(request.resume.approved)) if request.resume else {"messages": messages}
        state = await _run_apart(agent, start)
        for pause in state.get("__interrupt__", ()):
            progress.pause(saver, [Action(**action) for action in pause.value])
        return str(state["messages"][-1].text)

    async def _sessions(self) -> dict[str, Session]:
        """The session that serves each of its tools."""
        sessions = {}
        for session in await asyncio.gather(*(connection.session() for connection in self._connections)):
            for name in self.entry.tools[session.name]:
                if name not in session.tools:
                    raise Failure("no_such_tool", server=session.name, tool=name, tools=", ".join(session.tools))
                sessions[name] = session
        return sessions

    def _prompt(self, request: Request) -> str:
        parts = [self.entry.prompt, say("prompt", request.language, now=f"{request.now:%Y-%m-%d %H:%M (%A, %Z)}")]
        if request.text.strip() != request.message.strip():
            parts.append(say("own_part", request.language, part=request.text))
        return "\n\n".join(parts)

    def _declined(self, progress: SpecialistState, language: Language) -> Result:
        """No model words this: it might say that the thing was done, or try it another way."""
        return self._result(progress, language, say("declined", language, actions=_listed(progress.declined)), ok=True)

    def _result(self, progress: SpecialistState, language: Language, text: str, **fields: Any) -> Result:
        """A result in the app's own words."""
        text = _with_changes(text, progress, language)
        return Result(tool=self.entry.name, text=text, steps=tuple(progress.steps), **fields)


def _in_doubt(request: Request, progress: SpecialistState) -> list[str]:
    """The waiting tools of which an earlier call may have taken effect."""
    steps = (step for turn in request.history for result in turn.results for step in result.steps)
    return sorted({step.name for step in steps if step.status == "unknown"} & {a.tool for a in progress.waiting})


def _with_changes(text: str, progress: SpecialistState, language: Language) -> str:
    """The text, with a word on whatever has been changed so far, or may have been."""
    done = [say("done", language, tool=code(step.name), output=literal(step.output)) for step in progress.changes]
    doubts = [say("in_doubt", language, tool=code(name)) for name in progress.in_doubt]
    return "\n\n".join(filter(None, [*done, text, *doubts]))


async def _run_apart(agent: Runnable[Any, Any], start: object) -> Any:
    """As a graph of its own that keeps only the turn's tracing: a subgraph's interrupt would stop the whole turn."""
    config: RunnableConfig = {**THREAD, "callbacks": ensure_config().get("callbacks")}
    context = copy_context()
    context.run(var_child_runnable_config.set, None)
    return await asyncio.create_task(agent.ainvoke(start, config, durability="exit"), context=context)


def _listed(actions: Sequence[Action]) -> str:
    lines = []
    for action in actions:
        lines.append(f"- {code(action.tool)}")
        for name, value in action.arguments.items():
            lines.append(f"  - {code(name)}: {code(json.dumps(value, ensure_ascii=False))}")
    return "\n".join(lines)
