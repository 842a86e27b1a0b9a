"""The cross-encoder, which reads a question together with a text and scores whether the text answers it."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache, partial

from knowledge.common.errors import Unavailable
from knowledge.common.queue import Queue
from knowledge.common.status import Status
from knowledge.models.loading import Loader, readable

MODELS = {
    "english": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "multilingual": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}
MAX_TOKENS = 400
"""Of a question and a passage together. It holds nearly any passage whole."""
QUESTION_TOKENS = 64
"""A longer question is read by its start and its end, since it is read again with every passage."""
BATCH = 4
MAX_WAITING = 64


def precision() -> str:
    """bfloat16 takes half the time on a processor that computes in it, and is far slower on any other."""
    import torch

    capabilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}  # not in 2.8
    return "bfloat16" if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else "float32"


class _CrossEncoder:
    """sentence-transformers' `CrossEncoder`, with long questions abridged."""

    def __init__(self, name: str, is_local: bool, *, dtype: str | None) -> None:
        import torch
        from sentence_transformers import CrossEncoder

        self.model = CrossEncoder(
            name,
            device="cpu",
            max_length=MAX_TOKENS,
            local_files_only=is_local,
            activation_fn=torch.nn.Identity(),
            model_kwargs={"dtype": dtype or precision()},
        )

    def abridged(self, question: str) -> str:
        question, half = readable(question, MAX_TOKENS), QUESTION_TOKENS // 2
        read = self.model.tokenizer(question, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        if len(spans := read["offset_mapping"]) <= QUESTION_TOKENS:
            return question
        return f"{question[: spans[half][0]]} {question[spans[-half][0] :]}"

    def scores(self, question: str, texts: Sequence[str]) -> dict[str, float]:
        pairs = [(question, readable(text, MAX_TOKENS)) for text in texts]
        scores = self.model.predict(pairs, batch_size=BATCH, show_progress_bar=False).tolist() if pairs else []
        return dict(zip(texts, scores, strict=True))


@cache
def _loader(name: str, dtype: str | None) -> Loader[_CrossEncoder]:
    """One that fails is not tried again, because a question would have to wait for each try."""
    return Loader("reranker", [name], partial(_CrossEncoder, dtype=dtype), retry_seconds=math.inf)


class Reranker:
    """It loads on first use. If it cannot, its status says why, and searches go without it."""

    def __init__(self, kind: str, name: str | None = None, *, dtype: str | None = None, remembered: int = 4096) -> None:
        self.kind, self._remembered = kind, remembered
        self._loader = _loader(name or MODELS[kind], dtype)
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
