"""Makes a calendar file for a meeting. It books nothing and invites nobody."""

from pathlib import Path

from agent import decorator
from agent.contract import Tool, examples_in
from agent.tools.meeting.answering import answer, parse


def tool() -> Tool:
    return decorator.tool(
        answer,
        name="meeting",
        description="Schedule a meeting, call or appointment: makes a calendar (.ics) file with its title and time.",
        description_zh="安排会议、通话或约会：生成带标题和时间的日历（.ics）文件。",
        icon="📅",
        replays=True,
        examples=examples_in(Path(__file__).parent),
        timeout=None,
        showcase={
            "en": "Schedule a 30-minute meeting with Anna tomorrow at 3pm",
            "zh": "帮我安排明天下午3点的项目会议",
        },
        parse=parse,
    )
