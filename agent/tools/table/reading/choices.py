"""Where the words leave something open, the planner chooses or assumes. Replaying it then gives every reading."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

Option = TypeVar("Option")
Found = TypeVar("Found")
MOST_RUNS = 40
LIKELY, DOUBTFUL = 0.7, 0.4
"""How often an assumption is right. They are estimates, which only order the offers."""


class Choices:
    """One path through the choices. It follows `script`, and after that takes the likeliest option."""

    def __init__(self, script: Sequence[int] = ()) -> None:
        self._script, self._taken = script, list[int]()
        self.untried: list[tuple[int, ...]] = []
        self.share = 1.0
        """The probability of this path among the paths."""
        self.certainty = 1.0
        """The probability that its assumptions hold: 1 if it made none."""

    def choose(self, options: Mapping[Option, float]) -> Option:
        """One of several options that all fit the words, each with its weight."""
        ranked, step = sorted(options, key=lambda option: -options[option]), len(self._taken)
        if step >= len(self._script):
            self.untried += [(*self._taken, other) for other in range(1, len(ranked))]
        self._taken.append(self._script[step] if step < len(self._script) else 0)
        chosen = ranked[self._taken[-1]]
        self.share *= options[chosen] / sum(options.values())
        return chosen

    def whether(self, probability: float) -> bool:
        return self.choose({True: probability, False: 1 - probability})

    def assume(self, probability: float = LIKELY) -> None:
        """The reading rests on something that the user did not say, so it can only be offered."""
        self.certainty *= probability


def replay(run: Callable[[Choices], Found]) -> list[tuple[Found, Choices]]:
    """What `run` gives on each path. If there are too many to try them all, none is certain."""
    scripts: list[tuple[int, ...]] = [()]
    found: list[tuple[Found, Choices]] = []
    while scripts and len(found) < MOST_RUNS:
        choices = Choices(scripts.pop(0))
        found.append((run(choices), choices))
        scripts += choices.untried
    for _, choices in found if scripts else ():
        choices.assume()
    return found
