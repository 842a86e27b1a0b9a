"""The calculator: exact arithmetic and units, read from English or Chinese with no model.

A request is read into a tree (reading/), which is written out as the expression (tree.py), evaluated (arithmetic/)
and worded (wording.py).
"""

from agent.contract import Tool, examples_beside
from agent.tools.calculator.checking import EXPRESSION
from agent.tools.calculator.reading.mentions import numbers_in, operands
from agent.tools.calculator.replies import NAME, answer, parse, prepare

__all__ = ["numbers_in", "operands", "tool"]


def tool() -> Tool:
    return Tool(
        name=NAME,
        description="Arithmetic, percentages, functions and unit conversions. Its input is an expression such as 6*7.",
        icon="🧮",
        answer=answer,
        parse=parse,
        parses_all=True,
        input_check=EXPRESSION,
        prepare=prepare,
        examples=examples_beside(__file__),
        showcase={"en": "What's 15% of 240?", "zh": "两百四打八五折是多少？"},
    )
