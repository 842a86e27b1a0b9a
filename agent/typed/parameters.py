"""A typed tool's parameters, from a function's signature or a LangChain tool's schema."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, PydanticUserError, create_model

from agent.contract import Request
from agent.language.patterns import Patterns

Kind = Literal["integer", "number", "boolean", "date", "date-time", "choice", "string"]
words = Patterns(Path(__file__).with_name("vocabulary.toml"))


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    is_required: bool
    choices: tuple[Any, ...] = ()
    description: str = ""

    @property
    def label(self) -> str:
        """Its name as words: "order id"."""
        return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", self.name).lower()

    @property
    def is_id(self) -> bool:
        return bool(words["id_name"].search(self.label))

    @property
    def takes_the_message(self) -> bool:
        return self.kind == "string" and bool(words["message_name"].fullmatch(self.label))


def model_of(function: Callable[..., Any], name: str) -> tuple[type[BaseModel], list[str]]:
    """The model of a function's arguments, and the names of those that take the `Request`."""
    fields: dict[str, Any] = {}
    takers, hints = [], get_type_hints(function, include_extras=True) if inspect.isroutine(function) else {}
    for each in inspect.signature(function).parameters.values():
        annotation = hints.get(each.name, each.annotation)
        if annotation is Request:
            takers.append(each.name)
        elif annotation is each.empty or each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            raise ValueError(f"The tool {name} must take one argument, the message, or else named and typed ones.")
        else:
            fields[each.name] = (annotation, ... if each.default is each.empty else each.default)
    try:
        return create_model(name, __config__=ConfigDict(protected_namespaces=()), **fields), takers
    except PydanticUserError:
        raise ValueError(_unsupported(name, ", ".join(fields))) from None


def parameters_of(model: type[BaseModel], name: str) -> list[Parameter]:
    schema = model.model_json_schema()
    parameters = []
    for key, field in schema["properties"].items():
        plain = _resolved(field, schema)
        choices = tuple(plain.get("enum", [plain["const"]] if "const" in plain else ()))
        kind = (
            "choice"
            if choices
            else plain["format"]
            if plain.get("format", "").startswith("date")
            else plain.get("type")
        )
        if kind not in get_args(Kind):
            raise ValueError(_unsupported(name, key))
        parameters.append(
            Parameter(key, cast(Kind, kind), key in schema.get("required", ()), choices, field.get("description", ""))
        )
    return parameters


def _resolved(field: Mapping[str, Any], schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Past `| None`, and a reference to an enum."""
    field = next((option for option in field.get("anyOf", ()) if option.get("type") != "null"), field)
    return schema["$defs"][field["$ref"].rpartition("/")[2]] if "$ref" in field else field


def _unsupported(tool: str, argument: str) -> str:
    return f"The tool {tool} cannot take {argument}: an argument is a number, date, Literal, enum, bool or str."
