"""Why a request could not be read."""

import re
from itertools import dropwhile, islice, takewhile

from agent.language.numbers import is_digits
from agent.tools.calculator.errors import MAX_WORDS, CalculatorError
from agent.tools.calculator.reading.follow_ups import PreviousSum
from agent.tools.calculator.reading.grammar import SumParser
from agent.tools.calculator.reading.requests import MOST_STARTS, read, skipping
from agent.tools.calculator.reading.tokens import SumToken, tokens
from agent.tools.calculator.reading.vocabulary import vocabulary

QUOTED = 40
HAN_RUN = re.compile(r"[\u3400-\u9fff]+")


def fault(text: str) -> CalculatorError:
    found = list(islice(tokens(text), MAX_WORDS))
    words = [token.word for token in found]
    grammar = SumParser(words, loose=True)
    if any(grammar.phrase("algebra", at) for at in range(len(words))):
        return CalculatorError("algebra")
    starts = skipping(grammar, "opening", 0)
    if not grammar.words[skipping(grammar, "closing", starts[-1])[-1]]:
        return CalculatorError("nothing")
    if run := list(takewhile(_is_unknown, dropwhile(lambda token: not _is_unknown(token), found))):
        # A Chinese word is several characters, of which the vocabulary may know some.
        end = clause.end() if (clause := HAN_RUN.match(text, run[-1].start)) else run[-1].end
        return CalculatorError(
            "algebra" if run[0].word == "\ufffd" and text[run[0].start] == "x" else "unknown",
            words=_quote(text[run[0].start : end]),
        )
    if words.count("(") != words.count(")"):
        return CalculatorError("unclosed" if words.count("(") > words.count(")") else "unopened")
    if read(text, PreviousSum("1", "1")):
        return CalculatorError("no-earlier")
    reached = (end for start in starts[-MOST_STARTS:] for _, end in grammar.fill("opening", start))
    stop = min(max([starts[-1], *reached]), len(found) - 1)
    rest = _quote(text[found[stop].start :])
    return CalculatorError(
        "unfinished" if read(text[: found[-1].end].rstrip("?？=.。 ") + " 1") else "unread", words=rest
    )


def _is_unknown(token: SumToken) -> bool:
    return token.word not in vocabulary().known and not is_digits(token.word)


def _quote(text: str) -> str:
    text = text.strip()
    return text if len(text) <= QUOTED else f"{text[:QUOTED]}…"
