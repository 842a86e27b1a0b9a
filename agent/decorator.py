"""`@tool`: a plain function, or a LangChain tool, as a tool of an assistant."""

import inspect
import re
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, TypedDict, Unpack, overload

from langchain_core.tools import BaseTool

from agent.contract import Offer, Reading, Relevance, Request, Tool, WrongType
from agent.records import Result, Value
from agent.router.examples import examples_of
from agent.text import language_of
from agent.threads import in_daemon_thread

TIMEOUT = 30
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30})?")

Function = Callable[..., Any] | BaseTool


class Options(TypedDict, total=False):
    """`Tool` describes each. The name and the description default to the function's."""

    examples: Iterable[str]
    name: str
    description: str
    description_zh: str
    icon: str
    timeout: float | None
    is_fallback: bool
    relevance: Callable[[Request], Relevance | float | None]
    parse: Callable[[Request], Reading | None]
    parses_all: bool
    suggest: Callable[[Request], Iterable[Offer]]
    looks_up: bool
    takes_values: bool
    restating: str
    holdings: Callable[[Request], str]
    refines: str


@overload
def tool(function: Function, /, **options: Unpack[Options]) -> Tool: ...
@overload
def tool(**options: Unpack[Options]) -> Callable[[Function], Tool]: ...
def tool(function: Function | None = None, /, **options: Unpack[Options]) -> Tool | Callable[[Function], Tool]:
    """The function takes the message, or a `Request` if it is annotated so. It gives a string or a `Result`."""
    if function is None:
        return partial(tool, **options)
    name, description, call = _of_langchain(function) if isinstance(function, BaseTool) else _of_function(function)
    name = options.get("name", name)
    if not NAME.fullmatch(name):
        raise ValueError(f"A tool's name has letters, digits, _ and -, and {name!r} does not. Give it `name=`.")
    is_reachable = options.keys() & {"is_fallback", "relevance", "parse"}
    examples = examples_of(name, options.get("examples", ()), least=0 if is_reachable else 1)

    async def answer(request: Request) -> Result:
        given = await call(request)
        if not isinstance(given, str | Result):
            raise WrongType(type(given).__name__)
        result = Result(text=given, value=given) if isinstance(given, str) else given
        if result.values or not NUMBER.fullmatch(result.value or ""):
            return result
        return result.model_copy(update={"values": (Value(kind="amount", value=str(result.value), origin=name),)})

    showcase = {language_of(example): example for example in reversed(examples)}
    fields = {"description": description or name, "timeout": TIMEOUT, **options, "name": name, "examples": examples}
    return Tool.model_validate(fields | {"answer": answer, "showcase": showcase})


def _of_function(function: Callable[..., Any]) -> tuple[str, str, Callable[[Request], Awaitable[object]]]:
    name, signature = getattr(function, "__name__", type(function).__name__), inspect.signature(function)
    try:
        [parameter] = signature.bind("message").arguments
    except (TypeError, ValueError):
        raise ValueError(f"The tool {name} must take one argument: the message, or a Request.") from None
    annotation = signature.parameters[parameter].annotation
    takes_request = annotation is Request or str(annotation).rpartition(".")[2] == "Request"

    async def call(request: Request) -> object:
        work = partial(function, request if takes_request else request.message)
        given = work() if inspect.iscoroutinefunction(function) else await in_daemon_thread(work)
        return await given if inspect.isawaitable(given) else given

    return name, " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split()), call


def _of_langchain(existing: BaseTool) -> tuple[str, str, Callable[[Request], Awaitable[object]]]:
    required = {name: schema for name, schema in existing.args.items() if "default" not in schema} or existing.args
    if len(required) != 1 or next(iter(required.values())).get("type", "string") != "string":
        raise ValueError(f"The tool {existing.name} must take one text argument, and takes {list(required)}.")

    async def call(request: Request) -> object:
        arguments = dict.fromkeys(required, request.message)
        if getattr(existing, "coroutine", True):
            return await existing.ainvoke(arguments)
        return await in_daemon_thread(partial(existing.invoke, arguments))

    return existing.name, existing.description, call
