"""Recovering calls from whatever a routing model replied."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import json_repair

THINKING = re.compile(r"<think>.*?(?:</think>|\Z)|\A(?:(?!<think>).)*?</think>", re.DOTALL | re.IGNORECASE)
MAX_LENGTH = 4000
TOOL_KEYS = ("tool", "name", "tool_name", "route", "action")
INPUT_KEYS = ("input", "expression", "query", "arguments")


class UnusableReply(Exception):
    """No call can be recovered. The arguments are a key of reasons.toml and its detail."""


@dataclass(frozen=True)
class Proposal:
    """A call as the model gave it, before the guard has checked it."""

    tool: str
    input: str | None


def read_reply(reply: str, tools: Collection[str]) -> list[Proposal]:
    """The known tools that the reply names, in its order."""
    text = THINKING.sub("", reply).strip()[:MAX_LENGTH]
    if not text:
        raise UnusableReply("empty_reply", "")
    try:
        proposals = list(_proposals(json_repair.loads(text)))
    except (ValueError, RecursionError):
        proposals = []
    names = {name.lower(): name for name in tools}
    if known := [Proposal(names[proposal.tool], proposal.input) for proposal in proposals if proposal.tool in names]:
        return list(dict.fromkeys(known))
    if proposals:
        raise UnusableReply("unknown_tool", proposals[0].tool[:40])
    return [Proposal(names[_named_in_prose(text, names)], None)]


def _proposals(value: object) -> Iterator[Proposal]:
    if isinstance(value, dict):
        fields = {str(key).strip().lower(): item for key, item in value.items()}
        name = next((fields[key] for key in TOOL_KEYS if isinstance(fields.get(key), str)), None)
        if name is None:
            yield from _proposals(list(fields.values()))
        else:
            yield Proposal(name.strip().lower(), _input(fields))
    elif isinstance(value, list):
        for item in value:
            yield from _proposals(item)


def _input(fields: dict[str, object]) -> str | None:
    value = next((fields[key] for key in INPUT_KEYS if key in fields), None)
    if isinstance(value, dict):
        value = (
            _input(value) if len(value) == 1 and value.keys() & INPUT_KEYS else json.dumps(value, ensure_ascii=False)
        )
    if isinstance(value, list):
        value = "\n".join(each for each in value if isinstance(each, str))
    # Through bytes, since JSON can spell half of a surrogate pair, which no record could hold.
    return (
        str(value).encode(errors="replace").decode() if isinstance(value, str | int | float) and value != "" else None
    )


def _named_in_prose(text: str, tools: Collection[str]) -> str:
    """A bare name, or one called a tool. "The time is 10:30" is an answer, and names nothing."""
    words: list[str] = re.findall(r"[a-z0-9_-]+", text.lower())
    named = {word for word in words if word in tools}
    if len(named) == 1 and (len(words) == 1 or {"tool", "use", "route"} & set(words)):
        return named.pop()
    raise UnusableReply("unreadable_reply", "")
