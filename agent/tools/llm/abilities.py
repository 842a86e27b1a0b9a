"""The answer to "what can you do?", from the tools' and routes' own descriptions. It needs no model."""

import re
from collections.abc import Iterable
from pathlib import Path

from agent.contract import Tool
from agent.language.patterns import folded
from agent.text import Language, Phrases, language_of, literal

say = Phrases(Path(__file__).with_name("phrases.toml"))
ASKED = re.compile(
    r"(?:(?:hi|hello|hey|so|ok|你好|请问)[,，!！]? ?)?(?:"
    r"(?:(?:tell|show) me )?what(?: else| (?:kinds?|sorts?) of (?:things|stuff|questions))? (?:can|do) (?:you|u)"
    r" (?:actually )?(?:do|help(?: me)? with|answer|offer)(?: for me)?|(?:tell|show) me what you can do"
    r"|what(?: (?:kinds?|sorts?) of (?:things|questions))? can i ask(?: you)?(?: about)?|how can you help(?: me)?"
    r"|what are (?:you (?:able to do|capable of|good (?:at|for))|your (?:skills|tools|features|abilities|capabilities))"
    r"|(?:what|which) (?:tools|routes|features) (?:do you have|are there)|help"
    r"|你?都?还?(?:能|会|可以)(?:帮我)?(?:做|干)?些?(?:什么|啥|嘛|哪些)(?:事情?)?|你?都?有(?:什么|哪些|啥)(?:功能|本事|工具|能力)"
    r"|我?(?:能|可以)问你?些?(?:什么|啥)|帮助"
    r")[呢呀啊]?[ ?？!！.。]*"
)


def is_asked(text: str) -> bool:
    return len(text) < 80 and bool(ASKED.fullmatch(folded(text).strip()))


def listed(tools: Iterable[Tool], language: Language) -> str:
    return "\n".join([say("abilities", language), "", *(_line(tool, language) for tool in tools)])


def _line(tool: Tool, language: Language) -> str:
    own = (text for text in tool.examples if language_of(text) == language)
    example = tool.showcase.get(language) or next(own, None) or next(iter(tool.examples), "")
    description = (language == "zh" and tool.description_zh) or tool.description.replace("the user's", "your")
    tried = say("for_example", language, example=literal(" ".join(example.split()))) if example else ""
    name, description = literal(tool.name), literal(" ".join(description.split()))
    return say("ability", language, icon=literal(tool.icon), name=name, description=description) + tried
