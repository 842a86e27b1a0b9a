"""The words of a request for a meeting."""

from pathlib import Path

from agent.language.patterns import Patterns

words = Patterns(Path(__file__).with_name("vocabulary.toml"))
