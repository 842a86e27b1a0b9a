"""What one server needs that others do not, as far as its address and its replies have shown."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from agent.text import toml_beside


@dataclass(frozen=True)
class Quirks:
    limit: str = "max_tokens"
    """The field that limits a reply's length."""
    uses_responses: bool = False
    context: int | None = None
    """In tokens, where the server would cut a longer prompt and not say so."""
    without_thought: dict[str, Any] = field(default_factory=dict)
    """Fields that turn thinking off, for a call that wants a short reply."""

    def given(self, kind: str, text: str) -> "Quirks":
        """With those whose `address` or `sign` the text matches."""
        quirks = self
        for entry in _entries():
            if kind in entry and re.search(entry[kind], text):
                quirks = replace(quirks, **{name: v for name, v in entry.items() if name not in ("address", "sign")})
        return quirks


@cache
def _entries() -> list[dict[str, Any]]:
    return list(toml_beside(__file__, "quirks.toml").values())
