"""The classifier: n-grams first, and the embedding when they are unsure. It is fitted on first use, and cached."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from agent.records import Source, Word
from agent.router.cache import Arrays, cached
from agent.router.calibration import calibrate, held_out, probabilities
from agent.router.heads import Floats, Meaning, Wording
from agent.router.ngrams import Grams, ngrams
from knowledge.encoder import Encoder, Vectors
from knowledge.status import Status

OPEN = ("rag", "llm")
"""The tools for open questions. Only the documents can tell which of the two."""
PLENTY = 200
HEAD_START = 0.12
"""A tool with few examples has timid margins. They gain this much for each factor of e that it lacks of `PLENTY`."""
FITTING_CODE = ("classifier.py", "heads.py", "ngrams.py", "calibration.py")


@dataclass(frozen=True)
class Verdict:
    """The tools' probabilities for one request."""

    scores: dict[str, float]
    grams: Grams
    cosines: Floats | None = None
    """With each example, where the embedding was used."""
    passage: Source | None = None
    trouble: str = ""
    """Why the documents could not be consulted."""

    @cached_property
    def tool(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def confidence(self) -> float:
        return self.scores[self.tool]


class Classifier:
    def __init__(self, examples: Mapping[str, Sequence[str]], encoder: Encoder, folder: Path) -> None:
        self._examples = {tool: list(texts) for tool, texts in examples.items() if texts}
        self._tools = list(self._examples)
        self._labels = np.repeat(range(len(self._tools)), [len(texts) for texts in self._examples.values()])
        self._head_start = np.array([HEAD_START * math.log(max(1, PLENTY / len(t))) for t in self._examples.values()])
        self._is_llm = np.array([tool == "llm" for tool in self._tools])
        self._encoder, self._folder = encoder, folder
        self._wording: tuple[Wording, Floats] | None = None
        self._meaning: tuple[Meaning, Floats] | None = None
        self._loading_wording, self._loading_meaning = threading.Lock(), threading.Lock()
        self.status = Status("classifier", "idle")

    def skim(self, text: str) -> Verdict:
        """By the n-grams alone."""
        wording, weights = self._load_wording()
        grams = ngrams(text)
        return Verdict(self._scores(weights, wording.margins(grams)), grams)

    def weigh(self, skimmed: Verdict, vector: Vectors) -> Verdict:
        """By the n-grams and the embedding together."""
        wording, _ = self._load_wording()
        meaning, weights = self._load_meaning()
        cosines = meaning.cosines(vector)
        scores = self._scores(weights, wording.margins(skimmed.grams), meaning.margins(cosines))
        return Verdict(scores, skimmed.grams, cosines)

    def weighty_words(self, verdict: Verdict, text: str, offset: int = 0) -> tuple[Word, ...]:
        """The words of `text` that spoke most for the chosen tool, with spans moved by `offset`."""
        shares = self._load_wording()[0].token_weights(verdict.grams, self._tools.index(verdict.tool))
        top = max(shares, default=0)
        heaviest = sorted(zip(shares, verdict.grams.spans, strict=True), reverse=True)[:6]
        return tuple(
            Word(text=text[start:end], span=(offset + start, offset + end), weight=share / top)
            for share, (start, end) in heaviest
            if top > 0 and share >= top / 4
        )

    def nearest_example(self, verdict: Verdict) -> str:
        label = self._tools.index(verdict.tool)
        if verdict.cosines is None:
            return self._examples[verdict.tool][self._load_wording()[0].nearest(verdict.grams, label)]
        return self._examples[verdict.tool][self._load_meaning()[0].nearest(verdict.cosines, label)]

    def load(self) -> None:
        self._load_meaning()
        self._encoder.load()

    def _signals(self, *margins: Floats) -> Floats:
        return np.array([*(head + self._head_start for head in margins), self._is_llm])

    def _scores(self, weights: Floats, *margins: Floats) -> dict[str, float]:
        return dict(zip(self._tools, probabilities(weights, self._signals(*margins)).tolist(), strict=True))

    def _load_wording(self) -> tuple[Wording, Floats]:
        with self._loading_wording:
            if not self._wording:
                arrays = cached(self._folder, "wording", self._inputs(), self._fit_wording)
                self._wording = Wording(arrays), arrays["calibration"]
            return self._wording

    def _load_meaning(self) -> tuple[Meaning, Floats]:
        self._load_wording()
        with self._loading_meaning:
            if not self._meaning:
                self.status = Status("classifier", "loading")
                try:
                    vectors = np.concatenate([self._vectors(texts) for texts in self._examples.values()])
                    inputs = [self._inputs(), self._encoder.name]
                    arrays = cached(self._folder, "meaning", inputs, partial(self._fit_meaning, vectors))
                except Exception as error:
                    self.status = Status("classifier", "failed", str(error))
                    raise
                self._meaning = Meaning(arrays, vectors, self._labels), arrays["calibration"]
                self.status = Status("classifier", "ready")
            return self._meaning

    def _inputs(self) -> object:
        code = [Path(__file__).with_name(name).read_text(encoding="utf-8") for name in FITTING_CODE]
        return [self._examples, held_out(self._tools), code]

    def _vectors(self, texts: list[str]) -> Vectors:
        """Cached list by list, so that a new tool embeds only its own examples."""

        def show(progress: float) -> None:
            self.status = Status("classifier", "loading", f"reading {len(texts):,} examples, once", progress)

        def embed() -> Arrays:
            return {"vectors": self._encoder.embed_all(texts, show)}

        return cached(self._folder, "vectors", [texts, self._encoder.name], embed)["vectors"]

    def _fit_wording(self) -> Arrays:
        arrays = Wording.fit([text for texts in self._examples.values() for text in texts], self._labels)
        wording = Wording(arrays)
        return arrays | self._calibrated(lambda _, text: [wording.margins(ngrams(text))])

    def _fit_meaning(self, examples: Vectors) -> Arrays:
        arrays = Meaning.fit(examples, self._labels)
        wording, meaning = self._load_wording()[0], Meaning(arrays, examples, self._labels)
        vectors = self._vectors([text for text, _ in held_out(self._tools)])
        return arrays | self._calibrated(
            lambda row, text: [wording.margins(ngrams(text)), meaning.margins(meaning.cosines(vectors[row]))]
        )

    def _calibrated(self, margins: Callable[[int, str], list[Floats]]) -> Arrays:
        rows = held_out(self._tools)
        signals = np.array([self._signals(*margins(row, text)) for row, (text, _) in enumerate(rows)])
        labels = np.array([self._tools.index(tool) for _, tool in rows])
        return {"calibration": calibrate(signals, labels, self._is_llm[labels])}
