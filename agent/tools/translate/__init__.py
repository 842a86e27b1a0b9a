"""Translation: code finds the text and the target, and the language model translates."""

from functools import partial
from pathlib import Path

from agent import decorator
from agent.contract import Tool, examples_in
from agent.models.base import Model
from agent.tools.translate.answering import answer, parse
from agent.tools.translate.languages import names
from agent.tools.translate.vocabulary import grammar


def tool(model: Model) -> Tool:
    return decorator.tool(
        partial(answer, model),
        name="translate",
        description="Translates a given word, sentence or text from one human language into another.",
        description_zh="把一个词、一句话或一段文字从一种语言翻译成另一种。",
        icon="🌐",
        parse=parse,
        takes_any_text=True,
        prepare=lambda: (names(), grammar().frames, grammar().texts),
        examples=examples_in(Path(__file__).parent),
        timeout=None,
        showcase={"en": 'Translate "good morning" into French', "zh": "把“今天天气很好”翻译成英语"},
    )
