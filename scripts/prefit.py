"""Works out the slow parts of the default router and tools, which the package ships: python -m scripts.prefit

Run it after changing a tool's examples or stories, the validation messages, the encoder or the fitting.
"""

from collections.abc import Callable

import numpy as np

from agent.language.quantities import quantities
from agent.language.roles.tagger import fingerprint, train
from agent.router import arrays
from agent.router.arrays import Arrays, Cache
from agent.router.fitting import Fitter
from agent.router.router import Router
from agent.tools.calculator.stories import solving
from agent.tools.prefit import PREFITTED, roles_file, trained_roles
from agent.tools.registry import background
from agent.tools.time import stories
from knowledge.encoder import DEFAULT, Encoder

TAGGERS = {"calculator": (solving.lessons, quantities), "time": (stories.lessons, stories.mentions)}
used = {roles_file(tool).name for tool in TAGGERS}


class NotingCache(Cache):
    def __call__(self, kind: str, inputs: object, make: Callable[[], Arrays]) -> Arrays:
        if kind == "ngram":  # It is large, and quick to fit.
            return make()
        used.add(self.name(kind, inputs))
        return super().__call__(kind, inputs, make)


def is_stale(tool: str) -> bool:
    """Only its own stories count. The other tools' examples are a sample of other talk, and any such sample will do."""
    lessons, _ = TAGGERS[tool]
    return not roles_file(tool).exists() or str(trained_roles(tool)["fingerprint"]) != fingerprint(lessons())


def train_roles(tool: str) -> None:
    lessons, find = TAGGERS[tool]
    others = [text for name, texts in sorted(background().examples.items()) if name != tool for text in texts]
    arrays.write(roles_file(tool), train(lessons(others), find) | {"fingerprint": np.array(fingerprint(lessons()))})


if __name__ == "__main__":
    Router.lazy(Fitter(background(), Encoder(DEFAULT), NotingCache([PREFITTED]))).prepare()
    for tool in filter(is_stale, TAGGERS):
        train_roles(tool)
    for unused in (path for path in PREFITTED.iterdir() if path.name not in used):
        unused.unlink()
