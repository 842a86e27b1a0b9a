"""A question with a remark around it: "I have to ring my aunt in Perth. What time is it there?"

The remark is set aside only if it cannot change the answer, and the answer says that it was.
"""

import re

from agent.language import places
from agent.tools.time.conversation import Understood
from agent.tools.time.pieces import cues
from agent.tools.time.questions import UNITS, question_of
from agent.tools.time.sentence import TimeSentence, sentence_of

# A comma before a name or a year ends no clause: "Perth, Australia", "June 5, 2026".
CLAUSE_END = re.compile(r"[;!?，。；！？—]|\.(?!\d)|,(?!\s*(?:\d|(?!I\b|Wh|How)[A-Z]))|\s(?=wh(?:at|ich)\b|how many)")


def without_asides(text: str) -> Understood | None:
    clauses = [clause.strip() for clause in CLAUSE_END.split(text) if clause.strip()]
    asides = [clause for clause in clauses if _is_aside(clause)]
    if not asides:
        return None
    aside = " … ".join(asides)
    rest = _completed(", ".join(clause for clause in clauses if clause not in asides), aside)
    question = question_of(sentence_of(rest)) if rest else None
    return Understood(question, (rest,), aside=aside) if question and question.sure else None


def _is_aside(clause: str) -> bool:
    said = sentence_of(clause)
    return said.has("UNREAD") and bool(cues().aside.search(clause)) and not said.has("TIME", "DATE", *UNITS)


def _completed(question: str, aside: str) -> str:
    """The question with what it takes from the remark; empty if that is in doubt."""
    asked, remark = sentence_of(question), sentence_of(aside)
    named = [mention.place for mention in places.mentions(aside)]
    if any(piece.value.timed for piece in remark.moments) or _has_loose_numbers(remark):
        return ""
    if there := next((piece for piece in asked.pieces if piece.label == "THERE"), None):
        is_clear = len(set(named)) == 1
        return f"{question[: there.start]} in {named[0].label('en')} {question[there.end :]}" if is_clear else ""
    if asked.has("THAT") or (asked.has(*UNITS) and not (asked.moments or asked.places)):
        is_clear = len(remark.moments) == 1 and not remark.has("UNTIL", "SINCE", "AHEAD")
        return f"{remark.moments[0].text}, {question}" if is_clear else ""
    # "I have landed on Mars, what time is it?" must not get the time at home.
    is_elsewhere = named or re.search(r"(?i)\b(?:in|on|at)\b|[在到]", aside)
    return (
        question
        if asked.places or (asked.moments and not remark.moments) or not (is_elsewhere or remark.moments)
        else ""
    )


def _has_loose_numbers(remark: TimeSentence) -> bool:
    return any(piece.label == "UNREAD" and re.search(r"\d", piece.text) for piece in remark.pieces)
