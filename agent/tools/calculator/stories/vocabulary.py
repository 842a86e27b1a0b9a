"""vocabulary.toml, compiled."""

import re
from functools import cache

from agent.text import toml_beside

WORDS = toml_beside(__file__, "vocabulary.toml")


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(WORDS["cues"][name].replace("\n", ""), re.ASCII)
