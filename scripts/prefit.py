"""Works out the slow parts of the default router and tools, which the package ships: python -m scripts.prefit

Run it after changing a tool's examples or stories, the validation messages, the encoder or the fitting.
"""

from collections.abc import Callable

import numpy as np

from agent.language.quantities import quantities
from agent.language.roles.tagger import fingerprint, train
from agent.router.classify import arrays
from agent.router.classify.arrays import Arrays, Cache
from agent.router.classify.fitting import Fitter
from agent.router.router import Router
from agent.tools.calculator.stories import solving as sum_stories
from agent.tools.llm import abilities
from agent.tools.prefit import PREFITTED, roles_file, trained_roles
from agent.tools.registry import default_training_data
from agent.tools.time.stories import solving as time_stories
from agent.tools.time.stories.mentions import mentions
from knowledge.models.encoder import DEFAULT, Encoder

TAGGERS = {
    "calculator": (sum_stories.training_examples, quantities),
    "time": (time_stories.training_examples, mentions),
}
used = {roles_file(tool).name for tool in TAGGERS}


class NotingCache(Cache):
    def __call__(self, kind: str, inputs: object, make: Callable[[], Arrays]) -> Arrays:
        if kind == "ngram":  # It is large, and quick to fit.
            return make()
        used.add(self.name(kind, inputs))
        return super().__call__(kind, inputs, make)


def is_stale(tool: str) -> bool:
    """Only its own stories count. The other tools' examples are a sample of other talk, and any such sample will do."""
    training_examples, _ = TAGGERS[tool]
    return not roles_file(tool).exists() or str(trained_roles(tool)["fingerprint"]) != fingerprint(training_examples())


def train_roles(tool: str) -> None:
    training_examples, find = TAGGERS[tool]
    others = [
        text for name, texts in sorted(default_training_data().examples.items()) if name != tool for text in texts
    ]
    arrays.write(
        roles_file(tool),
        train(training_examples(others), find) | {"fingerprint": np.array(fingerprint(training_examples()))},
    )


if __name__ == "__main__":
    Router.lazy(Fitter(default_training_data(), Encoder(DEFAULT), NotingCache([PREFITTED]))).prepare()
    abilities.router(Encoder(DEFAULT), NotingCache([PREFITTED])).prepare()
    for tool in filter(is_stale, TAGGERS):
        train_roles(tool)
    for unused in (path for path in PREFITTED.iterdir() if path.name not in used):
        unused.unlink()
