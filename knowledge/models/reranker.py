"""The cross-encoder, which reads a question together with a text and scores whether the text answers it."""

import math
import warnings
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from knowledge.common.errors import Unavailable
from knowledge.common.queue import Queue
from knowledge.common.status import Status
from knowledge.models.loading import Loader, batches, padded, readable

if TYPE_CHECKING:
    from tokenizers import Encoding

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


class _CrossEncoder:
    def __init__(self, name: str, is_local: bool, *, eight_bit: bool) -> None:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        load = AutoModelForSequenceClassification.from_pretrained
        self.model = load(name, local_files_only=is_local, dtype=torch.float32).eval()
        if eight_bit and "fbgemm" in torch.backends.quantized.supported_engines:  # x86 alone
            with warnings.catch_warnings(action="ignore"):  # that its successor is a package of its own
                weights = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
                torch.ao.quantization.quantize_dynamic(self.model.base_model.encoder, weights, inplace=True)
        tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=is_local)
        self.padding = tokenizer.pad_token_id
        self.tokenizer = tokenizer.backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def abridged(self, question: str) -> str:
        question, half = readable(question, MAX_TOKENS), QUESTION_TOKENS // 2
        first = self.tokenizer.encode(question, add_special_tokens=False)
        spans = [span for part in (first, *first.overflowing) for span in part.offsets]
        if len(spans) <= QUESTION_TOKENS:
            return question
        return f"{question[: spans[half][0]]} {question[spans[-half][0] :]}"

    def tokens(self, question: str, text: str) -> "Encoding":
        return self.tokenizer.encode(question, readable(text, MAX_TOKENS))

    def scores(self, batch: Sequence["Encoding"]) -> list[float]:
        import torch

        with torch.inference_mode():
            output = self.model(
                input_ids=padded([row.ids for row in batch], self.padding),
                attention_mask=padded([row.attention_mask for row in batch]),
                token_type_ids=padded([row.type_ids for row in batch]),
            )
            return list(output.logits[:, 0].tolist())


@cache
def _loader(name: str, eight_bit: bool) -> Loader[_CrossEncoder]:
    """One that fails is not tried again, because a question would have to wait for each try."""
    return Loader("reranker", [name], partial(_CrossEncoder, eight_bit=eight_bit), retry_seconds=math.inf)


class Reranker:
    """It loads on first use. If it cannot, its status says why, and searches go without it."""

    def __init__(self, kind: str, name: str | None = None, *, eight_bit: bool = False, remembered: int = 4096) -> None:
        self.kind, self._remembered = kind, remembered
        self._loader = _loader(name or MODELS[kind], eight_bit)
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
            tokens = [network.tokens(question, text) for text in new]
            for rows in batches(tokens, BATCH_TOKENS):
                for row, score in zip(rows, network.scores([tokens[row] for row in rows]), strict=True):
                    self._recent[question, new[row]] = score
            scores = [self._recent[question, text] for text in texts]
            while len(self._recent) > self._remembered:
                self._recent.popitem(last=False)
        return scores
