"""`@tool`: a plain function, or a LangChain tool, as a tool of an assistant."""

import inspect
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypedDict, Unpack, cast, overload

from langchain_core.tools import BaseTool
from pydantic import BaseModel

from agent.contract import InputCheck, Offer, Reading, Relevance, Request, Tool
from agent.router.examples import examples_of
from agent.runtime.threads import in_daemon_thread
from agent.text import Language, language_of
from agent.typed import calling
from agent.typed.parameters import model_of, parameters_of

TIMEOUT = 30
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
PLAIN = (str, Request, inspect.Parameter.empty)

Function = Callable[..., Any] | BaseTool


class Options(TypedDict, total=False):
    """`Tool` describes each. The name and the description default to the function's."""

    examples: Iterable[str]
    name: str
    description: str
    description_zh: str
    icon: str
    timeout: float | None
    confirm: bool
    """Each call waits for the user's yes, and runs at most once."""
    is_fallback: bool
    relevance: Callable[[Request], Relevance | float | None]
    parse: Callable[[Request], Reading | None]
    parses_all: bool
    suggest: Callable[[Request], Iterable[Offer]]
    looks_up: bool
    takes_values: bool
    replays: bool
    restating: str
    holdings: Callable[[Request], str]
    refines: str
    reads_history: bool
    takes_any_text: bool
    input_check: InputCheck
    showcase: dict[Language, str]
    prepare: Callable[[], object]
    close: Callable[[], Awaitable[None]]


@overload
def tool(function: Function, /, **options: Unpack[Options]) -> Tool: ...
@overload
def tool(**options: Unpack[Options]) -> Callable[[Function], Tool]: ...
def tool(function: Function | None = None, /, **options: Unpack[Options]) -> Tool | Callable[[Function], Tool]:
    """The function takes the message, a `Request`, or typed arguments. docs/tools/your-own.md has what it may give."""
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise ValueError(f"A tool has no option {unknown[0]!r}. It has {', '.join(sorted(Options.__optional_keys__))}.")
    if function is None:
        return partial(tool, **options)
    is_langchain = isinstance(function, BaseTool)
    name = options.get("name") or getattr(function, "name" if is_langchain else "__name__", type(function).__name__)
    if not NAME.fullmatch(name):
        raise ValueError(f"A tool's name has letters, digits, _ and -, and {name!r} does not. Give it `name=`.")
    description, model, run = (
        _of_langchain(function) if isinstance(function, BaseTool) else _of_function(function, name)
    )
    is_reachable = options.keys() & {"is_fallback", "relevance", "parse"}
    examples = examples_of(name, options.get("examples", ()), least=0 if is_reachable else 1)
    called = calling.Function(
        name, run, options.pop("confirm", False), model, parameters_of(model, name) if model else ()
    )
    typed = {"input_check": called.input_check, "restating": called.restating, "replays": True} if model else {}
    showcase = {language_of(example): example for example in reversed(examples)}
    fields = {"description": description or name, "timeout": TIMEOUT, "showcase": showcase, **typed, **options}
    return Tool.model_validate(fields | {"name": name, "examples": examples, "answer": called.answer})


def _of_function(function: Callable[..., Any], name: str) -> tuple[str, type[BaseModel] | None, calling.Run]:
    """A lone argument that is a `str`, a `Request` or has no type takes the message."""
    parameters = list(inspect.signature(function).parameters.values())
    first = parameters[0].annotation if parameters else None
    annotation = first.rpartition(".")[2] if isinstance(first, str) else first.__name__ if first in PLAIN else ""
    is_plain = annotation in [each.__name__ for each in PLAIN]
    is_plain &= all(each.annotation is each.empty and each.default is not each.empty for each in parameters[1:])
    model, takers = (None, []) if is_plain else model_of(function, name)

    async def run(request: Request, arguments: Mapping[str, Any]) -> object:
        whole = [request if annotation == "Request" else request.message] if is_plain else []
        work = partial(function, *whole, **arguments, **dict.fromkeys(takers, request))
        given = work() if inspect.iscoroutinefunction(function) else await in_daemon_thread(work)
        return await given if inspect.isawaitable(given) else given

    return " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split()), model, run


def _of_langchain(existing: BaseTool) -> tuple[str, type[BaseModel] | None, calling.Run]:
    is_plain = [schema.get("type", "string") for schema in existing.args.values()] == ["string"]
    is_plain &= not any(schema.keys() & {"enum", "format", "$ref"} for schema in existing.args.values())
    schema = existing.tool_call_schema
    if not (is_plain or (isinstance(schema, type) and issubclass(schema, BaseModel))):
        raise ValueError(f"The tool {existing.name} must take one text argument, or declare a Pydantic `args_schema`.")

    async def run(request: Request, arguments: Mapping[str, Any]) -> object:
        given = dict.fromkeys(existing.args, request.message) if is_plain else dict(arguments)
        if getattr(existing, "coroutine", True):
            return await existing.ainvoke(given)
        return await in_daemon_thread(partial(existing.invoke, given))

    return existing.description, None if is_plain else cast(type[BaseModel], schema), run
