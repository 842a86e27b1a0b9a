"""Why a specialist could not finish, before it is put into the user's language."""

from pathlib import Path

from agent.text import Language, Phrases

say = Phrases(Path(__file__).with_name("phrases.toml"))


class Failure(Exception):
    """A key of `phrases.toml`, and the values for its sentence, which is plain text."""

    def __init__(self, key: str, **values: object) -> None:
        self.key = key
        self.values = values
        super().__init__(self.worded("en"))

    def worded(self, language: Language) -> str:
        return say(self.key, language, **self.values)
