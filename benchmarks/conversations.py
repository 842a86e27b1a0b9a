"""Whole conversations on an office's files: how many turns are right, shown, offered, missed or false.

    python -m benchmarks.conversations [--misses]

It uses the model server that the environment names, and otherwise none. The files and the turns in data/conversations
were written and labelled by a model that had not seen the code.
"""

import json
import re
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from agent import Assistant, Settings, Turn

FOLDER = Path(__file__).parent / "data" / "conversations"
NOW, ZONE = datetime(2026, 3, 7, 15, 30, tzinfo=UTC), "Europe/Berlin"
SIDE_BY_SIDE = 8
Labelled = dict[str, Any]


def contains(text: str, quotes: list[str]) -> bool:
    squeeze = partial(re.sub, r"[\W_]", "")
    return any(squeeze(quote).lower() in squeeze(text).lower() for quote in quotes)


def equals(value: str, answer: str) -> bool:
    try:
        return abs(abs(float(value)) - abs(float(answer))) < 0.006
    except ValueError:
        return answer.lower() in (value.lower(), value[:10])


def verdict(turn: Turn, labelled: Labelled) -> str:
    """By the last value that a tool put forward. The quote of a rate, where its sum was asked for, is a miss."""
    quotes, answers = labelled.get("quotes", []), labelled.get("answers", [])
    given = [result for result in turn.results if result.ok and result.value and result.tool != "llm"]
    if not given:
        passages = [source.text for result in turn.results for source in result.sources][:3]
        return "shown" if contains(" ".join(passages), quotes) else "missed" if quotes or answers else "declined"
    if answers and given[-1].tool == "rag":
        return "missed"
    values = [result.value or "" for result in given]
    return "right" if contains(" ".join(values), quotes) or any(equals(values[-1], a) for a in answers) else "false"


def play(assistant: Assistant, conversation: Labelled) -> list[tuple[Labelled, Turn, str]]:
    played = []
    for labelled in conversation["turns"]:
        turn = assistant.ask(labelled["say"], conversation=str(id(conversation)), timezone=ZONE)
        outcome, offers = verdict(turn, labelled), [text for result in turn.results for text in result.suggestions]
        if outcome == "missed" and any(verdict(assistant.ask(t, timezone=ZONE), labelled) == "right" for t in offers):
            outcome = "offered"
        played.append((labelled, turn, outcome))
    return played


def main() -> None:
    by_files, played = defaultdict(list), []
    for line in (FOLDER / "conversations.jsonl").read_text(encoding="utf-8").splitlines():
        by_files[tuple((conversation := json.loads(line))["files"])].append(conversation)
    model = {} if Settings().has_server else {"model": "none"}
    for files, conversations in by_files.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            Assistant(Settings(data_dir=Path(folder), **model), clock=lambda: NOW) as assistant,
            ThreadPoolExecutor(SIDE_BY_SIDE) as pool,
        ):
            for name in files:
                assistant.knowledge.add(FOLDER / name)
            played += [each for own in pool.map(partial(play, assistant), conversations) for each in own]
    for labelled, turn, outcome in played:
        if "--misses" in sys.argv and outcome in ("missed", "false"):
            print(outcome, labelled, [(result.tool, result.value) for result in turn.results])
    for kind in dict.fromkeys(labelled["kind"] for labelled, _, _ in played):
        print(kind, dict(Counter(outcome for labelled, _, outcome in played if labelled["kind"] == kind)))
    print("all", dict(Counter(outcome for _, _, outcome in played)))
    if calls := [call for _, turn, _ in played for call in turn.model_calls]:
        most, largest = max(len(turn.model_calls) for _, turn, _ in played), max(call.input_tokens for call in calls)
        print(f"model calls a turn: {len(calls) / len(played):.2f}, at most {most}; largest prompt: {largest} tokens")


if __name__ == "__main__":
    main()
