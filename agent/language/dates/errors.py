"""Why an expression that was read names no day."""

from pathlib import Path

from agent.text import Language, Phrases

say = Phrases(Path(__file__).with_name("phrases.toml"))


class DateError(ValueError):
    """Carries a key of phrases.toml, so that the cause can be given in the user's language."""

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values

    def text(self, language: Language) -> str:
        return say(self.key, language, **self.values)
