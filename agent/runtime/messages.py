"""A caller's own conversation, as OpenAI's or LangChain's messages, made into the turns that follow-ups lean on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from hashlib import sha256
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages

from agent.contract import Request
from agent.errors import StoreError
from agent.language.values import amounts_in
from agent.records import Call, Result, Turn
from agent.router.cascade import Cascade
from agent.runtime.threads import in_thread
from agent.state import TurnState
from agent.store import Store
from agent.text import MAX_MESSAGE, language_of, say

EXCHANGES, REPLAYED, SEARCHED = 8, 3, 24
"""How many of the last exchanges count; how many of those may be read again; and among how many stored turns."""
LONGEST_COMPARED, ROUNDING = 1000, Fraction(1, 200)


@dataclass(frozen=True)
class Transcript:
    exchanges: tuple[tuple[str, str], ...] = ()
    """Each message of the user's, with what was answered."""
    instructions: str = ""

    @classmethod
    def of(cls, history: Sequence[Any]) -> "Transcript":
        """Raises ValueError for what is not a list of messages."""
        exchanges, instructions = list[tuple[str, str]](), []
        for message in as_messages(history):
            text = message.text[:MAX_MESSAGE].encode(errors="replace").decode()
            if message.type == "system":
                instructions.append(text)
            elif message.type == "human":
                exchanges.append((text, ""))
            elif message.type == "ai" and exchanges and text:
                exchanges[-1] = (exchanges[-1][0], text)
        return cls(tuple(each for each in exchanges if each[0].strip()), "\n\n".join(instructions)[:MAX_MESSAGE])

    def conversation(self, message: str) -> str:
        """Its turns are stored under its first message, where the next call finds them again."""
        first = self.exchanges[0][0] if self.exchanges else message
        return f"chat-{sha256(first.encode()).hexdigest()[:24]}"

    def known(self, store: Store, user: str, conversation: str) -> list[Turn | None]:
        """For each recent exchange, our own turn if we gave that answer, and have not been asked the same since."""
        latest: dict[str, Turn] = {}
        with suppress(StoreError):
            latest = {turn.query: turn for turn in store.turns(user, conversation, SEARCHED)} if self.exchanges else {}
        found = ((latest.get(query), answer.strip()) for query, answer in self.exchanges[-EXCHANGES:])
        return [
            turn if turn and answer in (turn.answer.strip(), as_text(turn).strip()) else None for turn, answer in found
        ]

    async def turns(self, request: Request, known: Sequence[Turn | None], cascade: Cascade) -> list[Turn]:
        turns: list[Turn] = []
        for back, (turn, (query, answer)) in enumerate(
            zip(known, self.exchanges[-EXCHANGES:], strict=True), -len(known)
        ):
            earlier = replace(request, message=query, history=tuple(turns), model_calls=[], is_replay=True, attached=())
            turns.append(turn or await _replayed(earlier, answer, cascade, is_read=back >= -REPLAYED))
        return turns


def as_messages(given: Any) -> list[BaseMessage]:
    try:
        if isinstance(given, str | bytes | dict):
            raise TypeError
        return convert_to_messages(given)
    except (ValueError, TypeError, KeyError, NotImplementedError):
        raise ValueError("The messages must be a list, each with a role and its content.") from None


def as_text(turn: Turn) -> str:
    """The answer where there are no buttons: with each offer on a line, and how to confirm what waits."""
    language = language_of(turn.query)
    offers = [say("offer", language, message=f"`{text}`") for result in turn.results for text in result.suggestions]
    return "\n\n".join([turn.answer, *offers, *([say("say_yes", language)] if turn.waiting else [])])


async def _replayed(request: Request, answer: str, cascade: Cascade, *, is_read: bool) -> Turn:
    """An exchange that is not on record. Only a tool that changes nothing reads it again, and no model is asked."""
    decision = await in_thread(cascade.locally, request, None if is_read else cascade.tools.fallback or None)
    state, results = TurnState(request, decision=decision), list[Result]()
    for index, call in enumerate(decision.calls):
        own = await _results(call, state.request_for(index), cascade) if is_read else []
        # What somebody else answered may differ, and "that" means what the user saw.
        is_same = own and all(_agrees(result, answer) for result in own)
        results += own if is_same else [Result(tool=call.tool, text=answer)]
    return replace(state, results={0: results}, answer=answer).turn


async def _results(call: Call, request: Request, cascade: Cascade) -> list[Result]:
    tool = cascade.tools.get(call.tool)
    with suppress(Exception):  # It is only context, and the turn itself will report a tool that fails.
        if tool and tool.replays:
            outcome = await tool.ainvoke({"input": call.input, "request": request})
            results = [outcome] if isinstance(outcome, Result) else outcome
            return [result for result in results if result.asks or result.value or result.values]
    return []


def _agrees(result: Result, answer: str) -> bool:
    amounts = [abs(Fraction(value.value)) for value in result.values if value.kind == "amount" and not value.is_quoted]
    said = [each.value * (100 if each.unit == "%" else 1) for each in amounts_in(answer[:LONGEST_COMPARED])]
    return not said or all(any(abs(amount - size) <= ROUNDING for size in said) for amount in amounts)
