"""The part of a conversation that a model sees."""

import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from agent.records import Turn

MESSAGES = 10
WORTH_SHOWING = 100
"""With fewer tokens left than this, the beginning of a long turn is no use."""
TOKEN = re.compile(r" ?[A-Z]?[a-z]{1,8}| ?[A-Z]{1,3}| ?[!-/:-@\[-`{-~]{1,2}| {1,8}|.", re.DOTALL)
"""A short word or a sign or two, with the space before it. Many tokenizers take each digit alone."""


def tokens(text: str) -> int:
    """An estimate, since a server's tokenizer is unknown."""
    return len(TOKEN.findall(text))


def recent(history: Sequence[Turn], budget: int) -> list[BaseMessage]:
    """The last ten messages, as far as they fit in `budget` tokens. The turn that overflows it is shortened."""
    messages: list[BaseMessage] = []
    for turn in reversed(history[-MESSAGES // 2 :]):
        query, answer = turn.query, _answer(turn)
        cost = tokens(query) + tokens(answer)
        if cost > budget:
            if budget >= WORTH_SHOWING:
                query = shortened(query, max(budget // 2, budget - tokens(answer)))
                messages[:0] = HumanMessage(query), AIMessage(shortened(answer, budget - tokens(query)))
            break
        messages[:0] = HumanMessage(query), AIMessage(answer)
        budget -= cost
    return messages


def _answer(turn: Turn) -> str:
    """Without the graph's notes, which a model would imitate. Some servers refuse an empty message."""
    return "\n\n".join(result.text for result in turn.results if result.text) or turn.answer or "…"


def shortened(text: str, budget: int) -> str:
    if tokens(text) <= budget:
        return text
    while text and tokens(text) >= budget:
        text = text[: len(text) * max(budget - 1, 0) // tokens(text)]
    return f"{text}…"
