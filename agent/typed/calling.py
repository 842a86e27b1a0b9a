"""A tool's call, from its arguments to its result: it asks for what is missing, and may wait for the user's yes."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, to_jsonable_python

from agent.contract import InputCheck, Reading, Request, WrongType
from agent.language.negation import is_inquiry, without_refusals
from agent.records import Action, Result, Value
from agent.runtime.threads import in_thread
from agent.text import Language, Phrases, code, literal
from agent.typed import checking
from agent.typed.filling import Arguments, filled
from agent.typed.parameters import Parameter

say = Phrases(Path(__file__).with_name("phrases.toml"))
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30})?")
Run = Callable[[Request, Mapping[str, Any]], Awaitable[object]]
"""Calls the user's function with the request and the validated arguments."""


@dataclass(frozen=True)
class Function:
    """With no `model`, the function takes only the message."""

    name: str
    run: Run
    confirm: bool = False
    model: type[BaseModel] | None = None
    parameters: Sequence[Parameter] = field(default=())

    @property
    def extracted(self) -> dict[str, Parameter]:
        return {each.name: each for each in self.parameters if not each.takes_the_message}

    @property
    def input_check(self) -> InputCheck:
        return InputCheck(lambda _: False, partial(checking.fault, self.extracted), self.extract)

    @property
    def restating(self) -> str:
        described = ", ".join(map(_described, self.extracted.values()))
        return f"Input: a JSON object of the arguments that the user has given, and no others: {described}."

    def extract(self, request: Request) -> Reading:
        """With those that it has already, if the request is the reply to its question."""
        before = request.earlier(self.name)
        memo = before.memo if before and before.asks else {}
        found, is_whole = filled(list(self.extracted.values()), request.text, request.now, memo.get("asked", ""))
        known, given = memo.get("arguments", {}), {name for name, value in found.items() if value is not None}
        if not any(found[name] != known[name] for name in given if known.get(name) and self.extracted[name].is_id):
            found = known | found
        is_proved = is_whole and not self._missing(found)
        return Reading(self.name, json.dumps(found, ensure_ascii=False), is_proved=is_proved)

    async def answer(self, request: Request) -> Result | list[Result]:
        language = request.language
        if request.resume:
            arguments = json.loads(request.resume.paused)
            if all(request.resume.approved):
                return await self._called(request, arguments)
            return Result(text=say("declined", language, action=self._listed(arguments)))
        if self.confirm and (without_refusals(request.text) != request.text or is_inquiry(request.text)):
            return Result(ok=False, text=say("not_asked_for", language, name=code(self.name)))
        arguments = await in_thread(self._arguments, request)
        if missing := self._missing(arguments):
            return self._question(missing[0], arguments, language)
        try:
            whole = self.model.model_validate(arguments).model_dump(mode="json") if self.model else arguments
        except ValidationError as error:
            wrong = error.errors()[0]
            if not (parameter := self.extracted.get(str(next(iter(wrong["loc"]), "")))):
                return Result(ok=False, text=literal(wrong["msg"]))
            return self._question(parameter, arguments | {parameter.name: None}, language, wrong["msg"])
        if request.is_replay and (self.model or self.confirm):
            return Result(text="")
        if not self.confirm:
            return await self._called(request, whole)
        action, text = Action(tool=self.name, arguments=whole), say("confirm", language, action=self._listed(whole))
        return Result(text=text, waiting=(action,), paused=json.dumps(whole))

    def _arguments(self, request: Request) -> Arguments:
        if not self.model:
            return {"message": request.message}
        given = request.input if request.input != request.message else self.extract(request).expression
        whole = {each.name: request.message for each in self.parameters if each.takes_the_message}
        return dict(json.loads(given or "{}")) | whole

    def _missing(self, arguments: Arguments) -> list[Parameter]:
        lacking = (each for each in self.extracted.values() if arguments.get(each.name) is None)
        return [each for each in lacking if each.is_required or each.name in arguments]

    def _question(self, parameter: Parameter, arguments: Arguments, language: Language, cause: str = "") -> Result:
        key = "which_choice" if parameter.choices else f"which_{parameter.kind}"
        choices, name = (
            ", ".join(code(str(each)) for each in parameter.choices),
            parameter.description or parameter.label,
        )
        text = f"{literal(cause)}. " * bool(cause) + say(key, language, name=literal(name), choices=choices)
        required = {each.name for each in self.extracted.values() if each.is_required}
        kept = {k: v for k, v in arguments.items() if k in self.extracted and (v is not None or k not in required)}
        return Result(ok=False, asks=True, text=text, memo={"arguments": kept, "asked": parameter.name})

    def _listed(self, arguments: Arguments) -> str:
        lines = (
            f"  - {code(name)}: {code(json.dumps(value, ensure_ascii=False))}" for name, value in arguments.items()
        )
        return "\n".join([f"- {code(self.name)}", *lines])

    async def _called(self, request: Request, arguments: Arguments) -> Result | list[Result]:
        given = await self.run(request, dict(self.model.model_validate(arguments)) if self.model else {})
        if isinstance(given, list) and given and all(isinstance(each, Result) for each in given):
            return given
        result = _as_result(given, request.language, is_typed=self.model is not None)
        if isinstance(given, Result) or result.values or not NUMBER.fullmatch(result.value or ""):
            return result
        return result.model_copy(update={"values": (Value(kind="amount", value=str(result.value), origin=self.name),)})


def _as_result(given: object, language: Language, *, is_typed: bool) -> Result:
    if isinstance(given, str | Result):
        return Result(text=given, value=given) if isinstance(given, str) else given
    if not (is_typed or isinstance(given, Mapping | BaseModel)):
        raise WrongType(type(given).__name__)
    try:
        data = to_jsonable_python(given)
    except PydanticSerializationError:
        raise WrongType(type(given).__name__) from None
    if data is None:
        return Result(text=say("done", language))
    if not isinstance(data, dict):
        return Result(text=literal(_shown(data)), value=_shown(data))
    lines = (f"- **{literal(str(name))}**: {literal(_shown(value))}" for name, value in data.items())
    numbers = {name: _shown(value) for name, value in data.items() if NUMBER.fullmatch(_shown(value))}
    values = (Value(kind="amount", value=size, context=name, is_quoted=True) for name, size in numbers.items())
    return Result(text="\n".join(lines) or say("done", language), value=_shown(data), values=tuple(values))


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _described(parameter: Parameter) -> str:
    kind = " or ".join(map(json.dumps, parameter.choices)) or parameter.kind.replace("date", "ISO date", 1)
    notes = [kind, *([] if parameter.is_required else ["optional"]), *filter(None, [parameter.description])]
    return f"{parameter.name} ({'; '.join(notes)})"
