"""What the tabs share, and `Page.on`, the one way from a Gradio event to its handler."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from html import escape
from typing import Any
from uuid import uuid4

import gradio as gr
from gradio.events import Dependency
from pydantic import ConfigDict, ValidationError, validate_call

from agent.assistant import Assistant
from agent.records import File
from agent.runtime.threads import in_thread
from agent.text import Language
from agent.ui.http.api import add_endpoints
from agent.ui.uploads import Uploads
from agent.ui.view import WORDS, View, styles
from agent.ui.visit import FAULTS, Visit
from knowledge.common.phrases import worded

Changes = dict[Any, Any]
"""A handler's reply: the new value of each output that changes."""
UNLISTED: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))
LOCALES: dict[str, Language] = {"en": "en", "zh": "zh", "zh-CN": "zh", "zh-TW": "zh"}
I18N = gr.I18n(**{at: {f"page_{key}": texts[own] for key, texts in WORDS.table.items()} for at, own in LOCALES.items()})


def t(key: str) -> Any:
    """A word of words.toml, which the browser puts into its own language. The prefix keeps it apart from Gradio's."""
    return I18N(f"page_{key}")


class Page:
    """What every tab is given: the assistant, the Blocks, and the parts that lie outside the tabs."""

    def __init__(self, assistant: Assistant, demo: gr.Blocks) -> None:
        self.assistant, self.demo, self.view, self.uploads = assistant, demo, View(assistant), Uploads()
        add_endpoints(assistant)
        self.outside = gr.Column(elem_id="outside")
        """For dialogs and hidden values. Gradio draws a tab's own components only once it is opened."""
        with self.outside:
            sheets = styles("main.contain", "base", "panel", "chat", "page")
            self.download = gr.HTML(html_template="", js_on_load="switchboard.downloads(props, watch)", head=sheets)
        self.documents_changed, self.routes_changed = self.hidden(), self.hidden()

    def hidden(self) -> gr.Textbox:
        """A value that the browser keeps. Set to a new random one, its `change` is a signal to other parts."""
        with self.outside:
            return gr.Textbox(visible="hidden", container=False)

    def save(self, file: File) -> Changes:
        """The browser saves it from the reply to an event that has `download` among its outputs."""
        return {self.download: file.model_dump() | {"sent": uuid4().hex}}

    def on(
        self,
        triggers: Any,
        handler: Callable[..., Any],
        inputs: Sequence[Any] = (),
        outputs: Sequence[Any] = (),
        *,
        faults: gr.HTML | None = None,
        **options: Any,
    ) -> Dependency:
        """Call `handler(visit, *inputs)`, and give it the event's data as its keyword-only arguments.

        Anybody can call an event directly, so each call is checked: who is asking, and the arguments' types.
        A fault is shown in `faults`, or else as a notice. An asynchronous generator streams its replies.
        """
        parameters, call = inspect.signature(handler).parameters.values(), checked(handler)
        keywords = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
        outputs = [*outputs, faults] if faults else outputs

        def bound(visit: Visit, event: gr.EventData, values: Sequence[Any]) -> Callable[[], Any]:
            if not visit.caller.is_known:
                raise ValueError(visit.say("unknown_visitor"))
            data = {}
            for name in keywords:
                with suppress(AttributeError, TypeError):  # The event has no such data, or none at all.
                    data[name] = getattr(event, name)
            return partial(call, visit, *values, **data)

        def reply(changes: Changes | None) -> Any:
            values = [({faults: ""} | (changes or {})).get(output, gr.skip()) for output in outputs]
            return values[0] if len(values) == 1 else values or None

        async def answer(request: gr.Request, event: gr.EventData, *values: Any) -> Any:
            visit = Visit(self.assistant, self.view, request)
            try:
                with _worded(visit):
                    work = bound(visit, event, values)
                    return reply(await (work() if inspect.iscoroutinefunction(handler) else in_thread(work)))
            except gr.Error as error:
                if not faults:
                    raise
                return reply({faults: f'<p class="fault" role="alert">{error.message}</p>'})

        async def stream(request: gr.Request, event: gr.EventData, *values: Any) -> AsyncIterator[Any]:
            with _worded(visit := Visit(self.assistant, self.view, request)):
                async for changes in bound(visit, event, values)():
                    yield reply(changes)

        streams = inspect.isasyncgenfunction(handler)
        queue = streams or not faults  # Gradio shows no notice for an event that fails outside its queue.
        usual = {"queue": queue, "trigger_mode": "multiple", "show_progress_on": [], "concurrency_limit": None}
        options, name = UNLISTED | usual | options, handler.__qualname__.lower().replace(".", "_")
        for number, trigger in enumerate(triggers if isinstance(triggers, list) else [triggers]):
            options |= {"api_name": f"{name}_{number}" if number else name, "preprocess": False}
            event: Dependency = trigger(stream if streams else answer, list(inputs), list(outputs), **options)
        return event


def in_browser(trigger: Callable[..., Dependency], js: str, inputs: Any = None, outputs: Any = None) -> Dependency:
    """An event that needs no server."""
    return trigger(None, inputs, outputs, js=js, **UNLISTED)


@contextmanager
def _worded(visit: Visit) -> Iterator[None]:
    try:
        yield
    except FAULTS as fault:
        sentence = worded(fault, visit.language)
        if isinstance(fault, ValidationError):  # Its own words repeat the value, which may be a key.
            sentence = "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in fault.errors())
        raise gr.Error(escape(sentence, quote=False), title=visit.say("not_done"), print_exception=False) from None
