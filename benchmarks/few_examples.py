"""How far five examples a route reach, alone and in the assistant: python -m benchmarks.few_examples

The routes and messages in data/routes.toml are model-written. The other talk is `llm`'s validation messages.
"""

import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import fmean

from agent import Assistant, Router, Settings
from agent.records import Decision
from agent.routes.route import Route
from agent.tools.registry import default_training_data

Routes = Mapping[str, Mapping[str, list[str]]]
PARTS = {"all routes": slice(None), "half of them": slice(None, None, 2), "two of them": slice(2)}


def outcomes(
    route: Callable[[str], Decision], routes: Routes, known: list[str], talk: Mapping[str, list[str]]
) -> Iterator[tuple[str, bool]]:
    """For each message, what is counted and whether it holds."""

    def taken(message: str) -> set[str]:
        return {call.tool for call in route(message).calls}.intersection(known)

    for name, own in routes.items():
        for went in map(taken, own["messages"]):
            if name in known:
                yield "reach their route", went == {name}
                yield "take another", bool(went - {name})
            else:
                yield "of a missing route are taken", bool(went)
    for kind, messages in talk.items():
        yield from ((f"of {kind} are taken", bool(taken(message))) for message in messages)


if __name__ == "__main__":
    owners = tomllib.loads((Path(__file__).with_name("data") / "routes.toml").read_text(encoding="utf-8"))
    on_subject = owners.pop("open_questions")
    talk = [text for text, tool in default_training_data().validation if tool == "llm"]
    with tempfile.TemporaryDirectory() as folder, Assistant(Settings(data_dir=Path(folder), model="none")) as assistant:
        for part, chosen in PARTS.items():
            counts = {"Router": defaultdict[str, list[bool]](list), "assistant": defaultdict[str, list[bool]](list)}
            for number, (owner, routes) in enumerate(owners.items()):
                examples = {name: routes[name]["examples"] for name in list(routes)[chosen]}
                user, saved = f"{owner}{len(examples)}", examples.items()
                assistant.routes.save(user, [], [Route(name=name, examples=own, reply="Yes.") for name, own in saved])
                ways = {"Router": Router(examples).route, "assistant": partial(assistant.route, user=user)}
                others = {"questions on the subject": on_subject[owner], "other talk": talk[number :: len(owners)]}
                for way, route in ways.items():
                    for what, holds in outcomes(route, routes, list(examples), others):
                        counts[way][what].append(holds)
            for way, found in counts.items():
                print(f"{way}, {part}:", "; ".join(f"{fmean(each):.1%} {what}" for what, each in found.items()))
