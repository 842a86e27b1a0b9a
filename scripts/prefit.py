"""Works out the slow parts of the default router, which the package ships: python -m scripts.prefit

Run it after changing a tool's examples, the validation messages, the encoder or the fitting.
"""

from agent.router.arrays import Cache
from agent.router.fitting import Fitter
from agent.router.router import Router
from agent.tools.registry import PREFITTED, background
from knowledge.encoder import DEFAULT, Encoder


class Recording(Cache):
    used: frozenset[str] = frozenset()

    def name(self, kind: str, inputs: object) -> str:
        Recording.used |= {name := super().name(kind, inputs)}
        return name


if __name__ == "__main__":
    fitter = Fitter(background(), Encoder(DEFAULT), Recording([PREFITTED]))
    Router.lazy(fitter).prepare()
    fitter.vectors([text for text, _ in background().validation])
    for path in PREFITTED.glob("*.npz"):
        if path.name not in Recording.used or path.name.startswith("ngram"):  # It is large, and quick to fit.
            path.unlink()
