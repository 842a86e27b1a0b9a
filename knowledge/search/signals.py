"""What each step of a search goes by. `weights.toml` has a weight for each of these names."""

import math
import re
from collections.abc import Sequence
from statistics import fmean

from knowledge.search.candidates import Candidate
from knowledge.search.question import Question, keywords_in
from knowledge.search.rarity import is_word
from knowledge.search.terms import phrases, scaled

Signals = dict[str, float]
DIGIT = re.compile(r"\d")
ANSWERING = (
    *("constant", "similarity", "keywords", "missing_keywords", "foreign", "chinese"),
    *("prior", "prior_against", "reranker", "highest_reranker", "prior_by_reranker", "prior_by_missing"),
)
"""The signals of a question's subject that also bear on whether it is answered."""


def of_candidates(candidates: Sequence[Candidate]) -> list[Signals]:
    """For the first order, which must cost next to nothing."""
    best = max(candidate.bm25 for candidate in candidates) or 1
    return [
        {
            "similarity": candidate.similarity,
            "bm25": math.log1p(candidate.bm25),
            "bm25_share": candidate.bm25 / best,
        }
        for candidate in candidates
    ]


def of_passage(question: Question, candidate: Candidate, first_order: float, reranked: float) -> Signals:
    chunk = candidate.chunk
    return {
        "reranker": reranked,
        "first_order": first_order,
        "keywords": question.share(chunk.text),
        "own_keywords": question.own_share(chunk.text),
        "length": math.log(len(chunk.body) / scaled(400, chunk.body)),
    }


def of_sentence(question: Question, sentence: str, reranked: float, similarity: float, *, is_first: bool) -> Signals:
    return {
        "reranker": reranked,
        "similarity": similarity,
        "keywords": question.share(sentence),
        "own_keywords": question.own_share(sentence),
        "length": math.log(len(sentence) / scaled(100, sentence)),
        "first": is_first,
        "gives_amount": _asks_amount(question) and bool(DIGIT.search(sentence) or phrases("number").search(sentence)),
    }


def of_subject(question: Question, best: Candidate, candidates: Sequence[Candidate], passages: int) -> Signals:
    """Keywords count by their rarity in the language, which means the same for one document as for thousands."""
    around = " ".join(chunk.text for chunk in best.chunks[max(best.number - 1, 0) : best.number + 2])
    lacking = sum(question.surprises.values()) - sum(question.held(around))
    missing, own = 0 if best.is_foreign else math.log1p(max(lacking, 0)), logistic(question.prior)
    held = question.held(best.chunk.text)
    similarities = sorted((candidate.similarity for candidate in candidates), reverse=True)
    personal = bool(phrases("personal").search(phrases("polite").sub(" ", question.text)))
    return {
        "constant": 1,
        "similarity": best.similarity,
        "nearest": fmean(similarities[:3]),
        "keywords": question.share(best.chunk.text),
        "rarest_keyword": max(held, default=0),
        "missing_keywords": missing,
        "foreign": best.is_foreign,
        # Among more passages, one is likelier to match by accident.
        "passages": math.log(passages),
        "beyond_accident": 0 if best.is_foreign else math.log1p(max(sum(held) - math.log(passages), 0)),
        "asking": question.is_asking,
        "prior": own,
        # People put their own affairs in their own words, and general knowledge in an encyclopedia's.
        "prior_by_missing": own * missing,
        "prior_against": min(question.prior, 0),
        "question_length": math.log1p(min(len(question.whole) / scaled(5, question.whole), 20)),
        "no_keywords": not question.emphasis,
        # Whoever has added no documents is less likely to be asking about them.
        "sample": best.record.is_sample,
        # English says "you" to a shop or a firm too, where Chinese says 你们.
        "personal_en": personal and not (question.is_chinese or best.is_foreign),
        "personal_zh": personal and question.is_chinese,
        "chinese": question.is_chinese,
    }


def of_ellipsis(question: Question) -> Signals:
    """A question that leans on the one before it says little of its own."""
    share = scaled(100, question.text) / 100
    return {
        "constant": 1,
        "pointing": bool(phrases("pointing").search(question.text)),
        "information": math.log1p(sum(question.surprises.values()) * share),
        "length": math.log1p(len(question.text) / share),
        "prior": question.prior,
        "amount": _asks_amount(question),
        "chinese": question.is_chinese,
    }


def of_reranker(question: Question, scores: Sequence[float]) -> Signals:
    """`scores` are those of the passages, best passage first."""
    return {
        "reranker": scores[0],
        "highest_reranker": max(scores),
        "mean_reranker": fmean(sorted(scores)[-3:]),
        "prior_by_reranker": logistic(question.prior) * max(scores),
    }


def of_answer(question: Question, subject: Signals, passage: Signals, sentence: Signals, read: str) -> Signals:
    """Given the signals of the best passage and of its best sentence, and the text of that passage and the quotes."""
    words = keywords_in(read)
    missing = [surprise for word, surprise in question.surprises.items() if word not in words and is_word(word)]
    return {name: subject[name] for name in ANSWERING} | {
        "certainty": passage["probability"],
        "rarest_missing": 0 if subject["foreign"] else max(missing, default=0),
        "sentence_reranker": sentence["reranker"],
        "sentence_similarity": sentence["similarity"],
        "sentence_keywords": sentence["keywords"],
        "lacks_amount": _asks_amount(question) and not sentence["gives_amount"],
        "follows": bool(question.earlier),
        "own_keywords_missing": (1 - passage["own_keywords"]) * math.log1p(sum(question.own_surprises.values())),
    }


def logistic(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / 2) / 2


def _asks_amount(question: Question) -> bool:
    return bool(phrases("amount").search(question.text))
