"""Whether a quote proves itself: it has the words that the question turns on, and the kind of thing that is asked for.

A reranker finds the hotel rule for "the hotel limit in Paris" whether or not that rule speaks of Paris.
"""

import math
import re
from collections.abc import Sequence

from knowledge.search.question import Question, keywords_in
from knowledge.search.rarity import is_word
from knowledge.search.signals import Signals
from knowledge.search.terms import HAN, phrases

CLAUSE = re.compile(r"[.!?,;:](?= )| - |[。！？，；]")
CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
"""Inside a sentence."""
QUALIFIER = re.compile(r"(?i)\b(?:for|by|on|in|towards?) (?:an? |the )?((?:[a-z]+ )?[a-z]+)\W*$")
"""What narrows a question at its end: "the rate for a van"."""
NUMBER = r"(?:\d|{number})"
GIVEN = {
    "asks_money": r"[$£€¥%]|{money}",
    "asks_duration": NUMBER + r"[^.。]{{0,24}}?(?:{duration})|\d:\d\d",
    "asks_contact": r"\d{{3}}|@",
    "asks_number": NUMBER,
}
"""For each kind of question in vocabulary.toml, what its answer holds."""


def lacks_kind(question: Question, quoted: str) -> bool:
    """Whether the question asks for money, a length of time, a number or a name, and the quote has none."""
    asked = asking_part(question.text)
    if phrases("asks_name").search(asked) and not HAN.search(quoted):
        return all(name.casefold() in question.text.casefold() for name in CAPITALISED.findall(quoted))
    kind = next((kind for kind in GIVEN if phrases(kind).search(asked)), None)
    if not kind or phrases("none").search(quoted):
        return False
    words = {name: phrases(name).pattern for name in ("number", "money", "duration")}
    return not re.search(GIVEN[kind].format(**words), quoted, re.IGNORECASE)


def asking_part(text: str) -> str:
    """The clauses that ask, without the news around them: "I'm off to York, so what may a hotel cost?"."""
    return " ".join(clause for clause in CLAUSE.split(text) if phrases("asking").search(clause)) or text


def of_words(question: Question, passage: str, rivals: Sequence[str]) -> Signals:
    """How telling the words are that the quote's passage lacks. `rivals` are the next best passages."""
    asked = keywords_in(phrases("amount").sub(" ", asking_part(question.text)))
    telling = {word: surprise for word, surprise in question.surprises.items() if word in asked and is_word(word)}
    lacking = {word: surprise for word, surprise in telling.items() if word not in keywords_in(passage)}
    elsewhere = [surprise for word, surprise in lacking.items() if any(word in keywords_in(text) for text in rivals)]
    # A question for one figure or name turns on each of its words. Any other may be put in quite different ones.
    is_exact = any(phrases(kind).search(asking_part(question.text)) for kind in (*GIVEN, "asks_name"))
    qualifier = QUALIFIER.search(question.text) if is_exact else None
    qualifying = telling.keys() & keywords_in(qualifier[1] if qualifier else "")
    return {
        "lacks_qualifier": bool(qualifying) and qualifying <= lacking.keys(),
        "exact_by_rarest_lacking": is_exact * max(lacking.values(), default=0),
        "rarest_elsewhere": max(elsewhere, default=0),
    }


def log_odds(probability: float) -> float:
    return math.log((probability + 1e-3) / (1 - probability + 1e-3))
