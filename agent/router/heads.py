"""The classifier's two heads. Each gives a margin for every tool; calibration turns margins into probabilities.

Fitting needs scikit-learn. What it leaves is plain arrays, which are all that routing needs.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.router.cache import Arrays
from agent.router.ngrams import Grams, ngrams
from knowledge.encoder import Vectors, unit

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.intp]

SHARPNESS = 3.0
"""How quickly an example's pull fades as its cosine with the message falls."""


class Wording:
    """A linear support vector machine on TF-IDF weighted n-grams."""

    def __init__(self, arrays: Arrays) -> None:
        from scipy.sparse import csr_array

        self._columns = {gram: column for column, gram in enumerate(arrays["grams"].tobytes().decode().split("\n"))}
        self._idf, self._weights, self._bias = arrays["idf"], arrays["weights"], arrays["bias"]
        self._rarest = float(self._idf.max())
        examples = csr_array((arrays["values"], arrays["columns"], arrays["starts"]))
        self._examples = [examples[arrays["labels"] == label] for label in range(len(self._bias))]

    @staticmethod
    def fit(texts: Sequence[str], labels: Labels) -> Arrays:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        vectorizer = TfidfVectorizer(analyzer=lambda text: list(ngrams(text).grams), dtype=np.float32)
        rows = vectorizer.fit_transform(texts)
        machine = LinearSVC(random_state=0).fit(rows, labels)
        return {
            "grams": np.frombuffer("\n".join(vectorizer.get_feature_names_out()).encode(), np.uint8),
            "idf": vectorizer.idf_,
            "weights": np.ascontiguousarray(machine.coef_.T, np.float32),
            "bias": machine.intercept_,
            "values": rows.data,
            "columns": rows.indices,
            "starts": rows.indptr,
            "labels": labels,
        }

    def margins(self, grams: Grams) -> Floats:
        columns, values = self._row(grams)
        margins: Floats = values @ self._weights[columns] + self._bias
        return margins

    def gram_weights(self, grams: Grams, label: int) -> dict[str, float]:
        """Each n-gram's share of the tool's margin."""
        columns, values = self._row(grams)
        known = (gram for gram in grams.grams if gram in self._columns)
        return dict(zip(known, (values * self._weights[columns, label]).tolist(), strict=True))

    def weighted(self, grams: Grams) -> dict[str, float]:
        """Each n-gram by its rarity, at length 1 together. One that no example has is as rare as any."""
        rarities = [self._idf[self._columns[gram]] if gram in self._columns else self._rarest for gram in grams.grams]
        return dict(zip(grams.grams, unit(np.array(rarities, np.float32)).tolist(), strict=True))

    def nearest(self, grams: Grams, label: int) -> int:
        """Which of the tool's examples is closest in wording."""
        columns, values = self._row(grams)
        row = np.zeros(len(self._columns), np.float32)
        row[columns] = values
        return int((self._examples[label] @ row).argmax())

    def _row(self, grams: Grams) -> tuple[Labels, Floats]:
        columns = np.array([self._columns[gram] for gram in grams.grams if gram in self._columns], np.intp)
        values = self._idf[columns]
        # Unknown n-grams count towards the length, so a message about something else is unsure, not misjudged.
        length = (values @ values + self._rarest**2 * (len(grams.grams) - len(columns))) ** 0.5
        return columns, values / (length or 1)


class Meaning:
    """Support vector machines on the embedding: linear in how alike the message is to each example."""

    def __init__(self, arrays: Arrays, examples: Vectors) -> None:
        self._weights, self._bias = arrays["weights"], arrays["bias"]
        self._examples = examples

    @staticmethod
    def fit(likenesses: Floats, labels: Labels) -> Arrays:
        """`likenesses` are those of each example with each other."""
        from sklearn.svm import SVC

        kernel = likenesses.astype(float)
        kernel -= 1
        np.exp(np.multiply(kernel, SHARPNESS, out=kernel), out=kernel)
        machines = [SVC(C=5, kernel="precomputed").fit(kernel, labels == label) for label in np.unique(labels)]
        weights = np.zeros((len(labels), len(machines)), np.float32)
        for label, machine in enumerate(machines):
            weights[machine.support_, label] = machine.dual_coef_[0]
        return {"weights": weights, "bias": np.array([machine.intercept_[0] for machine in machines])}

    def cosines(self, vector: Vectors) -> Floats:
        # Not `@`: BLAS would wake threads of its own, which then fight the encoder's for the cores.
        cosines: Floats = np.vecdot(self._examples, vector)
        return cosines

    def margins(self, cosines: Floats) -> Floats:
        margins: Floats = np.exp(SHARPNESS * (cosines - 1)) @ self._weights + self._bias
        return margins
