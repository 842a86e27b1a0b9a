"""Checks a model's answer claim by claim as it arrives, and shows a claim only once it is proved."""

import re
from collections.abc import Sequence

from agent.contract import Request
from agent.proofs import TrustedText, proofs_of, shifted
from agent.proposals import Refused
from agent.records import Proof, Span
from agent.tools.rag.wording import Citations, say
from knowledge import Passage, Quote
from knowledge.quoting.sentences import sentences

LABEL = r"\d{1,3}(?:\.\d{1,3})?"
CITATION = rf"[\[【]\^?{LABEL}(?: ?[,，、–-] ?{LABEL}){{0,9}}[\]】]"
CODE = r"(?m:^```\w*\n[^`]*\n```(?=\n|\Z))|(?<!`)`[^`\n|]+`(?!`)"
SUBSCRIPT = r"(?<=[A-Za-z_])(?:\[\d+\])+"
# A document may talk the model into a link, an image or HTML. With the last marks here escaped, all stay text.
PIECE = re.compile(
    rf"(?P<code>{CODE}|(?<=[A-Za-z_])\[0\](?![(:\[]))|{SUBSCRIPT}|(?P<citation>(?:{CITATION})+)|[\\\[\]<`~]"
)
CITED = re.compile(r"(\d+)(?:\.(\d+))?(?: ?[–-] ?(\d+)(?:\.(\d+))?)?")


class CitedAnswer:
    """A claim is the text up to a citation. `likely` are the search's own quotes, for one that names no sentence."""

    def __init__(self, request: Request, passages: Sequence[Passage], likely: Sequence[Quote] = ()) -> None:
        self._request, self._passages, self._likely = request, passages, likely
        self._held = ""
        self.text = ""
        self.citations = Citations()
        self.quotes: list[Quote] = []
        self.proofs: list[Proof] = []
        self.refusal: Refused | None = None

    def add(self, piece: str, *, is_last: bool = False) -> None:
        self._held += piece
        try:
            while not self.refusal and (claim := self._next_claim(is_last)):
                self._show(*claim)
            if is_last and not self.refusal:
                if not self.quotes:
                    raise Refused(say("uncited", self._request.language))
                self._show(self._held, "")
        except Refused as refusal:
            self.refusal = refusal

    def _next_claim(self, is_last: bool) -> tuple[str, str] | None:
        """The held words and their citation, once nothing that may follow can change how they are read."""
        for piece in PIECE.finditer(self._held):
            if piece[0] == "`" and not is_last:
                return None
            if piece["citation"]:
                rest = self._held[piece.end() :]
                is_open = re.fullmatch(r"(?:[\[【][\^\d .,，、–-]*)?", rest)
                return None if is_open and not is_last else (self._held[: piece.start()], piece[0])
        return None

    def _show(self, words: str, citation: str) -> None:
        cited = [quote for labels in CITED.findall(citation) for quote in self._quotes(*labels)]
        quotes = list(dict.fromkeys([*self.quotes, *cited]))
        numbers = {passage: n for n, passage in enumerate(dict.fromkeys(quote.passage for quote in quotes), 1)}
        grounds = [TrustedText(quote.text, "passage", numbers[quote.passage]) for quote in (*cited, *self.quotes)]
        grounds += [TrustedText(passage.text, "passage", number) for passage, number in numbers.items()]
        text = PIECE.sub(lambda piece: piece["code"] or re.sub(r"[^\d]", r"\\\g<0>", piece[0]), words)
        text = f"\\{text}" if self.text and text.startswith(("(", ":")) else text  # or the citation would be a link
        self.proofs += shifted(proofs_of(text, grounds, self._request), len(self.text))
        text += "".join(dict.fromkeys(self.citations.cite(quote.passage, quote.spans) for quote in cited))
        self._held, self.quotes, self.text = self._held[len(words + citation) :], quotes, self.text + text
        self._request.emit(text)

    def _quotes(self, number: str, sentence: str, last_number: str, last_sentence: str) -> list[Quote]:
        """For [2.3], [2.3-2.5], [2.3-5], [2] or [2-4]."""
        if last_number and not sentence:
            numbers = range(int(number), int(last_number) + 1) or [0]
            return [quote for each in numbers for quote in self._quotes(str(each), "", "", "")]
        passage = self._passages[int(number) - 1] if 1 <= int(number) <= len(self._passages) else None
        spans = sentences_of(passage) if passage else []
        first, last = int(sentence or 1), int(last_sentence or last_number or sentence or len(spans))
        if not (passage and 1 <= first <= last <= len(spans)) or (last_sentence and last_number != number):
            raise Refused(say("false_citation", self._request.language))
        likely = [] if sentence else [quote for quote in self._likely if quote.passage == passage]
        return likely or [Quote(passage, ((spans[first - 1][0], spans[last - 1][1]),))]


def sentences_of(passage: Passage) -> list[Span]:
    return [span for span in sentences(passage.text) if span[0] >= len(passage.text) - len(passage.body)]
