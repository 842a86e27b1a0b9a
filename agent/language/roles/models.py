"""The two models. Fitting leaves plain arrays of 8 bits a number, and using them needs only NumPy."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agent.language.roles.features import Features
from agent.language.roles.training_examples import TrainingExample

Arrays = dict[str, NDArray[Any]]
Floats = NDArray[np.float32]
WIDTH, HIDDEN, EPOCHS, BATCH, DROPOUT, WORD_DROPOUT = 64, 96, 18, 64, 0.3, 0.1


def packed(name: str, names: Iterable[str], weights: Arrays) -> Arrays:
    arrays = {f"{name}:names": np.frombuffer("\n".join(names).encode(), np.uint8)}
    for key, array in weights.items():
        step = np.abs(array).max() / 127
        arrays |= {f"{name}.{key}": (array / step).round().astype(np.int8), f"{name}:{key}": np.array(step, np.float32)}
    return arrays


class Packed:
    def __init__(self, name: str, arrays: Arrays) -> None:
        self.rows = {each: row for row, each in enumerate(arrays[f"{name}:names"].tobytes().decode().split("\n"))}
        keys = (key.partition(".")[2] for key in arrays if key.startswith(f"{name}."))
        self.weights = {key: arrays[f"{name}.{key}"] * arrays[f"{name}:{key}"] for key in keys}

    def summed(self, table: str, names: Iterable[str]) -> Floats:
        total: Floats = self.weights[table][list({self.rows[name] for name in names if name in self.rows})].sum(axis=0)
        return total


def regression(name: str, rows: Sequence[Sequence[str]], labels: Sequence[str]) -> Arrays:
    """Its classes are the labels, in alphabetical order."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression

    counter = CountVectorizer(analyzer=set, min_df=2)
    model = LogisticRegression(C=3, max_iter=300, fit_intercept=False).fit(counter.fit_transform(rows), labels)
    return packed(name, counter.get_feature_names_out(), {"weights": model.coef_.T})


class Network(Packed):
    """A bidirectional LSTM. The greatest of its states says what is asked; that and a mention's own say its role."""

    def states(self, features: Features) -> Floats:
        weights, sides = self.weights, ("l0", "l0_reverse")
        tokens = np.array([self.summed("words.weight", names) for names in features.tokens])
        inputs = [
            tokens @ weights[f"lstm.weight_ih_{side}"].T
            + weights[f"lstm.bias_ih_{side}"]
            + weights[f"lstm.bias_hh_{side}"]
            for side in sides
        ]
        recurrent = np.array([weights[f"lstm.weight_hh_{side}"] for side in sides])
        state, cell, states = np.zeros((2, HIDDEN), np.float32), np.zeros((2, HIDDEN), np.float32), []
        for given in np.stack([inputs[0], inputs[1][::-1]], axis=1):
            gates = (given + (recurrent @ state[..., None])[..., 0]).reshape(2, 4, HIDDEN)
            opened = 0.5 + 0.5 * np.tanh(gates / 2)
            cell = opened[:, 1] * cell + opened[:, 0] * np.tanh(gates[:, 2])
            states.append(state := opened[:, 3] * np.tanh(cell))
        both = np.array(states)
        return np.hstack([both[:, 0], both[::-1, 1]])

    def asked(self, states: Floats) -> Floats:
        return self._layer("asked", states.max(axis=0))

    def roles(self, states: Floats, place: int, asked: int) -> Floats:
        hidden = (
            self._layer("mention", np.hstack([states[place], states.max(axis=0)])) + self.weights["given.weight"][asked]
        )
        return self._layer("role", np.maximum(hidden, 0))

    def _layer(self, name: str, values: Floats) -> Floats:
        scores: Floats = self.weights[f"{name}.weight"] @ values + self.weights[f"{name}.bias"]
        return scores


