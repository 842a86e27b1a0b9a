"""A tool of one's own, whole in one file. docs/tools/your-own.md walks through it."""

import random
import re

from agent.records import Result
from agent.tools.base import Request, Tool

DICE = re.compile(r"\b([1-9]\d?)?d([1-9]\d{0,2})\b", re.IGNORECASE)


def tool() -> Tool:
    return Tool(
        name="dice",
        description="Rolls dice, such as 2d6.",
        icon="🎲",
        answer=answer,
        showcase={"en": "roll 2d6", "zh": "掷骰子 2d6"},
        examples=[
            "roll a die",
            "roll 2d6",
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


async def answer(request: Request) -> Result:
    if not (dice := DICE.search(request.text)):
        return Result(tool="dice", ok=False, asks=True, text="Which dice? Write `2d6` for two with six sides.")
    rolls = [random.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1))]
    return Result(tool="dice", ok=True, value=str(sum(rolls)), text=f"{dice[0]}: {rolls}, **{sum(rolls)}** in all")
