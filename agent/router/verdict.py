"""What the classifier makes of one request."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from agent.records import Source
from agent.router.heads import Floats
from agent.router.ngrams import Grams

OPEN = ("rag", "llm")
"""The tools for open questions. Only the documents can tell which of the two."""
PULL = 0.85
"""How much of any other tool's probability a certain claim takes: "how many days of leave..." is the documents'."""


@dataclass(frozen=True)
class Verdict:
    scores: dict[str, float]
    grams: Grams
    cosines: Mapping[str, Floats] | None = None
    """With each tool's examples, where the embedding was used."""
    passage: Source | None = None
    elliptical: float = 0
    """The probability that, as a question to the documents, it needs the one before it."""
    trouble: str = ""
    """Why the documents could not be consulted."""
    is_attached: bool = False
    """The documents were not consulted, because a file came with the message."""

    @cached_property
    def tool(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def confidence(self) -> float:
        return self.scores[self.tool]


def left_by(claim: float, scores: Mapping[str, float]) -> dict[str, float]:
    """What each tool keeps against a claim of this probability. Only an open question yields to a weak one."""
    return {tool: score * (1 - (claim if tool in OPEN else PULL * claim**3)) for tool, score in scores.items()}
