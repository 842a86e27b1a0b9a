"""Has a model read the best passages, and either write an answer that code can prove or say that there is none."""

import re
from dataclasses import replace
from pathlib import Path

from langchain_core.messages import HumanMessage, SystemMessage

from agent import proposals
from agent.contract import Request
from agent.models.base import Model, ModelError
from agent.models.history import shortened, tokens
from agent.proofs import shifted
from agent.proposals import MOST_CALLS, Refused
from agent.records import Result
from agent.text import literal
from agent.tools.rag.checking import CitedAnswer, sentences_of
from agent.tools.rag.found import DocumentAnswer
from agent.tools.rag.wording import Citations, origin, say
from knowledge import Passage
from knowledge.common.status import Busy

NO_ANSWER = re.compile(r"(?i)no answer|passages? (?:do|does)(?: not|n't)|没有(?:答案|提到)|未提及")
TALK_TOKENS = 500
"""For the conversation, and as many for the message."""


async def written(model: Model, request: Request, found: DocumentAnswer) -> Result:
    """The model is offered no tools, so nothing in a passage can call one."""
    language, fixed = request.language, Path(__file__).with_name("prompt.txt").read_text(encoding="utf-8")
    asked, passages = _prompt(request, found, model.prompt_tokens - tokens(fixed))
    answer, preface = CitedAnswer(request, passages, found.quotes), found.preface and f"{found.preface}\n\n"
    request.emit(preface)
    try:
        if len(request.model_calls) >= MOST_CALLS:
            raise Refused(proposals.say("too_many_calls", language, most=MOST_CALLS))
        messages = [SystemMessage(fixed), HumanMessage(asked)]
        reply = await proposals.write(model, request, "rag", messages, emit=answer.add)
    except (ModelError, Busy, Refused) as error:
        return _instead(request, found, answer, str(error))
    if reply.incomplete:
        result = _instead(request, found, answer, reply.cause or say("cut_short", language))
        return result.model_copy(update={"incomplete": reply.incomplete if answer.text else None})
    answer.add("", is_last=True)
    if not answer.quotes and NO_ANSWER.search(reply.text):
        proposals.judge(request, "rag", checked=say("read_no_answer", language))
        return replace(found, quotes=(), remarks=()).result(say("not_answered", language), Citations())
    if answer.refusal:
        proposals.judge(request, "rag", refused=str(answer.refusal))
        return _instead(request, found, answer, str(answer.refusal))
    proposals.judge(request, "rag", checked=proposals.say("proved_figures", language, count=len(answer.proofs)))
    result = replace(found, quotes=answer.quotes).result(answer.text, answer.citations)
    return result.model_copy(update={"proofs": shifted(answer.proofs, len(preface))})


def _instead(request: Request, found: DocumentAnswer, answer: CitedAnswer, cause: str) -> Result:
    """What there would be with no model, after any claims that were proved and so have been shown."""
    note = proposals.say("note", request.language, cause=literal(cause))
    text = "\n\n".join(filter(None, (answer.text, found.text(request, answer.citations), note)))
    proofs = shifted(answer.proofs, len(found.preface and f"{found.preface}\n\n"))
    return found.result(text, answer.citations).model_copy(update={"proofs": proofs})


def _prompt(request: Request, found: DocumentAnswer, budget: int) -> tuple[str, list[Passage]]:
    """With the passages that fit in it."""
    talk = proposals.conversation(replace(request, history=request.history[-2:]))
    restated = request.proposal and f"Searched for: {shortened(request.proposal, TALK_TOKENS // 4)}"
    ending = [shortened(talk, TALK_TOKENS), restated, f"Request: {shortened(request.text, TALK_TOKENS)}"]
    quoted = {quote.passage.address: quote.passage for quote in found.quotes}
    parts: list[str] = []
    passages: list[Passage] = []
    for passage in (quoted.get(passage.address, passage) for passage in found.to_read):
        number, spans = len(passages) + 1, enumerate(sentences_of(passage), 1)
        lines = [f"[{number}.{at}] {passage.text[slice(*span)]}" for at, span in spans]
        part = "\n".join([f"Passage {number}: {origin(passage)}", *lines])
        if tokens("\n\n".join([*parts, part, *ending])) <= budget:
            parts.append(part)
            passages.append(passage)
    return "\n\n".join(filter(None, [*parts, *ending])), passages
