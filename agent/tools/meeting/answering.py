"""Which requests the meeting tool claims, and what it gives for those that it is sent."""

from agent.contract import Reading, Request
from agent.language.patterns import MaskedText, folded
from agent.records import Result, Value
from agent.runtime.threads import in_thread
from agent.text import literal
from agent.tools.meeting.calendar_file import calendar_file
from agent.tools.meeting.details import Details, UnsettledTime, say
from agent.tools.meeting.reading import LONGEST_MESSAGE, amended, is_change, read
from agent.tools.meeting.vocabulary import words
from agent.tools.meeting.wording import described

LONGEST_PLAIN = 200


def parse(request: Request) -> Reading | None:
    text, earlier = request.text, request.earlier("meeting")
    if len(text) > LONGEST_PLAIN:
        return None
    if earlier and earlier.memo and "workflow" not in earlier.memo:  # A workflow takes the reply to its own question.
        goes_on = earlier.asks or is_change(text)
        if goes_on and (details := amended(Details.model_validate(earlier.memo), text, request.now)):
            return Reading(details.title, follows=True)
    if not words["command"].search(text.lower()):
        return None
    found = read(text, request.now, request.language)
    is_meeting = found.details.clock or words["sure_noun"].search(folded(text))
    is_plain = words["plain_title"].fullmatch(folded(found.rest)) and not words["not_plain"].search(folded(text))
    return Reading(found.details.title) if is_meeting and is_plain else None


async def answer(request: Request) -> Result:
    return await in_thread(_answer, request)  # The first call loads the calendar library.


def _answer(request: Request) -> Result:
    if len(request.text) > LONGEST_MESSAGE:
        return Result(tool="meeting", ok=False, text=say("too_long", request.language, limit=f"{LONGEST_MESSAGE:,}"))
    if words["calendar_work"].match(folded(request.text)):
        return Result(tool="meeting", ok=False, text=say("no_calendar", request.language))
    earlier = request.earlier("meeting")
    if words["not_wanted"].search(folded(request.text)) and not (earlier and earlier.memo.get("settled")):
        return Result(tool="meeting", ok=False, text=say("not_wanted", request.language))
    details = _details(request)
    memo = details.model_dump(mode="json")
    try:
        start = details.start(request.now)
    except UnsettledTime as question:
        return Result(tool="meeting", ok=False, asks=True, text=str(question), memo=memo)
    if details.condition and not (earlier and earlier.memo.get("settled")):
        text = say("conditional", request.language, condition=literal(details.condition))
        return Result(tool="meeting", ok=False, asks=True, text=text, memo=memo)
    end = details.end(start)
    return Result(
        tool="meeting",
        ok=True,
        text=described(details, start, end, request.now),
        value=start.isoformat(),
        values=(Value(kind="moment", value=start.isoformat()), Value(kind="date", value=start.date().isoformat())),
        memo=memo,
        files=(calendar_file(details, start, end, request.now),),
    )


def _details(request: Request) -> Details:
    earlier = request.earlier("meeting")
    if earlier and earlier.memo:
        before = Details.model_validate(earlier.memo)
        if earlier.memo.get("settled"):  # A workflow has read the message already.
            return before
        if (request.follows or earlier.asks) and (details := amended(before, request.text, request.now)):
            return details
    details = read(request.text, request.now, request.language, request.recalled("date")).details
    if request.span and not details.condition:  # It may stand in a sentence that went to another tool.
        return details.model_copy(
            update={"condition": MaskedText(request.message[:LONGEST_MESSAGE]).take(words["condition"])}
        )
    return details
