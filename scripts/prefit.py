"""Works out the slow parts of the default router, which the package ships: python -m scripts.prefit

Run it after changing a tool's examples, the validation messages, the encoder or the fitting.
"""

import shutil
import tempfile
from pathlib import Path

from agent.router.arrays import Cache
from agent.router.fitting import Fitter
from agent.router.router import Router
from agent.tools.registry import PREFITTED, background
from knowledge.encoder import DEFAULT, Encoder

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Router.lazy(Fitter(background(), Encoder(DEFAULT), Cache([Path(folder)]))).prepare()
        shutil.rmtree(PREFITTED, ignore_errors=True)
        # The n-grams' classifier is large, and quick to fit.
        shutil.copytree(folder, PREFITTED, ignore=shutil.ignore_patterns("ngram-*"))
        PREFITTED.chmod(0o755)
