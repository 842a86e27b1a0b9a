"""The router's two classifiers. Each gives a margin for every route, and calibration turns those into probabilities.

Fitting leaves plain arrays, which are all that routing needs.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.router.classify.arrays import Arrays
from agent.router.classify.ngrams import Ngrams, ngrams
from knowledge.models.encoder import Vectors

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.intp]

MAX_NGRAMS = 300_000
GAMMA = 2.0
"""How quickly an example's pull fades as its similarity to the message falls."""
RIDGE = 0.1
MAX_LANDMARKS = 4000
BLOCK = 4000
UNRELATED = 0.27
"""The similarity of two messages that have nothing in common but their language."""


class NgramClassifier:
    """A linear support vector machine on TF-IDF weighted n-grams."""

    def __init__(self, arrays: Arrays) -> None:
        from scipy.sparse import csr_array

        self.arrays = arrays
        self._columns = {gram: column for column, gram in enumerate(arrays["grams"].tobytes().decode().split("\n"))}
        self._idf, self._weights, self._bias = arrays["idf"], arrays["weights"], arrays["bias"]
        self._rarest = float(self._idf.max())
        examples = csr_array((arrays["values"], arrays["columns"], arrays["starts"]))
        self._examples = [examples[arrays["labels"] == label] for label in range(len(self._bias))]

    @staticmethod
    def fit(texts: Sequence[str], labels: Labels, other_talk: Sequence[str] = ()) -> Arrays:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        vectorizer = TfidfVectorizer(
            analyzer=lambda text: list(ngrams(text).grams), max_features=MAX_NGRAMS, dtype=np.float32
        )
        rows, routes = vectorizer.fit_transform([*texts, *other_talk]), labels.max() + 1
        machine = LinearSVC(tol=0.01, random_state=0).fit(rows, [*labels, *[routes] * len(other_talk)])
        weights, bias = machine.coef_, machine.intercept_
        if len(bias) == 1:  # Of two routes, scikit-learn scores only the second.
            weights, bias = np.vstack([-weights, weights]), np.hstack([-bias, bias])
        rows, weights, bias = rows[: len(texts)], weights[:routes], bias[:routes]
        return {
            "grams": np.frombuffer("\n".join(vectorizer.get_feature_names_out()).encode(), np.uint8),
            "idf": vectorizer.idf_,
            "weights": np.ascontiguousarray(weights.T, np.float32),
            "bias": bias,
            "values": rows.data,
            "columns": rows.indices,
            "starts": rows.indptr,
            "labels": labels,
        }

    def margins(self, grams: Ngrams) -> Floats:
        columns, values = self._row(grams)
        margins: Floats = values @ self._weights[columns] + self._bias
        return margins

    def gram_weights(self, grams: Ngrams, label: int) -> dict[str, float]:
        """Each n-gram's share of the route's margin."""
        columns, values = self._row(grams)
        known = (gram for gram in grams.grams if gram in self._columns)
        return dict(zip(known, (values * self._weights[columns, label]).tolist(), strict=True))

    def similarities(self, grams: Ngrams, label: int) -> Floats:
        """To each of the route's examples, in wording."""
        columns, values = self._row(grams)
        row = np.zeros(self._examples[label].shape[1], np.float32)
        row[columns] = values
        found: Floats = self._examples[label] @ row
        return found

    def _row(self, grams: Ngrams) -> tuple[Labels, Floats]:
        columns = np.array([self._columns[gram] for gram in grams.grams if gram in self._columns], np.intp)
        values = self._idf[columns]
        # Unknown n-grams count towards the length, so a message about something else is unsure, not misjudged.
        length = (values @ values + self._rarest**2 * (len(grams.grams) - len(columns))) ** 0.5
        return columns, values / (length or 1)


class EmbeddingClassifier:
    """Kernel ridge regression on the embedding. A margin is near 1 among a route's examples, and fades away from them.

    Past `MAX_LANDMARKS` examples, a sample of them spans the kernel (the Nyström method), so fitting stays linear.
    """

    def __init__(self, arrays: Arrays, examples: Vectors, spread: float) -> None:
        self.arrays, self.examples, self._spread = arrays, examples, spread
        self._landmarks, self._weights = arrays["landmarks"], arrays["weights"]

    @staticmethod
    def fit(examples: Vectors, labels: Labels, spread: float) -> tuple[Arrays, Floats]:
        """Also gives the margins that each example would get if it were left out of the fit."""
        from scipy.linalg import cholesky, solve_triangular

        landmarks = _landmarks(labels)
        identity, targets = np.eye(len(landmarks), dtype=np.float32), np.eye(labels.max() + 1, dtype=np.float32)

        def kernel(rows: slice | Labels) -> Floats:
            return _kernel(1 - (1 - examples[landmarks] @ examples[rows].T) / spread)

        def features(rows: slice) -> Floats:
            whitened: Floats = solve_triangular(root, kernel(rows), lower=True, check_finite=False)
            return whitened

        root = cholesky(kernel(landmarks) + 0.01 * identity, lower=True)
        blocks = [slice(start, start + BLOCK) for start in range(0, len(labels), BLOCK)]
        gram, moments = RIDGE * identity, np.zeros((len(landmarks), len(targets)), np.float32)
        for block in blocks:
            found = features(block)
            gram += found @ found.T
            moments += found @ targets[labels[block]]
        # From here on, `features` also divides by the root of the Gram matrix.
        gram_root = cholesky(gram, lower=True)
        root, solution = root @ gram_root, solve_triangular(gram_root, moments, lower=True)
        left_out = []
        for block in blocks:
            found = features(block)
            leverage = np.einsum("ij,ij->j", found, found)[:, None]
            left_out.append((found.T @ solution - leverage * targets[labels[block]]) / (1 - leverage))
        weights = solve_triangular(root, solution, lower=True, trans="T")
        return {"landmarks": landmarks, "weights": weights}, np.concatenate(left_out)

    def similarities(self, vector: Vectors) -> Floats:
        """To each example."""
        # Not `@`: BLAS would wake threads of its own, which then fight the encoder's for the cores.
        found: Floats = 1 - (1 - np.vecdot(self.examples, vector)) / self._spread
        return found

    def margins(self, similarities: Floats) -> Floats:
        margins: Floats = np.einsum("i,ij", _kernel(similarities[self._landmarks]), self._weights)
        return margins

    @property
    def unrelated_margin(self) -> float:
        """The best margin of a message that is like no example."""
        return float(self.margins(np.full(len(self.examples), UNRELATED)).max())


def _kernel(similarities: Floats) -> Floats:
    kernel: Floats = np.exp(GAMMA * (similarities - 1))
    return kernel


def _landmarks(labels: Labels) -> Labels:
    """The routes take turns to give one, so that a small route keeps all of its own."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    by_route = shuffled[np.argsort(labels[shuffled], kind="stable")]
    turns = np.arange(len(labels)) - np.searchsorted(labels[by_route], labels[by_route])
    return np.sort(by_route[np.argsort(turns, kind="stable")[:MAX_LANDMARKS]])
