"""The time tool: clocks and calendars the world over, from offline data.

A request is cut into pieces (pieces.py, vocabulary.toml), read as a question (questions.py, conversation.py),
or else as a story (stories.py), and answered (clocks.py, calendars.py).
"""

from agent.contract import Tool, examples_beside
from agent.tools.time.checking import RESTATING
from agent.tools.time.replies import answer, parse, prepare, suggest


def tool() -> Tool:
    return Tool(
        name="time",
        description="The time or date anywhere, time zones and conversions, weekdays, and days until or between dates.",
        description_zh="各地的时间和日期、时区换算、星期几、相隔多少天。",
        icon="🕒",
        answer=answer,
        parse=parse,
        parses_all=True,
        suggest=suggest,
        takes_values=True,
        replays=True,
        restating=RESTATING,
        prepare=prepare,
        examples=examples_beside(__file__),
        showcase={"en": "What time is it in Tokyo?", "zh": "距离春节还有多少天？"},
    )
