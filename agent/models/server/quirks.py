"""What one server needs that others do not, as far as its address and its replies have shown."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from agent.text import toml_beside

LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
NESTED = {"reasoning_effort": ("reasoning", "effort"), "verbosity": ("text", "verbosity")}
"""Where the Responses API has these fields of Chat Completions."""


@dataclass(frozen=True)
class Quirks:
    limit: str = "max_tokens"
    """The field that limits a reply's length."""
    uses_responses: bool = False
    context: int | None = None
    """Ollama's least, in tokens. It would cut a longer prompt and not say so, and is asked how many it really has."""
    without_thought: dict[str, Any] = field(default_factory=dict)
    """Fields that turn thinking off, for a call that wants a short reply."""

    def given(self, kind: str, text: str) -> "Quirks":
        """With those whose `address` or `sign` the text matches."""
        quirks = self
        for entry in _entries():
            if kind in entry and re.search(entry[kind], text):
                quirks = replace(quirks, **{name: v for name, v in entry.items() if name not in ("address", "sign")})
        return quirks

    def fields(self, options: dict[str, Any], limit: int | None) -> dict[str, Any]:
        """What joins a request's body, under this server's names. The operator's `options` outrank ours."""
        fields = dict(options)
        if limit and not options.keys() & LIMITS:
            fields = {"max_tokens": limit} | self.without_thought | fields
        if "max_tokens" in fields:
            fields.setdefault(self.limit, fields.pop("max_tokens"))
        if self.uses_responses:
            for name in fields.keys() & LIMITS:
                fields["max_output_tokens"] = fields.pop(name)
            for name in fields.keys() & NESTED:
                group, inner = NESTED[name]
                fields[group] = {inner: fields.pop(name), **fields.get(group, {})}
        return fields


@cache
def _entries() -> list[dict[str, Any]]:
    return list(toml_beside(__file__, "quirks.toml").values())
