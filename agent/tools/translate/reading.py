"""Turns a request into a job: what to translate, and into what."""

import re
from dataclasses import dataclass, replace
from typing import Any

from agent.contract import Request
from agent.text import HAN, Language, language_of
from agent.tools.translate.languages import codes_in, names
from agent.tools.translate.vocabulary import MarkedText, grammar

QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’", "「": "」", "『": "』", "«": "»", "《": "》", "`": "`"}
KANA = re.compile(r"[\u3040-\u30ff]")


@dataclass(frozen=True)
class Translation:
    text: str = ""
    """Empty where the user has yet to give it."""
    targets: tuple[str, ...] = ()
    source: str | None = None
    either_way: bool = False
    """The request does not say which way, as in "what does X mean in French"."""
    is_markdown: bool = False
    follows: bool = False
    sure: bool = True
    """The wording leaves no doubt that a translation is wanted."""
    is_question: bool = False
    """`text` is the request itself, as in "how do I ask the way in German": only a model can find the words."""


def read(request: Request) -> Translation | None:
    earlier = request.earlier("translate")
    memo = earlier.memo if earlier else {}
    if not memo and not grammar().has_cue(request.text):
        return None
    words = MarkedText.of(request.text.strip())
    job = _follow_up(words, memo) if memo else None
    job = job or _new_request(words, request)
    if earlier and earlier.asks and not (job and job.sure):
        job = Translation(_unquoted(words).written, tuple(memo["targets"]), follows=True)
    return job and _with_target(job, request.language)


def read_anyhow(request: Request) -> Translation:
    """For a request that the router or the user has given to this tool, however it is worded."""
    job = read(request) or _question(request)
    if job.is_question and request.forced and not names().search(MarkedText.of(job.text).folded):
        return _with_target(Translation(job.text), request.language)
    return job


def _question(request: Request) -> Translation:
    return Translation(request.text.strip(), sure=False, is_question=True)


def _with_target(job: Translation, language: Language) -> Translation:
    """With no target it goes between English and Chinese; from a third language, into the user's own."""
    if job.targets or job.is_question or not job.text:
        return job
    if HAN.search(job.text) and not KANA.search(job.text) and language_of(job.text) == "zh":
        return replace(job, targets=("en",))
    foreign = any(letter.isalpha() and not letter.isascii() and not HAN.match(letter) for letter in job.text)
    return replace(job, targets=(language if foreign or job.source not in (None, "en") else "zh",))


def _follow_up(words: MarkedText, memo: dict[str, Any]) -> Translation | None:
    for slots in grammar().fits("follows", words):
        if "target" in slots:
            text, is_markdown = memo["text"], memo["is_markdown"]
            return Translation(text, codes_in(slots["target"].folded), is_markdown=is_markdown, follows=True)
        if _is_quoted(slots["text"]):
            return Translation(_unquoted(slots["text"]).written, tuple(memo["targets"]), follows=True)
    for slots in grammar().fits("next_text", words):
        return Translation(_unquoted(slots["text"]).written, tuple(memo["targets"]), follows=True)
    return None


def _new_request(words: MarkedText, request: Request) -> Translation | None:
    for kind in ("plain", "quoted", "bare", "loose"):
        for slots in grammar().fits(kind, words):
            job = _languages(slots)
            if "text" not in slots:
                return _pointing_back(job, request)
            text = _without_labels(slots["text"])
            if _is_quoted(text):
                job = replace(job, text=_unquoted(text).written, sure="unread" not in slots)
                return _question(request) if "named" in slots and _is("other_sense", words) else job
            if kind == "quoted":
                if not re.search(r"\bto \S+$", words.folded):  # "welcome to Paris" names no language
                    return _question(request)
                continue
            announced = words.written[: words.written.rfind(text.written)].rstrip(" ").endswith((":", "：", "\n"))
            return _with_unquoted(replace(job, sure=kind != "loose"), text, announced, request)
    return None


def _with_unquoted(job: Translation, text: MarkedText, announced: bool, request: Request) -> Translation:
    """After a colon all is text. Otherwise it may point at a text, or run on into another request."""
    if _goes_on(text):
        return _question(request)
    if announced:
        return replace(job, text=text.written)
    if _is("pointer", text):
        return _pointing_back(job, request)
    if _is("absent", text):
        return job
    if any(_is(doubt, text) for doubt in ("second_request", "about", "other_sense")):
        return _question(request)
    return replace(job, text=text.written)


def _languages(slots: dict[str, MarkedText]) -> Translation:
    source = codes_in(slots["source"].folded)[0] if "source" in slots else None
    if "named" in slots:
        return Translation(targets=(slots["named"].written,))
    target = slots.get("target") or slots.get("either")
    return Translation(targets=codes_in(target.folded) if target else (), source=source, either_way="either" in slots)


def _pointing_back(job: Translation, request: Request) -> Translation:
    """The job, on the last answer. Later in a message, "it" is an answer that does not exist yet."""
    if not request.history or (request.span and request.span[0] > 0):
        return job
    earlier = request.earlier("translate")
    if not earlier:
        return replace(job, text=request.history[-1].answer, is_markdown=True, follows=True)
    original = earlier.memo.get("text", "")
    # The original is the better source, unless the user wants the translation turned back.
    turned_back = earlier.value and job.targets in ((), (language_of(original),))
    text = earlier.value if turned_back else original
    return replace(job, text=text or "", is_markdown=earlier.memo.get("is_markdown", False), follows=True)


def _is(kind: str, text: MarkedText) -> bool:
    return bool(grammar().texts[kind].match(text.marked))


def _without_labels(text: MarkedText) -> MarkedText:
    lead, tail = grammar().texts["lead"].match(text.marked), grammar().texts["tail"].search(text.marked[-12:])
    inner = text[lead.end() if lead else 0 : -len(tail[0]) if tail else None]
    return inner if inner.written else text


def _after_quotation(text: MarkedText) -> MarkedText | None:
    """What follows the quotation that the text begins with. A mark between two letters is an apostrophe."""
    closer = QUOTES.get(text.written[:1])
    end = closer and re.search(rf"(?<![a-z]){closer}|{closer}(?![a-z])", text.folded[1:])
    return text[end.end() + 1 :] if end else None


def _goes_on(text: MarkedText) -> bool:
    rest = _after_quotation(text)
    return rest is not None and _is("goes_on", rest)


def _is_quoted(text: MarkedText) -> bool:
    return _unquoted(text) is not text


def _unquoted(text: MarkedText) -> MarkedText:
    end = len(text.written.rstrip(".?!,。？！，")) - 1
    whole = end > 0 and QUOTES.get(text.written[0]) == text.written[end] and not _goes_on(text)
    return text[1:end] if whole else text
