"""Widens a sentence that answers to what a reader needs with it: its list, command, exception and article's number."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from knowledge.ingest.splitting import ARTICLE, is_item, leans_back
from knowledge.quoting.sentences import sentences
from knowledge.records import Quote, Span
from knowledge.search.candidates import LocatedPassage
from knowledge.search.terms import scaled

MAX_QUOTE = 1400
"""In characters of English. A list that is longer is cut after the item that answers."""
WHOLE_LIST = 600
"""An item comes with those before it, as long as they are no longer than this."""
MAX_SENTENCES = 4
LEAST = 0.02
"""A sentence with less than this share of the best one's chance adds more noise than proof."""
CLOSE = 0.25
"""One with this share is quoted in its place before the best, since a rule comes before its special cases."""
ENOUGH = 600
"""No further sentence is quoted once the quotes are this long."""
LABEL = 32
"""A line that starts with a sentence so short, such as "Missed departure.", only names what follows."""
LINE_START = re.compile(r"^|\n[ \t]*|(?<=。) *|(?<=[a-z]\.) +")
DIVISION = re.compile(
    r"\n\s*(?:第\w{1,5}[章节编]|附[则件录]|(?i:chapter|part|schedule|annex|appendix) \w|\d+\.? [A-Z]{2})"
)
"""A line that ends the article before it, and begins none."""


@dataclass(frozen=True)
class Excerpt:
    """A passage as it is quoted from: with the next one, if its list or article goes on there."""

    located: LocatedPassage
    score: float = 0

    @cached_property
    def text(self) -> str:
        chunk, following = self.located.chunk, self.located.chunks[self.located.number + 1 :][:1]
        goes_on = following and following[0].continues and leans_back(following[0].body)
        return f"{chunk.text}\n{following[0].body}" if goes_on else chunk.text

    @cached_property
    def spans(self) -> list[Span]:
        """Its sentences, which its heading is none of."""
        offset = len(self.located.chunk.text) - len(self.located.chunk.body)
        return [(offset + start, offset + end) for start, end in sentences(self.text[offset:])]

    @property
    def own(self) -> list[str]:
        """The text of the sentences that are its own passage's."""
        return [self.text[start:end] for start, end in self.spans if end <= len(self.located.chunk.text)]

    def around(self, sentence: int) -> list[int]:
        """The sentences that are quoted for one."""
        lead = sentence
        while lead > 0 and self._is_in_item(lead):
            lead -= 1
        is_near = self.spans[sentence][0] - self.spans[lead][1] <= scaled(WHOLE_LIST, self.text)
        chosen = list(range(lead, sentence + 1)) if is_near else [lead, sentence]
        limit = self.spans[sentence][0] + scaled(MAX_QUOTE, self.text)
        for following in range(sentence + 1, len(self.spans)):
            if self.spans[following][1] > limit or not self._belongs(following):
                break
            chosen.append(following)
        return chosen

    def quote(self, chosen: list[int]) -> Quote:
        spans: list[Span] = []
        for number in chosen:
            start, end = self.spans[number]
            spans.append((spans.pop()[0] if number - 1 in chosen else start, end))
        return Quote(self.located.passage(self.score, self.text), tuple(spans), self.article_at(spans[0][0]))

    def _line(self, sentence: int) -> str:
        """From the start of the sentence's line."""
        start, end = self.spans[sentence]
        return self.text[self.text.rfind("\n", 0, start) + 1 : end]

    def _is_in_item(self, sentence: int) -> bool:
        return is_item(self._line(sentence))

    def _belongs(self, sentence: int) -> bool:
        before = self.text[slice(*self.spans[sentence - 1])]
        is_label = before == self._line(sentence - 1) and len(before) <= scaled(LABEL, before) and not is_item(before)
        introduced = is_label or before.endswith((":", "：", ";", "；", ",", "，", "?", "？"))
        return introduced or self._is_in_item(sentence) or leans_back(self.text[slice(*self.spans[sentence])])

    def article_at(self, start: int) -> str:
        """The number before the quote, where it does not begin with one."""
        chunks, number = self.located.chunks, self.located.number
        before = self.text[self.spans[0][0] : start].rpartition("\n\n")
        while not before[1] and number > 0 and chunks[number].continues:
            number -= 1
            before = f"{chunks[number].body}\n{before[2]}".rpartition("\n\n")
        read = before[2] + self.text[start:]
        # Several articles may share a paragraph. The quote is in the last to begin before it, unless it begins one.
        starts = [line.end() for line in LINE_START.finditer(read) if line.end() <= len(before[2])]
        begun = [found for at in starts if (found := ARTICLE.match(read, at))]
        if not begun or begun[-1].start() == len(before[2]):
            return ""
        leaves = DIVISION.search(read, begun[-1].end())
        return "" if leaves and leaves.start() < len(before[2]) else begun[-1][0]


def quotes(sentences: Iterable[tuple[float, Excerpt, int]], least: float = LEAST) -> list[Quote]:
    """Quotes for the likeliest of some sentences, each given with its probability. Neighbours become one quote."""
    ranked = sorted(sentences, key=lambda sentence: -sentence[0])
    chosen: list[tuple[Excerpt, list[int]]] = []
    for probability, excerpt, sentence in ranked[:MAX_SENTENCES]:
        said = [other.quote(numbers).text for other, numbers in chosen]
        if probability < least * ranked[0][0] or sum(map(len, said)) > scaled(ENOUGH, excerpt.text):
            break
        if any(excerpt.own[sentence] in text for text in said):
            continue
        taken = {number for other, numbers in chosen if other is excerpt for number in numbers}
        new = [number for number in excerpt.around(sentence) if number not in taken]
        before = next((numbers for other, numbers in chosen if other is excerpt and numbers[-1] == new[0] - 1), None)
        after = next((numbers for other, numbers in chosen if other is excerpt and numbers[0] == new[-1] + 1), None)
        if before:
            before += new
        elif after and probability >= CLOSE * ranked[0][0]:
            after[:0] = new
        else:
            chosen.append((excerpt, new))
    return [excerpt.quote(numbers) for excerpt, numbers in chosen]
