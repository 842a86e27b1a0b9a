"""Which requests the translator claims, and how it asks the model."""

from collections.abc import Callable
from pathlib import Path

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from agent.contract import Reading, Request
from agent.models.base import Model, ModelError, Reply
from agent.proposals import write
from agent.records import Result
from agent.text import Language, Phrases, literal
from agent.tools.translate.languages import name_of
from agent.tools.translate.reading import Translation, read, read_anyhow
from knowledge.common.status import Busy

say = Phrases(Path(__file__).with_name("phrases.toml"))
EXCERPT = 60


def parse(request: Request) -> Reading | None:
    job = read(request)
    if not job or not job.sure:
        return None
    return Reading(_summary(job, request.language), follows=job.follows)


async def answer(model: Model, request: Request) -> Result:
    language = request.language
    job = read_anyhow(request)
    memo = {"text": "" if job.is_question else job.text, "targets": list(job.targets), "is_markdown": job.is_markdown}
    if not job.text.strip():
        return Result(tool="translate", ok=False, text=say("which_text", language), memo=memo, asks=True)
    heading = f"{literal(_summary(job, language))}\n\n"
    try:
        reply = await _translate(model, job, heading, request)
    except (ModelError, Busy) as error:
        text = heading + literal(str(error))
        return Result(tool="translate", ok=False, text=text, memo=memo, needs_model=not model.is_server)
    warning = say("small_model", language, model=literal(model.status.name)) if model.is_small else ""
    parts = (reply.text if job.is_markdown else literal(reply.text), literal(reply.cause), warning)
    return Result(
        tool="translate",
        ok=not reply.cause,
        text=heading + "\n\n".join(filter(None, parts)),
        value=None if reply.incomplete else reply.text,
        memo=memo | {"text": reply.text} if job.is_question else memo,
        incomplete=reply.incomplete,
    )


async def _translate(model: Model, job: Translation, heading: str, request: Request) -> Reply:
    request.emit(heading)
    emit = request.emit if job.is_markdown else _escaping(request.emit)
    return await write(model, request, "translate", _prompt(job, request.language), translates=True, emit=emit)


def _escaping(emit: Callable[[str], None]) -> Callable[[str], None]:
    """Emits pieces that add up to `literal` of the whole, where a mark's meaning depends on its place in the line."""
    line, shown = "", ""

    def add(piece: str) -> None:
        nonlocal line, shown
        line += piece
        settled = literal(line.rstrip(".)"))  # "1." may become a list's number, or 1.5
        emit(settled[len(shown) :])
        line, shown = line.rpartition("\n")[2], settled.rpartition("\n")[2]

    return add


def _prompt(job: Translation, language: Language) -> list[BaseMessage]:
    """The order stands beside the text, since a small model that sees a question alone answers it."""
    if job.is_question:
        return [SystemMessage(say("prompt_question", language)), HumanMessage(job.text)]
    rules = [say("prompt", language)]
    if job.source:
        rules.append(say("prompt_source", language, source=name_of(job.source, language)))
    if len(job.targets) > 1:
        rules.append(say("prompt_several", language))
    if _goes_either_way(job, language):
        rules.append(say("prompt_either", language, target=_targets(job, language)))
    order = say("prompt_order", language, target=_targets(job, language), text=job.text)
    return [SystemMessage(" ".join(rules)), HumanMessage(order)]


def _summary(job: Translation, language: Language) -> str:
    if job.is_question or not job.text:
        return say("summary_question" if job.is_question else "summary_no_text", language)
    line = " ".join(job.text.split())
    excerpt = line if len(line) <= EXCERPT else f"{line[:EXCERPT]}…"
    key = "summary_either" if _goes_either_way(job, language) else "summary"
    return say(key, language, text=excerpt, target=_targets(job, language))


def _goes_either_way(job: Translation, language: Language) -> bool:
    return job.either_way and job.targets != (language,)


def _targets(job: Translation, language: Language) -> str:
    return say("comma", language).join(name_of(code, language) for code in job.targets)
