"""The classifier: n-grams first, and the embedding when they are unsure. It is fitted on first use, and cached."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from agent.records import Word
from agent.router.cache import Arrays, cached
from agent.router.calibration import calibrate, held_out, probabilities
from agent.router.heads import Floats, Meaning, Wording
from agent.router.newcomers import FEW, LikeWording, odds
from agent.router.ngrams import ngrams
from agent.router.verdict import Verdict, left_by
from knowledge.encoder import Encoder, Vectors
from knowledge.status import Status

FITTING_CODE = ("classifier.py", "heads.py", "ngrams.py", "calibration.py")
Head = TypeVar("Head")
Like = TypeVar("Like")


@dataclass(frozen=True)
class Loaded(Generic[Head, Like]):
    head: Head
    calibration: Floats
    newcomers: dict[str, Like]


class Classifier:
    def __init__(self, examples: Mapping[str, Sequence[str]], encoder: Encoder, folder: Path) -> None:
        self._examples = examples
        self._fitted = {tool: list(texts) for tool, texts in examples.items() if len(texts) >= FEW}
        self.newcomers = {tool: texts for tool, texts in examples.items() if 0 < len(texts) < FEW}
        self._tools = list(self._fitted)
        sizes = [len(texts) for texts in self._fitted.values()]
        self._labels, self._ends = np.repeat(range(len(sizes)), sizes), np.cumsum(sizes)
        self._is_llm = np.array([tool == "llm" for tool in self._tools])
        self._encoder, self._folder = encoder, folder
        self._wording: Loaded[Wording, LikeWording] | None = None
        self._meaning: Loaded[Meaning, Vectors] | None = None
        self._loading_wording, self._loading_meaning = threading.Lock(), threading.Lock()
        self.status = Status("classifier", "idle")

    def skim(self, text: str) -> Verdict:
        """By the n-grams alone."""
        wording, grams = self._load_wording(), ngrams(text)
        claims = {tool: odds(like.cosines(grams)) for tool, like in wording.newcomers.items()}
        return Verdict(self._scores(wording.calibration, [wording.head.margins(grams)], claims), grams)

    def weigh(self, skimmed: Verdict, vector: Vectors) -> Verdict:
        """By the n-grams and the embedding together."""
        wording, meaning, grams = self._load_wording(), self._load_meaning(), skimmed.grams
        cosines = self._encoder.likeness(meaning.head.cosines(vector))
        margins = [wording.head.margins(grams), meaning.head.margins(cosines)]
        by_tool = dict(zip(self._tools, np.split(cosines, self._ends[:-1]), strict=True))
        by_tool |= {
            tool: self._encoder.likeness(np.vecdot(examples, vector)) for tool, examples in meaning.newcomers.items()
        }
        claims = {tool: odds(like.cosines(grams), by_tool[tool]) for tool, like in wording.newcomers.items()}
        return Verdict(self._scores(meaning.calibration, margins, claims), grams, by_tool)

    def weighty_words(self, verdict: Verdict, text: str, offset: int = 0) -> tuple[Word, ...]:
        """The words of `text` that spoke most for the chosen tool, with spans moved by `offset`."""
        wording, grams = self._load_wording(), verdict.grams
        if like := wording.newcomers.get(verdict.tool):
            shares = grams.by_token(like.gram_weights(grams))
        else:
            shares = grams.by_token(wording.head.gram_weights(grams, self._tools.index(verdict.tool)))
        top = max(shares, default=0)
        heaviest = sorted(zip(shares, grams.spans, strict=True), reverse=True)[:6]
        return tuple(
            Word(text=text[start:end], span=(offset + start, offset + end), weight=share / top)
            for share, (start, end) in heaviest
            if top > 0 and share >= top / 4
        )

    def nearest_example(self, verdict: Verdict) -> str:
        wording, examples = self._load_wording(), self._examples[verdict.tool]
        if verdict.cosines:
            return examples[int(verdict.cosines[verdict.tool].argmax())]
        if like := wording.newcomers.get(verdict.tool):
            return examples[int(like.cosines(verdict.grams).argmax())]
        return examples[wording.head.nearest(verdict.grams, self._tools.index(verdict.tool))]

    def load(self) -> None:
        self._load_meaning()
        self._encoder.load()

    def _signals(self, *margins: Floats) -> Floats:
        return np.array([*margins, self._is_llm])

    def _scores(self, calibration: Floats, margins: list[Floats], claims: dict[str, float]) -> dict[str, float]:
        """`claims` has the odds of each newcomer. They share what the fitted tools give up."""
        scores = dict(zip(self._tools, probabilities(calibration, self._signals(*margins)).tolist(), strict=True))
        if not (total := sum(claims.values())):
            return scores
        kept = left_by(total / (1 + total), scores)
        given_up = max(0.0, 1 - sum(kept.values()))
        return kept | {tool: given_up * claim / total for tool, claim in claims.items()}

    def _load_wording(self) -> Loaded[Wording, LikeWording]:
        with self._loading_wording:
            if not self._wording:
                arrays = cached(self._folder, "wording", self._inputs(), self._fit_wording)
                head = Wording(arrays)
                likes = {tool: LikeWording(texts, head.weighted) for tool, texts in self.newcomers.items()}
                self._wording = Loaded(head, arrays["calibration"], likes)
            return self._wording

    def _load_meaning(self) -> Loaded[Meaning, Vectors]:
        self._load_wording()
        with self._loading_meaning:
            if not self._meaning:
                self.status = Status("classifier", "loading")
                try:
                    vectors = np.concatenate([self._vectors(texts) for texts in self._fitted.values()])
                    inputs = [self._inputs(), self._encoder.name, self._encoder.likeness(0.0)]
                    arrays = cached(self._folder, "meaning", inputs, partial(self._fit_meaning, vectors))
                    likes = {tool: self._vectors(texts) for tool, texts in self.newcomers.items()}
                except Exception as error:
                    self.status = Status("classifier", "failed", str(error))
                    raise
                self._meaning = Loaded(Meaning(arrays, vectors), arrays["calibration"], likes)
                self.status = Status("classifier", "ready")
            return self._meaning

    def _inputs(self) -> object:
        code = [Path(__file__).with_name(name).read_text(encoding="utf-8") for name in FITTING_CODE]
        return [self._fitted, held_out(self._tools), code]

    def _vectors(self, texts: Sequence[str]) -> Vectors:
        """Cached list by list, so that a new tool embeds only its own examples."""

        def show(progress: float) -> None:
            self.status = Status("classifier", "loading", f"reading {len(texts):,} examples, once", progress)

        def embed() -> Arrays:
            return {"vectors": self._encoder.embed_all(texts, show)}

        return cached(self._folder, "vectors", [list(texts), self._encoder.name], embed)["vectors"]

    def _fit_wording(self) -> Arrays:
        arrays = Wording.fit([text for texts in self._fitted.values() for text in texts], self._labels)
        wording = Wording(arrays)
        return arrays | self._calibrated(lambda _, text: [wording.margins(ngrams(text))])

    def _fit_meaning(self, examples: Vectors) -> Arrays:
        arrays = Meaning.fit(self._encoder.likeness(examples @ examples.T), self._labels)
        wording, meaning = self._load_wording().head, Meaning(arrays, examples)
        vectors = self._vectors([text for text, _ in held_out(self._tools)])
        return arrays | self._calibrated(
            lambda row, text: [
                wording.margins(ngrams(text)),
                meaning.margins(self._encoder.likeness(meaning.cosines(vectors[row]))),
            ]
        )

    def _calibrated(self, margins: Callable[[int, str], list[Floats]]) -> Arrays:
        rows = held_out(self._tools)
        signals = np.array([self._signals(*margins(row, text)) for row, (text, _) in enumerate(rows)])
        labels = np.array([self._tools.index(tool) for _, tool in rows])
        return {"calibration": calibrate(signals, labels, self._is_llm[labels])}
