"""What the documents gave for a request, as text and as a result."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.contract import Request
from agent.records import Result
from agent.text import code, literal
from agent.tools.rag import quoting
from agent.tools.rag.memory import Memo
from agent.tools.rag.quoting import Citations
from agent.tools.rag.writing import say
from knowledge import Passage, Quote


@dataclass(frozen=True)
class Found:
    """What the documents gave, and what a language model could write a better answer from."""

    preface: str = ""
    quotes: Sequence[Quote] = ()
    passages: Sequence[Passage] = ()
    memo: Memo = field(default_factory=Memo)
    is_overview: bool = False
    nearest: Passage | None = None
    """Where the subject is there and the answer is not."""
    earlier: str = ""
    remarks: Sequence[str] = ()

    def text(self, request: Request, citations: Citations) -> str:
        if self.nearest:
            where = f"{literal(quoting.origin(self.nearest))} {citations.cite(self.nearest)}"
            return say("nearest", request.language, where=where)
        if not self.is_overview:
            return quoting.as_blocks(self.quotes, citations)
        parts = []
        for name in dict.fromkeys(quote.passage.source for quote in self.quotes):
            own = [quote for quote in self.quotes if quote.passage.source == name]
            parts += [say("overview", request.language, name=code(name)), quoting.as_list(own, citations)]
        return "\n\n".join(parts)

    def result(self, text: str, citations: Citations) -> Result:
        return Result(
            tool="rag",
            ok=True,
            text="\n\n".join(filter(None, (self.preface, text, *self.remarks))),
            value="\n".join(quote.text for quote in self.quotes) or None,
            offers=None if self.quotes else "llm",
            sources=citations.sources,
            memo=self.memo.model_copy(update={"addresses": tuple(citations.addresses)}).model_dump(mode="json"),
        )
