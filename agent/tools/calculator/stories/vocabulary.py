"""vocabulary.toml, compiled."""

import re
from functools import cache

from agent.language.patterns import expanded, shared
from agent.text import toml_beside

WORDS = toml_beside(__file__, "vocabulary.toml")


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(expanded(WORDS["cues"][name], shared()).replace("\n", ""), re.ASCII)
