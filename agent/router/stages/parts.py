"""Finding the requests in a message that may hold several, or one among other matter."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from agent.contract import Request, Tool
from agent.language.patterns import folded
from agent.records import Span
from agent.router.classify.tool_scores import Classification
from agent.router.stages.clauses import JOINTS, LONG, MessageClause, clauses
from agent.router.stages.rules import Claim, claim_of, claims
from agent.router.toolset import Toolset
from agent.router.vocabulary import size, words

LONGEST_RUN = 8
"""How many clauses a parser is offered together: "the sum of 3, 7, 9 and 24" is four."""
MOST_CLAUSES = 60
MOST_GAPS = 8
STOPS = ("sentence", "item")
LIKELY = 0.6


@dataclass(frozen=True)
class Part:
    """A run of clauses, and what is known of it so far."""

    span: Span
    first: MessageClause
    claim: Claim | None = None
    tool: str | None = None
    """The claiming tool, or the exact tool that the wording suggests."""
    asks: bool = False
    """It is worded as a request of its own."""
    shared: Span | None = None
    """A wider span for its tool to read, where the part leans on its neighbour's words."""

    def up_to(self, other: "Part") -> "Part":
        """The two as one part, which no parser has read."""
        span = (self.span[0], other.span[1])
        return Part(span, self.first, None, self.tool or other.tool, self.asks or other.asks)


def find_parts(request: Request, tools: Toolset, classify: Callable[[str], Classification]) -> list[Part]:
    """The message's requests, in order. Empty where the message is best judged whole."""
    found = clauses(request.message)[:MOST_CLAUSES]
    long = len(request.message) > LONG
    # A lone clause is worth a second look if a word such as "btw" or 对了 was cut from before it.
    if len(found) < 2 and not long and not (found and request.message[: found[0].span[0]].strip()):
        return _dictated(found[0], request, tools) if found else []
    parts: list[Part] = []
    for part in _runs(found, request, tools, classify):
        if parts and _repeats(parts[-1], part, request.message):
            continue
        if parts and _belongs_with(parts[-1], part, request.message):
            parts[-1] = parts[-1].up_to(part)
        else:
            parts.append(part)
    requests = [part for part in parts if part.claim or part.asks or (part.tool and not long)]
    if len(requests) == 1 and not (requests[0].claim or (long and requests[0].tool)):
        return []
    return _sharing_complements(requests, request.message)


def is_several(found: list[MessageClause], request: Request, tool: Tool) -> bool:
    """Whether a parser that read these clauses as one reads each sentence too: "the time in Lima, then the date"."""
    cuts = [index for index, clause in enumerate(found) if index and clause.joint in ("connective", *STOPS)]
    spans = ((found[first].span[0], found[after - 1].span[1]) for first, after in pairwise([0, *cuts, len(found)]))
    reads_each = bool(cuts) and all(claim_of(tool, replace(request, span=span, history=())) for span in spans)
    return reads_each or _overlooks_the_first(found, request, tool) or _overlooks_the_last(found, request, tool)


def _overlooks_the_last(found: list[MessageClause], request: Request, tool: Tool) -> bool:
    """In "…, what's the tip? And tell me a joke", a parser may take the last request for mere talk."""
    if len(found) < 2 or found[-1].joint == "comma" or not words().request.match(found[-1].text):
        return False
    whole = claim_of(tool, request) if size(found[-1].text) >= 3 else None
    shorter = replace(request, message=request.message[: found[-2].span[1]], span=None)
    is_asked = any(words().request.match(clause.text) for clause in found[:-1])
    return bool(whole and whole.reading.expression and is_asked and claim_of(tool, shorter) == whole)


def _overlooks_the_first(found: list[MessageClause], request: Request, tool: Tool) -> bool:
    """In "tell me a joke and book a call for noon", a parser may take the first request for a mere lead-in."""
    if len(found) < 2 or found[1].joint not in ("conjunction", "connective"):
        return False
    both_ask = all(words().request.match(clause.text) and size(clause.text) >= 3 for clause in found[:2])
    rest = replace(request, span=(found[1].span[0], found[-1].span[1]), history=())
    return both_ask and bool(claim_of(tool, rest))


