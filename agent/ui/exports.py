"""Records as files. The browser saves them from the reply, so none is ever left on the server."""

import json
from collections.abc import Iterable, Sequence

from agent.records import Correction, File, Turn
from agent.text import as_csv, literal

JSON_LINES = "application/jsonl"
COLUMNS = ("created", "conversation", "id", "text", "tool", "stage", "confidence", "route_ms", "total_ms", "answer")


def lines(turns: Iterable[Turn]) -> File:
    content = "".join(f"{turn.model_dump_json()}\n" for turn in turns)
    return File(name="switchboard-turns.jsonl", media_type=JSON_LINES, content=content)


def labelled(corrections: Iterable[Correction]) -> File:
    """As `switchboard eval` reads it."""
    rows = (json.dumps({"text": each.text, "tool": each.tool}, ensure_ascii=False) for each in corrections)
    return File(name="switchboard-corrections.jsonl", media_type=JSON_LINES, content="".join(f"{r}\n" for r in rows))


def table(turns: Iterable[Turn]) -> File:
    rows: list[Sequence[object]] = [COLUMNS]
    for turn in turns:
        decision = turn.decision
        tools = "+".join(call.tool for call in decision.calls)
        texts = (turn.created.isoformat(), turn.conversation or "", turn.id, turn.query, tools, decision.stage)
        numbers = (decision.confidence, decision.elapsed_ms, sum(turn.timings.values()))
        rows.append([*texts, *(round(number, 3) for number in numbers), turn.answer])
    return File(name="switchboard-turns.csv", media_type="text/csv", content=as_csv(rows))


def transcript(turns: Sequence[Turn]) -> File:
    parts = []
    for turn in turns:
        decision = turn.decision
        tools = " + ".join(literal(call.tool) for call in decision.calls)
        asked = "  \n> ".join(literal(turn.query).splitlines())
        heading = f"## {turn.created:%Y-%m-%d %H:%M} · {tools} · {decision.stage} · {decision.confidence:.0%}"
        parts.append(f"{heading}\n\n> {asked}\n\n{turn.answer}\n")
    name = f"switchboard-{turns[0].created:%Y-%m-%d-%H%M}.md"
    return File(name=name, media_type="text/markdown", content="\n".join(parts))
