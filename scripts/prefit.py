"""Works out the slow parts of the default router and tools, which the package ships: python -m scripts.prefit

Run it after changing a tool's examples or stories, the validation messages, the encoder or the fitting.
"""

from collections.abc import Callable

from agent.language.quantities import quantities
from agent.language.roles import Tagger
from agent.router.arrays import Arrays, Cache
from agent.router.fitting import Fitter
from agent.router.router import Router
from agent.tools.calculator.stories import solving
from agent.tools.prefit import PREFITTED
from agent.tools.registry import background
from agent.tools.time import stories
from knowledge.encoder import DEFAULT, Encoder

used: set[str] = set()


class NotingCache(Cache):
    def __call__(self, kind: str, inputs: object, make: Callable[[], Arrays]) -> Arrays:
        if kind == "ngram":  # It is large, and quick to fit.
            return make()
        used.add(self.name(kind, inputs))
        return super().__call__(kind, inputs, make)


if __name__ == "__main__":
    cache = NotingCache([PREFITTED])
    Router.lazy(Fitter(background(), Encoder(DEFAULT), cache)).prepare()
    Tagger(solving.lessons(), quantities, cache)
    Tagger(stories.lessons(), stories.mentions, cache)
    for stale in (path for path in PREFITTED.iterdir() if path.name not in used):
        stale.unlink()
