"""Answers and passages as HTML. Markup in them stays text, and nothing in them loads anything."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from agent.models.faults import say as model_words
from agent.records import Result, Source, Span, Turn
from agent.runtime.answers import as_written
from agent.text import language_of, literal
from agent.tools.rag.wording import origin
from knowledge import Passage

CITATION = re.compile(r"\[(\d{1,3})\](?!\()")
OPENS, PARTS, CLOSES = MARKS = "\ufdd0\ufdd1\ufdd2"
"""Unicode's noncharacters, which carry a proof's number and its figure through Markdown."""
PROVED = re.compile(rf"{OPENS}(\d+){PARTS}([^{MARKS}]*){CLOSES}")
STRAY_MARK = re.compile(rf"{OPENS}\d*{PARTS}|[{MARKS}]")


class Prose:
    def __init__(self) -> None:
        self._markdown = MarkdownIt("js-default", {"breaks": True}).disable("image")
        self._markdown.inline.ruler.before("link", "citation", _read_citation)
        self._markdown.add_render_rule("citation", _write_citation)
        self._markdown.add_render_rule("link_open", _write_link)
        for kind in ("text", "code_inline", "code_block", "fence"):
            self._markdown.add_render_rule(kind, _write_proved)

    def result(self, result: Result, turn: Turn, place: int) -> Markup:
        """A result's text, with its citations and its proved figures as buttons."""
        language = language_of(turn.query)
        text = as_written([result.model_copy(update={"text": _with_proofs(result)})], language)
        text = text.replace(literal(model_words("set_a_server", language)), "")
        for number, source in enumerate(result.sources, 1):
            # The fold under the answer names the source, so the line that does so in plain text can go.
            text = text.replace(f"\n\n[{number}] {literal(origin(source))}", f" [{number}]")
        return Markup(
            self._markdown.render(text, {"sources": len(result.sources), "proofs": f"proof-{turn.id}-{place}"})
        )

    def notes(self, turn: Turn) -> Markup:
        """What the answer says beyond its results: that requests were left out, or that it was not saved."""
        results = as_written(turn.results, language_of(turn.query))
        rest = turn.answer.removeprefix(results) if turn.answer.startswith(results) else ""
        return Markup(self._markdown.render(rest, {"sources": 0, "proofs": ""}))


def marked(text: str, spans: Iterable[Span], weights: Sequence[float] = ()) -> Markup:
    """The text with these parts marked, the more strongly the greater their weight."""
    html, reached = Markup(), 0
    for index, (start, end) in sorted(enumerate(spans), key=lambda pair: pair[1]):
        if end > (start := max(start, reached)):
            mark = Markup('<mark style="--weight:{:.2f}">{}</mark>')
            html += escape(text[reached:start]) + mark.format(weights[index] if weights else 0.5, text[start:end])
            reached = end
    return html + escape(text[reached:])


def excerpt(passage: Source | Passage, spans: Sequence[Span]) -> Markup:
    """A passage with these sentences marked, and without the heading that its place names already."""
    heading, gap, body = passage.text.partition("\n\n")
    skipped = len(heading + gap) if body and heading in passage.place else 0
    return marked(passage.text[skipped:], [(start - skipped, end - skipped) for start, end in spans])


def _with_proofs(result: Result) -> str:
    text = re.sub(f"[{MARKS}]", " ", result.text)
    reached = len(text)
    for number, proof in sorted(enumerate(result.proofs), key=lambda pair: pair[1].span, reverse=True):
        start, end = proof.span
        if end <= reached:
            text, reached = f"{text[:start]}{OPENS}{number}{PARTS}{text[start:end]}{CLOSES}{text[end:]}", start
    return text


def _write_proved(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    html = getattr(renderer, tokens[index].type)(tokens, index, options, env)
    button = Markup('<button class="proved" popovertarget="{}-{}">{}</button>')
    return STRAY_MARK.sub("", PROVED.sub(lambda found: button.format(env["proofs"], found[1], Markup(found[2])), html))


def _read_citation(state: StateInline, silent: bool) -> bool:
    found = CITATION.match(state.src, state.pos)
    if not found or not 1 <= int(found[1]) <= state.env["sources"]:
        return False
    if not silent:
        state.push("citation", "", 0).content = str(int(found[1]))
    state.pos = found.end()
    return True


def _write_citation(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    number = tokens[index].content
    return f'<button class="citation" data-cite="{number}">{number}</button>'


def _write_link(renderer: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    link = tokens[index]
    link.attrs |= {"target": "_blank", "rel": "noopener noreferrer", "title": link.attrs["href"]}
    return str(renderer.renderToken(tokens, index, *rest))
