"""What the documents gave for a request, as text and as a result."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.contract import Request
from agent.language.values import values_in
from agent.records import Result
from agent.text import code
from agent.tools.rag import wording
from agent.tools.rag.memory import Memo
from agent.tools.rag.wording import Citations, say
from knowledge import Passage, Quote

SHOWN = 3


@dataclass(frozen=True)
class DocumentAnswer:
    """Quotes that answer; or else the closest `passages`, best first; or else a `preface` alone."""

    preface: str = ""
    quotes: Sequence[Quote] = ()
    passages: Sequence[Passage] = ()
    memo: Memo = field(default_factory=Memo)
    is_overview: bool = False
    remarks: Sequence[str] = ()
    unsure: str = ""
    """Says that there is no quote, before any closest passages."""
    to_read: Sequence[Passage] = ()
    """What a model could write a better answer from."""

    def text(self, request: Request, citations: Citations) -> str:
        if not self.quotes:
            return "\n\n".join([self.unsure, *(wording.whole(each, citations) for each in self.passages[:SHOWN])])
        if not self.is_overview:
            text = wording.as_blocks(self.quotes, citations)
            others = [passage for passage in self.passages if passage.address not in citations.addresses]
            cited = "".join(map(citations.cite, others[: max(SHOWN - len(citations.addresses), 0)]))
            return f"{text}\n\n{say('next_closest', request.language, cited=cited)}" if cited else text
        parts = []
        for name in dict.fromkeys(quote.passage.source for quote in self.quotes):
            own = [quote for quote in self.quotes if quote.passage.source == name]
            parts += [say("overview", request.language, name=code(name)), wording.as_list(own, citations)]
        return "\n\n".join(parts)

    def result(self, text: str, citations: Citations) -> Result:
        return Result(
            tool="rag",
            text="\n\n".join(filter(None, (self.preface, text, *self.remarks))),
            value="\n".join(quote.text for quote in self.quotes) or None,
            values=tuple(value for quote in self.quotes for value in values_in(quote.text, quote.passage.source)),
            offers=None if self.quotes else "llm",
            sources=citations.sources,
            memo=self.memo.model_copy(update={"addresses": tuple(citations.addresses)}).model_dump(mode="json"),
        )