def _runs(
    found: list[MessageClause], request: Request, tools: Toolset, classify: Callable[[str], Classification]
) -> Iterator[Part]:
    """Each longest run that a parser reads, and each other clause alone."""
    index, skipped = 0, JOINTS[0]
    # "Rank these:" makes a list its material, where "Two things:" makes each item a request.
    items_ask = bool(found) and (found[0].joint == "item" or not words().request.match(found[0].text))
    while index < len(found):
        first = replace(found[index], joint=max(skipped, found[index].joint, key=JOINTS.index))
        if words().courtesy.fullmatch(first.text):
            index, skipped = index + 1, first.joint
            continue
        skipped = JOINTS[0]
        end = index + 1
        while end < min(len(found), index + LONGEST_RUN) and found[end].joint not in STOPS:
            end += 1
        for last in reversed(range(index, end)):
            span = (first.span[0], found[last].span[1])
            # Only the first request can continue the turn before; a later "and London" continues this message.
            read = claims(tools.values(), replace(request, span=span, history=() if index else request.history))
            if read and not is_several(found[index : last + 1], request, tools[read[0].tool]):
                yield Part(span, first, read[0], read[0].tool, asks=True)
                break
        else:
            unread = _unread(first, tools, classify(request.message[slice(*first.span)]))
            asks = unread.asks or (items_ask and first.joint == "item") or _is_a_question(first, request.message)
            yield from _dictated(first, request, tools) or [replace(unread, asks=asks)]
        index = last + 1


def _dictated(clause: MessageClause, request: Request, tools: Toolset) -> list[Part]:
    """Requests run together with no punctuation. They are told apart only if parsers read every one."""
    start, end = clause.span
    gaps = [start + gap.end() for gap in words().gap.finditer(clause.text)]
    if not 0 < len(gaps) <= MOST_GAPS:
        return []
    parts: list[Part] = []
    while start < end:
        cuts = [cut for cut in reversed([*gaps, end] if parts else gaps) if cut > start]
        pieces = (replace(request, span=(start, cut), history=()) for cut in cuts)
        if not (read := next(((piece, claim) for piece in pieces for claim in claims(tools.values(), piece)), None)):
            return []
        piece, claim = read
        # "北京几点下雨" and "现在几点 北京时间" are one question each, though their halves could stand alone.
        repeats = parts and parts[-1].tool == claim.tool and not words().request.match(folded(piece.text))
        if repeats or size(piece.text) < 2:
            return []
        span = (start, start + len(piece.text))
        parts.append(Part(span, replace(clause, joint="sentence") if parts else clause, claim, claim.tool, asks=True))
        start = span[1]
    return parts


def _unread(clause: MessageClause, tools: Toolset, guess: Classification) -> Part:
    asks = bool(words().request.match(clause.text)) and size(clause.text) >= 2
    background = not asks and words().telling.match(clause.text)
    likely = guess.tool not in tools.open and guess.confidence >= LIKELY and not background
    return Part(clause.span, clause, None, guess.tool if likely else None, asks)


def _is_a_question(clause: MessageClause, message: str) -> bool:
    """A sentence with a question mark of its own, unless it only narrows the one before: "In Tokyo?"."""
    is_marked = clause.joint in STOPS and message[clause.span[1] :].lstrip()[:1] in ("?", "？")
    leans = words().qualifier.match(clause.text) or words().ellipsis.fullmatch(clause.text)
    return is_marked and size(clause.text) >= 3 and not leans and not words().referring.search(clause.text)


def _stands_apart(before: Part, part: Part, message: str) -> bool:
    """Of two requests joined by "and", one that cannot be read must not take the other with it."""
    texts = [folded(message[slice(*each.span)]) for each in (before, part)]
    unread = texts[bool(before.claim)]
    is_joined = part.first.joint in ("conjunction", "connective") and not words().pairing.search(texts[0])
    return (
        bool(before.claim or part.claim) and is_joined and size(unread) >= 3 and not words().qualifier.match(texts[1])
    )


def _repeats(before: Part, part: Part, message: str) -> bool:
    """A request that is said twice in a row, word for word, is one."""
    return bool(part.claim) and message[slice(*before.span)] == message[slice(*part.span)]


def _belongs_with(before: Part, part: Part, message: str) -> bool:
    """Whether two neighbours are one request. Dropping a qualifier would make a tool answer another question."""
    if part.claim and before.claim:
        return False
    if part.first.joint in STOPS:
        return not part.asks and bool(words().qualifier.match(part.first.text))
    if part.first.joint == "comma" and before.asks and not (part.claim or part.asks):
        is_detail = not before.claim or size(part.first.text) < 3  # "book it for 8am, 45 min"
        if is_detail or not part.tool:
            return True
    if before.tool and part.tool:
        return before.tool == part.tool and not _stands_apart(before, part, message)
    if before.tool or part.tool:
        return not (before.asks and part.asks)
    return not (before.asks and part.asks and part.first.joint == "connective")


def _sharing_complements(parts: list[Part], message: str) -> list[Part]:
    """In "the time and weather in Paris" the place is both requests', so each is given the whole phrase."""
    for index in range(1, len(parts)):
        before, part = parts[index - 1], parts[index]
        if part.first.joint != "conjunction" or words().request.match(part.first.text):
            continue
        if not all(words().complement.search(message[slice(*p.span)].lower()) for p in (before, part)):
            shared = (before.span[0], part.span[1])
            parts[index - 1 : index + 1] = [replace(before, shared=shared), replace(part, shared=shared)]
    return parts
