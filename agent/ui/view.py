"""Renders the templates, in the browser's language."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from datetime import datetime
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace
from typing import cast, get_args
from urllib.parse import quote
from zoneinfo import ZoneInfo

from babel.dates import format_datetime
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from agent.assistant import Assistant
from agent.contract import Tool
from agent.graph import ROUTES
from agent.records import Result, Turn
from agent.router.decisions import explain, why
from agent.text import Language, Phrases, toml_beside
from agent.ui.diagram import Diagram, lay_out
from agent.ui.prose import Prose, excerpt, marked
from knowledge.common.phrases import Bilingual, worded

HERE = Path(__file__).parent
WORDS = Phrases(HERE / "words.toml")
HUES = (155, 262, 62, 220, 15, 335, 298, 190, 115, 40)
"""The tools' colours, in the order of their list. Further tools go round the colour wheel by the golden angle."""
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#000" stroke-width="1.9" '
    'stroke-linecap="round" stroke-linejoin="round"><path d="{}"/></svg>'
)
KEYFRAMES = (
    "@keyframes switchboard-spin { to { rotate: 1turn } } @keyframes switchboard-flow { to { stroke-dashoffset: -10 } }"
)


class ShownTools(Mapping[str, Tool]):
    """Those of the user whose page is being rendered. Imported macros see globals alone, so it cannot be passed in."""

    def __init__(self) -> None:
        self.shown = ContextVar[Mapping[str, Tool]]("tools")

    def __getitem__(self, name: str) -> Tool:
        return self.shown.get()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.shown.get())

    def __len__(self) -> int:
        return len(self.shown.get())


class View:
    def __init__(self, assistant: Assistant | None) -> None:
        self._assistant, self._prose = assistant, Prose()
        self._fixed: Mapping[str, Tool] = assistant.tools if assistant else {}
        self._tools = ShownTools()
        self._diagram = cache(self._lay_out)
        self._environments = {language: self._environment(language) for language in get_args(Language)}

    def render(
        self, template: str, language: Language, tools: Mapping[str, Tool] | None = None, **values: object
    ) -> str:
        """`tools` are the user's, if they have routes of their own."""
        shown = self._tools.shown.set(tools or self._fixed)
        try:
            return self._environments[language].get_template(f"{template}.html").render(values).strip()
        finally:
            self._tools.shown.reset(shown)

    def render_alone(self, template: str, language: Language, turn: Turn, **values: object) -> str:
        """For a turn of any user's. A tool that is known only by its name gets a colour, and no icon of its own."""
        unknown = cast(Tool, SimpleNamespace(icon="🔧", subgraph=None))
        tools = {name: self._fixed.get(name, unknown) for name in (*self._fixed, *turn.decision.scores)}
        return self.render(template, language, tools, **values)

    def _environment(self, language: Language) -> Environment:
        environment = Environment(
            loader=FileSystemLoader(HERE / "templates"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            finalize=lambda value: worded(value, language) if isinstance(value, Bilingual) else value,
        )
        environment.globals |= {
            "language": language,
            "t": lambda key, **values: WORDS(key, language, **values),
            "why": partial(why, language=language),
            "explain": partial(explain, language=language),
            "tools": self._tools,
            "fixed": self._fixed,
            "routes_node": ROUTES,
            "colour": self._colour,
            "diagram": self._diagram,
            "prose": self._prose,
            "excerpt": excerpt,
            "marked": marked,
            "seen": seen,
            "connection": None,
            "worded": partial(worded, language=language),
        }
        environment.filters["base64"] = lambda data: b64encode(data).decode()
        environment.filters |= {"duration": _duration, "percent": _percent, "moment": partial(moment, language)}
        environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
        return environment

    def _colour(self, tool: str) -> Markup:
        """The style that gives an element a tool's colour. A tool that is no longer installed is grey."""
        if tool not in self._tools:
            return Markup("--hue:0;--vivid:0")
        index = list(self._tools).index(tool)
        return Markup(f"--hue:{HUES[index] if index < len(HUES) else (index * 137.5 + 245) % 360}")

    def _lay_out(self, workflow: str | None = None) -> Diagram | None:
        if not self._assistant:
            return None
        tools = self._assistant.tools
        return lay_out((workflow and tools[workflow].subgraph) or self._assistant.graph, with_icons=tools)


def styles(scope: str, *sheets: str) -> str:
    """These style sheets and the icons, for one part of a page. An id in the selector outranks Gradio's own rules."""
    rules = [(HERE / "styles" / f"{sheet}.css").read_text(encoding="utf-8") for sheet in sheets]
    for name, path in toml_beside(__file__, "icons.toml").items():
        picture = f'url("data:image/svg+xml,{quote(ICON.format(path))}")'
        rules.append(f'.icon-{name}, [role=tab][data-tab-id="{name}"] {{ --icon: {picture}; }}')
    return f"<style>{KEYFRAMES} :is({scope}, #switchboard) {{ {''.join(rules)} }}</style>"


def seen(result: Result) -> str:
    """Stands for the actions that a result waits for, and for what was done before them."""
    return sha256(result.model_dump_json(include={"waiting", "steps"}).encode()).hexdigest()[:16]


def _duration(ms: float) -> str:
    if ms >= 1000:
        return f"{ms / 1000:.1f} s"
    return "<0.1 ms" if ms < 0.1 else f"{ms:.1f} ms" if ms < 10 else f"{ms:.0f} ms"


def _percent(share: float) -> str:
    """Rounding never turns a doubt into certainty."""
    return f"{min(share, 0.99) if share < 1 else 1:.0%}"


def moment(language: Language, moment: datetime, zone: ZoneInfo) -> str:
    return format_datetime(moment, WORDS("moment", language), tzinfo=zone, locale=language)
