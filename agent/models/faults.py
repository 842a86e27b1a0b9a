"""What can go wrong with a model, before it is put into the user's language."""

from pathlib import Path

from agent.models.base import ModelError, OnlyThought, TooLong
from agent.text import Language, Phrases
from knowledge.common.phrases import Bilingual

say = Phrases(Path(__file__).with_name("phrases.toml"))
ERRORS = {"too_long": TooLong, "past_context": TooLong, "only_thought": OnlyThought}


class Fault(Exception):
    """A key of `phrases.toml`, and the values for its sentence."""

    def __init__(self, key: str, *, retry_after: float | None = None, **values: object) -> None:
        self.key = key
        self.values = values
        self.retry_after = retry_after
        """The least number of seconds before another try, where one may succeed."""
        super().__init__(Bilingual(self.worded("en"), self.worded("zh")))

    def worded(self, language: Language) -> str:
        return say(self.key, language, **self.values).strip()

    def error(self, language: Language) -> ModelError:
        return ERRORS.get(self.key, ModelError)(self.worded(language))


def brief(text: object) -> str:
    """Another program's words, on one line of a readable length."""
    line = " ".join(str(text).split())
    return line if len(line) <= 300 else f"{line[:300]}…"
