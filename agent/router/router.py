"""`Router`: from routes and their examples to a decision. It needs nothing else of Switchboard."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig

from agent.records import Call, Decision, Word
from agent.router.classify import arrays
from agent.router.classify.arrays import Arrays, Cache
from agent.router.classify.calibration import probabilities
from agent.router.classify.fitting import Dataset, Fitter
from agent.router.classify.linear_models import Labels
from agent.router.classify.ngrams import abridged, ngrams
from agent.router.classify.prediction import Prediction
from agent.router.decisions import DecisionBuilder
from agent.router.examples import checked
from agent.runtime.threads import in_thread
from agent.text import check_message
from knowledge.models.encoder import Encoder, Vectors

FORMAT = 1
SHOWN_WORDS = 6

Message = str | BaseMessage | Mapping[str, Any]
"""Text, a LangChain message, or a graph's state, of whose `messages` the user's last one counts."""


class Router(Runnable[Message, Decision]):
    """Chooses among routes by their examples, and declines a message that fits none.

    `route`, `aroute`, `threshold`, `save`, `load` and LangChain's methods are public. The rest serves the assistant.
    """

    def __init__(
        self, routes: Mapping[str, Iterable[str]], *, threshold: float | None = None, encoder: str | None = None
    ) -> None:
        """`encoder` names a sentence-transformers model to use in place of the default."""
        self.fitter = Fitter(Dataset(checked(routes)), _encoder(encoder), Cache())
        self.threshold = threshold
        self.prepare()

    @classmethod
    def lazy(cls, fitter: Fitter) -> Self:
        """One that fits each classifier when a message first needs it."""
        router = cls.__new__(cls)
        router.fitter, router.threshold = fitter, None
        return router

    @property
    def threshold(self) -> float:
        """A message that fits its nearest route less well is declined. Set it to None for the examples' own."""
        return float(self.fitter.embedding.arrays["threshold"]) if self._threshold is None else self._threshold

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        if value is not None and not (isinstance(value, int | float) and 0 <= value <= 1):
            raise ValueError(f"threshold must be a number from 0 to 1, and is {value!r}.")
        self._threshold = value

    def route(self, message: Message) -> Decision:
        """The decision has one call, or none if no route fits. Its `scores` rank all routes either way."""
        check_message(message := _text_of(message))
        builder, text = DecisionBuilder(self.fitter.routes), abridged(message)
        prediction = self.predict(self.predict_from_ngrams(text), self.fitter.encoder.embed(text))
        route, fit, scores = prediction.route, prediction.fit, prediction.scores
        evidence = {"example": self.nearest_example(prediction, route), "fit": fit}
        if fit < self.threshold:
            return builder.decides("classifier", "no_route", route, [], 1 - fit, scores, **evidence)
        words = self.heaviest_words(prediction, route, text) if text == message else ()
        call = Call(tool=route, input=message)
        return builder.decides("classifier", "embedding", route, [call], scores[route], scores, words=words, **evidence)

    async def aroute(self, message: Message) -> Decision:
        return await in_thread(self.route, message)

    def invoke(self, input: Message, config: RunnableConfig | None = None, **_: Any) -> Decision:
        return self._call_with_config(self.route, input, config)

    def save(self, path: Path | str) -> None:
        """Write one file, which holds the examples too."""
        fitter = self.fitter
        about = {"format": FORMAT, "encoder": fitter.encoder.name, "threshold": self._threshold}
        header = json.dumps(about | {"routes": fitter.dataset.examples}).encode()
        parts = {"ngram": fitter.ngram.arrays, "embedding": fitter.embedding.arrays}
        named = {f"{part}.{name}": array for part, own in parts.items() for name, array in own.items()}
        arrays.write(
            _file(path), named | {"header": np.frombuffer(header, np.uint8), "vectors": fitter.embedding.examples}
        )

    @classmethod
    def load(cls, path: Path | str, *, encoder: str | None = None) -> Self:
        """It fits nothing again, and runs no code from the file. `encoder` is as it was for the saved router."""
        model = _encoder(encoder)
        model.load()
        try:
            stored = arrays.read(_file(path))
            header = json.loads(stored["header"].tobytes())
            if header["format"] > FORMAT:
                fault = f"it has format {header['format']}, from a newer Switchboard; upgrade to read it"
            elif header["encoder"] != model.name:
                fault = f"it was made with another encoder, {header['encoder']}, and this one is {model.name}"
            else:
                return cls._restored(header, stored, model)
        except FileNotFoundError:
            fault = "there is no such file"
        except Exception as error:  # zipfile, NumPy and json each have their own
            fault = f"it is damaged, or is not a saved router ({type(error).__name__})"
        raise ValueError(f"{path} cannot be loaded: {fault}.")

    def prepare(self) -> None:
        self.fitter.encoder.load()
        _ = self.fitter.ngram, self.fitter.embedding

    def predict_from_ngrams(self, text: str) -> Prediction:
        classifier, grams = self.fitter.ngram, ngrams(text)
        margins = classifier.margins(grams)
        return Prediction(self._scores(classifier.arrays, margins), grams, fit=float(margins.max()))

    def predict(self, from_ngrams: Prediction, vector: Vectors) -> Prediction:
        """By the n-grams and the embedding together."""
        classifier, grams = self.fitter.embedding, from_ngrams.grams
        similarities = classifier.similarities(vector)
        margins = classifier.margins(similarities)
        scores = self._scores(classifier.arrays, self.fitter.ngram.margins(grams), margins)
        by_route = {route: similarities[rows] for route, rows in self.rows.items()}
        # The fit is smoothed over a route's examples, but one of those very examples is never declined.
        fit = 1.0 if similarities.max() > 0.99 else float(np.clip(margins.max(), 0, 1))
        return Prediction(scores, grams, by_route, fit)

    def heaviest_words(self, prediction: Prediction, route: str, text: str, offset: int = 0) -> tuple[Word, ...]:
        """The words of `text` whose n-grams weigh most, with their spans moved by `offset`."""
        grams = prediction.grams
        shares = grams.by_token(self.fitter.ngram.gram_weights(grams, self.fitter.routes.index(route)))
        top = max(shares, default=0)
        return tuple(
            Word(text=text[start:end], span=(offset + start, offset + end), weight=share / top)
            for share, (start, end) in sorted(zip(shares, grams.spans, strict=True), reverse=True)[:SHOWN_WORDS]
            if top > 0 and share >= top / 4
        )

    def nearest_example(self, prediction: Prediction, route: str) -> str:
        examples, label = self.fitter.dataset.examples[route], self.fitter.routes.index(route)
        by_meaning = prediction.similarities
        similarities = by_meaning[route] if by_meaning else self.fitter.ngram.similarities(prediction.grams, label)
        return examples[int(similarities[: len(examples)].argmax())]  # The route's name comes after them.

    @classmethod
    def _restored(cls, header: dict[str, Any], stored: Arrays, encoder: Encoder) -> Self:
        def part(name: str) -> Arrays:
            return {key.partition(".")[2]: array for key, array in stored.items() if key.startswith(f"{name}.")}

        fitter = Fitter(Dataset(header["routes"]), encoder, Cache())
        fitter.restore(part("ngram"), part("embedding"), stored["vectors"])
        router = cls.lazy(fitter)
        router.threshold = header["threshold"]
        router.route("Arrays that do not fit together fail here, and not at the first message.")
        return router

    @cached_property
    def rows(self) -> dict[str, Labels]:
        return {route: np.flatnonzero(self.fitter.labels == label) for label, route in enumerate(self.fitter.routes)}

    def _scores(self, fitted: Arrays, *margins: Any) -> dict[str, float]:
        shares = probabilities(fitted["calibration"], self.fitter.signals(*margins))
        return dict(zip(self.fitter.routes, shares.tolist(), strict=True))


def _text_of(message: Message) -> str:
    if isinstance(message, Mapping):
        try:
            message = [each for each in convert_to_messages(message["messages"]) if each.type == "human"][-1]
        except (LookupError, TypeError, ValueError, NotImplementedError):
            raise ValueError('Give a dictionary whose "messages" is a list with a message from the user.') from None
    return str(message.text) if isinstance(message, BaseMessage) else message


def _file(path: Path | str) -> Path:
    return Path(path, "router.npz") if Path(path).is_dir() else Path(path)


def _encoder(name: str | None) -> Encoder:
    return Encoder(name) if name else Encoder()
