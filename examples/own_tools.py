"""An assistant with a tool of its own, beside the default ones."""

import random
import re

from agent import Assistant, Result, default_tools, tool

DICE = re.compile(r"\b([1-9]\d?)?d([1-9]\d{0,2})\b", re.IGNORECASE)


@tool(
    icon="🎲",
    examples=[
        "roll 2d6",
        "roll a die",
        "throw three dice for me",
        "can you roll a twenty-sided die?",
        "I need a dice roll",
        "give me a d20",
        "掷骰子",
        "帮我扔两个骰子",
        "摇一个二十面的骰子",
        "来掷一次色子",
    ],
)
def dice(message: str) -> str | Result:
    """Rolls dice, such as 2d6."""
    if not (asked := DICE.search(message)):
        return Result(ok=False, asks=True, text="Which dice? Write `2d6` for two with six sides.")
    return str(sum(random.randint(1, int(asked[2])) for _ in range(int(asked[1] or 1))))


if __name__ == "__main__":
    with Assistant(tools=[*default_tools(), dice]) as assistant:
        for result in assistant.ask("Roll 3d6, and what is 6*7?").results:
            print(result.tool, "->", result.value)
