"""Answers from the user's documents, with the words that prove them."""

from functools import partial
from pathlib import Path

from agent import decorator
from agent.contract import Tool, examples_in
from agent.models.base import Model
from agent.tools.rag import about
from agent.tools.rag.answering import answer, parse
from agent.tools.rag.relevance import relevance
from agent.tools.rag.vocabulary import grammar
from knowledge import Knowledge


def tool(knowledge: Knowledge, model: Model, leaves_rows: bool = False) -> Tool:
    """With `leaves_rows`, a spreadsheet's rows are the `table` tool's: a quoted row seldom answers a question."""
    return decorator.tool(
        partial(answer, knowledge, model, leaves_rows),
        name="rag",
        description="Questions about the user's own documents, notes, handbooks and uploads, and summaries of them.",
        description_zh="回答关于你自己的文档、笔记、手册和上传文件的问题，也能做摘要。",
        icon="📚",
        parse=partial(parse, knowledge),
        relevance=partial(relevance, knowledge, leaves_rows),
        looks_up=True,
        restating="A short search for the fact or rule, in the documents' language and likely words, standing by "
        "itself. Up to three, one a line: other words for it, or one for each side of a comparison.",
        replays=True,
        holdings=partial(about.holdings, knowledge),
        prepare=grammar,
        examples=examples_in(Path(__file__).parent),
        timeout=None,
        showcase={"en": "How many days of annual leave do I get?", "zh": "出差住宿标准是每晚多少？"},
    )
