"""The time tool: clocks and calendars the world over, from offline data.

A request is read as a question (reading/), or else as a story (stories/), and answered (clocks.py, calendars.py).
"""

from pathlib import Path

from agent import decorator
from agent.contract import Tool, examples_in
from agent.tools.time.answering import answer, parse, prepare, suggest
from agent.tools.time.checking import RESTATING


def tool() -> Tool:
    return decorator.tool(
        answer,
        name="time",
        description="The time or date anywhere, time zones and conversions, weekdays, and days until or between dates.",
        description_zh="各地的时间和日期、时区换算、星期几、相隔多少天。",
        icon="🕒",
        parse=parse,
        parses_all=True,
        suggest=suggest,
        takes_values=True,
        replays=True,
        restating=RESTATING,
        prepare=prepare,
        examples=examples_in(Path(__file__).parent),
        timeout=None,
        showcase={"en": "What time is it in Tokyo?", "zh": "距离春节还有多少天？"},
    )