def _layers(words: int, questions: int, roles: int, generator: Any) -> Any:
    """With torch's usual first weights, drawn from `generator`."""
    import torch
    from torch import nn

    heads = {"asked": (2 * HIDDEN, questions), "mention": (4 * HIDDEN, HIDDEN), "role": (HIDDEN, roles)}
    with torch.device("meta"):  # where nothing is drawn
        layers = nn.ModuleDict({"words": nn.EmbeddingBag(words, WIDTH, mode="sum")})
        layers["lstm"] = nn.LSTM(WIDTH, HIDDEN, bidirectional=True, batch_first=True)
        layers["given"] = nn.Embedding(questions, HIDDEN)
        layers.update({key: nn.Linear(*shape) for key, shape in heads.items()})
    for key, layer in layers.to_empty(device="cpu").items():
        bound = (heads[key][0] if key in heads else HIDDEN) ** -0.5
        for weights in layer.parameters():
            if key in ("words", "given"):
                nn.init.normal_(weights, generator=generator)
            else:
                nn.init.uniform_(weights, -bound, bound, generator=generator)
    nn.init.normal_(layers.get_parameter("words.weight"), std=0.2, generator=generator)
    return layers


def network(name: str, examples: Sequence[TrainingExample], questions: list[str], roles: list[str]) -> Arrays:
    import torch
    from torch import nn
    from torch.nn.functional import cross_entropy

    counts = Counter(each for example in examples for names in example.features.tokens for each in names)
    rows, chance = {each: row for row, each in enumerate(e for e in counts if counts[e] > 1)}, random.Random(0)
    generator = torch.Generator().manual_seed(0)  # torch's own belongs to the host program.
    layers = _layers(len(rows), len(questions), len(roles), generator)
    words, lstm = layers["words"], layers["lstm"]

    def dropout(values: torch.Tensor, share: float) -> torch.Tensor:
        return values * torch.empty_like(values).bernoulli_(1 - share, generator=generator).div_(1 - share)

    by_length: dict[int, list[Any]] = {}
    for example in examples:  # A batch is of one length, so nothing is padded.
        bags = [list({rows[each] for each in names if each in rows}) for names in example.features.tokens]
        by_length.setdefault(len(bags), []).append((bags, example))
    batches = [(alike, at) for alike in by_length.values() for at in range(0, len(alike), BATCH)]
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=EPOCHS * len(batches), pct_start=0.15)
    for _ in range(EPOCHS):
        for shuffled in (batches, *by_length.values()):
            chance.shuffle(shuffled)
        for batch in (alike[at : at + BATCH] for alike, at in batches):
            bags = [bag if len(bag) > 1 or chance.random() > WORD_DROPOUT else [] for own, _ in batch for bag in own]
            starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
            tokens = words(torch.tensor([row for bag in bags for row in bag], dtype=torch.long), starts)
            states = dropout(lstm(dropout(tokens, DROPOUT).view(len(batch), -1, WIDTH))[0], DROPOUT / 2)
            pooled, asked = states.amax(1), torch.tensor([questions.index(example.asked) for _, example in batch])
            loss = cross_entropy(layers["asked"](dropout(pooled, DROPOUT)), asked, reduction="sum")
            labelled = [
                (n, place, roles.index(role))
                for n, (_, each) in enumerate(batch)
                for place, role in zip(each.features.places, each.roles, strict=False)
            ]
            if labelled:
                row, place, role = torch.tensor(labelled).T
                hidden = layers["mention"](torch.hstack([states[row, place], pooled[row]])) + layers["given"](
                    asked[row]
                )
                loss = loss + cross_entropy(layers["role"](hidden.relu()), role, reduction="sum")
            optimiser.zero_grad()
            torch.autograd.backward(loss / BATCH)
            nn.utils.clip_grad_norm_(layers.parameters(), 2)
            optimiser.step()
            schedule.step()
    return packed(name, rows, {key: array.numpy() for key, array in layers.state_dict().items()})
