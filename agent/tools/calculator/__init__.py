"""The calculator: exact arithmetic and units, read from English or Chinese with no model.

A request is read into a tree (reading/), which is written out as the expression (tree.py), evaluated (arithmetic/)
and worded (wording.py). What the grammar cannot read may be a story, whose quantities have roles (stories/).
"""

from pathlib import Path

from agent import decorator
from agent.contract import Tool, examples_in
from agent.tools.calculator.answering import NAME, answer, parse, prepare, suggest
from agent.tools.calculator.checking import EXPRESSION, RESTATING
from agent.tools.calculator.reading.mentions import numbers_in, operands

__all__ = ["numbers_in", "operands", "tool"]


def tool() -> Tool:
    return decorator.tool(
        answer,
        name=NAME,
        description="Arithmetic, percentages, functions, unit conversions, and everyday sums such as tips and loans.",
        description_zh="四则运算、百分比、函数和单位换算，也能算日常的账。",
        icon="🧮",
        parse=parse,
        parses_all=True,
        suggest=suggest,
        takes_values=True,
        replays=True,
        restating=RESTATING,
        input_check=EXPRESSION,
        prepare=prepare,
        examples=examples_in(Path(__file__).parent),
        timeout=None,
        showcase={"en": "What's 15% of 240?", "zh": "两百四打八五折是多少？"},
    )
