"""The labelled lines that roles are learned from."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from agent.language.roles.features import QUESTION, STOP, Features, Mentioned
from agent.records import Span

NONE, ASIDE = "none", "aside"
"""Nothing is asked; a mention is beside the point."""
LABEL = re.compile(r"\{([^{}|]*)\|(\w+)\}")
RECOMBINED, UNASKED = 2, 0.08


class TrainingExample(NamedTuple):
    features: Features
    asked: str
    roles: Sequence[str]
    """Empty where nothing is asked."""


def labelled_beside(module: str, others: Sequence[str] = ()) -> list[str]:
    """A package's `stories.*.txt`, and then the `others` as messages that ask nothing of it."""
    files = sorted(Path(module).parent.glob("stories.*.txt"))
    lines = (line for file in files for line in file.read_text(encoding="utf-8").splitlines())
    return [*(line for line in lines if line.strip() and line[0] != "#"), *(f"{NONE}\t{text}" for text in others)]


def unlabelled(line: str) -> tuple[str, str, dict[Span, str]]:
    """What a line asks, its message, and the role of each stretch of that."""
    asked, _, rest = line.partition("\t")
    text, roles = "", {}
    while found := LABEL.search(rest):
        text += rest[: found.start()]
        roles[len(text), len(text) + len(found[1])] = found[2]
        text, rest = text + found[1], rest[found.end() :]
    return asked, text + rest, roles


def recombined(lines: Sequence[str], families: Sequence[Collection[str]]) -> Iterator[str]:
    """Each story with the questions of others that have the same roles, and now and then with no question at all.

    In one family, such as a total and its tip, the question alone says what is asked. So they exchange theirs too.
    """
    chance, alike = random.Random(0), defaultdict[object, list[tuple[str, str, str]]](list)
    for asked, _, text in (line.partition("\t") for line in lines):
        cut = max((stop.end() for stop in STOP.finditer(text.rstrip("?？.。! "))), default=0)
        story, question = text[:cut], text[cut:]
        if len(roles := sorted(role for _, role in LABEL.findall(story))) > 1 and not LABEL.search(question):
            family = next((at for at, names in enumerate(families) if asked in names), asked)
            if QUESTION.search(question.lower()) and not QUESTION.search(story.lower()):
                alike[family, *roles, question[-2:].isascii()].append((asked, story, question))
    for group in alike.values():
        for _, story, _ in group:
            yield from (f"{asked}\t{story}{question}" for asked, _, question in chance.choices(group, k=RECOMBINED))
            if chance.random() < UNASKED:
                yield f"{NONE}\t" + LABEL.sub(r"\1", story[:-1])


def examples_of(lines: Sequence[str], find: Callable[[str], Sequence[Mentioned]]) -> Iterator[TrainingExample]:
    for number, (asked, text, labels) in enumerate(map(unlabelled, lines)):
        mentions, roles = find(text), []
        for start, end in (mention.span for mention in mentions if asked != NONE):
            roles.append(next((role for span, role in labels.items() if span[0] < end and start < span[1]), ASIDE))
        if mentions or asked != NONE or number % 6 == 0:  # a sample will do of those with nothing in them
            yield TrainingExample(Features(text, mentions), asked, roles)
