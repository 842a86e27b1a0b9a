"""The cross-encoder, which reads a question together with a text and scores whether the text answers it."""

import math
import re
import warnings
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache, partial

from knowledge.common.errors import Unavailable
from knowledge.common.queue import Queue
from knowledge.common.status import Status
from knowledge.models.loading import Loader, batches, readable

MODELS = {
    "english": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "multilingual": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}
MAX_TOKENS = 400
"""Of a question and a passage together. It holds nearly any passage whole."""
QUESTION_TOKENS = 64
"""A longer question is read by its start and its end, since it is read again with every passage."""
BATCH_TOKENS = 1024
MAX_WAITING = 64
QUANTIZED = re.compile("attention|intermediate")
"""The layers that may work in 8 bits. Each block's last one sees outliers, which 8 bits would blur."""


class _CrossEncoder:
    """sentence-transformers' `CrossEncoder`, with long questions abridged and texts of like length read together."""

    def __init__(self, name: str, is_local: bool, *, eight_bit: bool) -> None:
        import torch
        from sentence_transformers import CrossEncoder

        self.model = CrossEncoder(
            name,
            device="cpu",
            max_length=MAX_TOKENS,
            local_files_only=is_local,
            activation_fn=torch.nn.Identity(),
            model_kwargs={"dtype": "float32"},
        )
        if eight_bit and "fbgemm" in torch.backends.quantized.supported_engines:  # x86 alone
            encoder, config = self.model.model.base_model.encoder, torch.ao.quantization.per_channel_dynamic_qconfig
            linear = (name for name, layer in encoder.named_modules() if isinstance(layer, torch.nn.Linear))
            chosen = {name: config for name in linear if QUANTIZED.search(name)}
            with warnings.catch_warnings(action="ignore"):  # that its successor is a package of its own
                torch.ao.quantization.quantize_dynamic(encoder, chosen, inplace=True)

    def abridged(self, question: str) -> str:
        question, half = readable(question, MAX_TOKENS), QUESTION_TOKENS // 2
        read = self.model.tokenizer(question, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        if len(spans := read["offset_mapping"]) <= QUESTION_TOKENS:
            return question
        return f"{question[: spans[half][0]]} {question[spans[-half][0] :]}"

    def scores(self, question: str, texts: Sequence[str]) -> dict[str, float]:
        pairs, scores = [(question, readable(text, MAX_TOKENS)) for text in texts], dict[str, float]()
        tokens = self.model.tokenizer(pairs, truncation=True, max_length=MAX_TOKENS)["input_ids"] if pairs else []
        for rows in batches(tokens, BATCH_TOKENS):
            read = self.model.predict([pairs[row] for row in rows], batch_size=len(rows), show_progress_bar=False)
            scores |= {texts[row]: float(score) for row, score in zip(rows, read, strict=True)}
        return scores


@cache
def _loader(name: str, eight_bit: bool) -> Loader[_CrossEncoder]:
    """One that fails is not tried again, because a question would have to wait for each try."""
    return Loader("reranker", [name], partial(_CrossEncoder, eight_bit=eight_bit), retry_seconds=math.inf)


class Reranker:
    """It loads on first use. If it cannot, its status says why, and searches go without it."""

    def __init__(
        self, kind: str, name: str | None = None, *, eight_bit: bool | None = None, remembered: int = 4096
    ) -> None:
        """By default only the English one works in 8 bits: the other's scores would move four times as far."""
        self.kind, self._remembered = kind, remembered
        self._loader = _loader(name or MODELS[kind], kind == "english" if eight_bit is None else eight_bit)
        self._questions = Queue("questions about documents", MAX_WAITING)
        self._recent: OrderedDict[tuple[str, str], float] = OrderedDict()

    @property
    def status(self) -> Status:
        return self._loader.status

    def load(self) -> bool:
        """Whether it can be used."""
        try:
            return bool(self._loader.network())
        except Unavailable:
            return False

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """A logit for each text. Recent ones are remembered, so that `rag` repeats none of the router's work."""
        network = self._loader.network()
        with self._questions.acquire():
            question = network.abridged(question)
            new = [text for text in dict.fromkeys(texts) if (question, text) not in self._recent]
            self._recent |= {(question, text): score for text, score in network.scores(question, new).items()}
            scores = [self._recent[question, text] for text in texts]
            while len(self._recent) > self._remembered:
                self._recent.popitem(last=False)
        return scores
