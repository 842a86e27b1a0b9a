"""The routing panel, as a component for any Gradio app."""

import re
from abc import ABCMeta
from html import unescape
from typing import Any

import gradio as gr
from gradio.component_meta import ComponentMeta, updateable

from agent.assistant import Assistant
from agent.records import Turn
from agent.runtime.progress import Progress
from agent.text import language_of
from agent.ui.view import View, styles

RECORD = re.compile(r'<pre class="turn-record"[^>]*>(.*?)</pre>', re.DOTALL)


class WithoutStub(ComponentMeta):
    """Gradio's own metaclass writes a .pyi file into the package, each time that a component's class is defined."""

    def __new__(cls, *definition: Any) -> Any:
        return ABCMeta.__new__(cls, *definition)


class RoutingPanel(gr.HTML, metaclass=WithoutStub):
    """Shows why a `Turn` went where it did. With the `assistant`, it also has the tools' icons and the graph."""

    @updateable  # type: ignore[untyped-decorator]
    def __init__(self, value: Any = None, *, assistant: Assistant | None = None, **options: Any) -> None:
        self._view = View(assistant)
        look: dict[str, Any] = {"head": styles(".routing-panel", "base", "panel"), "elem_classes": "routing-panel"}
        look |= {"apply_default_css": False, "elem_id": "routing-panel"}
        super().__init__(value, **look | options)

    def preprocess(self, payload: str | None) -> Any:
        record = RECORD.search(payload or "")
        return Turn.model_validate_json(unescape(record[1])) if record else None

    def postprocess(self, value: Any) -> str:
        """The page draws its own, in the user's language and with their routes, and passes that as HTML."""
        if isinstance(value, str):
            return value
        if value is None:
            return self._view.render("no_decision", "en")
        turn = Turn.model_validate(value)
        return self._view.render_alone("panel", language_of(turn.query), turn, progress=Progress(turn, done=True))
