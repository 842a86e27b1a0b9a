"""Quotes the clauses that were found, and says which were not, or not only once."""

from collections.abc import Iterator

from agent.contract import Request
from agent.text import literal
from agent.tools.rag import remarks, wording
from agent.tools.rag.clauses.lookup import Lookup
from agent.tools.rag.found import DocumentAnswer
from agent.tools.rag.memory import MAX_SUBJECT, Memo
from agent.tools.rag.wording import say
from knowledge import Findings, Knowledge
from knowledge.search.scopes import MAX_NAMES

MAX_ALIKE = 3
"""Where more clauses than this have the number, the user is asked which."""
MAX_PLACES = 10


def quoted(knowledge: Knowledge, request: Request, cited: Lookup) -> DocumentAnswer:
    shown = [clause for clauses in cited.found.values() if len(clauses) <= MAX_ALIKE for clause in clauses]
    quotes = tuple(dict.fromkeys(clause.quote for clause in shown))
    passages = tuple(dict.fromkeys(quote.passage for quote in quotes))
    sources = [d for d in cited.documents if any(d.name == passage.source for passage in passages)]
    memo = Memo(
        subject=quotes[-1].text[:MAX_SUBJECT] if quotes else "",
        documents=tuple(document.id for document in (sources or cited.documents)[:MAX_NAMES]),
        labels=list(cited.found)[-1].labels,
    )
    notes = list(_notes(cited, request))
    if quotes and not cited.is_bare:
        notes.append(say("clause_reads", request.language, clause=literal(cited.written)))
    noted = [say("clause_cut", request.language)] * any(not clause.is_whole for clause in shown)
    noted += remarks.on_quotes(knowledge, request, Findings(quotes=quotes), sources)
    noted += () if quotes else remarks.on_no_answer(request, cited.documents)
    return DocumentAnswer(
        "\n\n".join(notes), quotes, (), memo, remarks=noted, to_read=() if cited.is_bare else passages
    )


def _notes(cited: Lookup, request: Request) -> Iterator[str]:
    for reference, clauses in cited.found.items():
        language, written = request.language, literal(reference.written)
        if not clauses:
            where = wording.names(cited.documents) if len(cited.documents) <= MAX_ALIKE else ""
            yield say("no_clause_in" if where else "no_clause", language, clause=written, name=where)
        elif len(clauses) > MAX_ALIKE:
            places = list(dict.fromkeys(wording.origin(clause.quote.passage) for clause in clauses))
            yield say("which_clause", language, clause=written)
            yield "\n".join(f"- {literal(place)}" for place in places[:MAX_PLACES])
        elif len(clauses) > 1:
            yield say("several_clauses", language, clause=written)
