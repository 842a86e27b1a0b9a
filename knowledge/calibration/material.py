"""The model-written libraries and questions, each question with its candidates and with what should come of it."""

import json
import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from knowledge.library import Knowledge
from knowledge.reading import read
from knowledge.search.pipeline import Search
from knowledge.search.retriever import Retriever
from knowledge.search.terms import is_chinese

HERE = Path(__file__).parent
LANGUAGES = ("en", "zh")
EVERYDAY = 260
"""Small talk and general questions that are put to each library."""
ELSEWHERE = 70
"""Other libraries' questions that are."""

Kind = Literal["answerable", "unanswerable", "general", "everyday", "elsewhere", "subject"]
"""One about a library's `subject` is covered, but has no one answer."""


@dataclass(frozen=True)
class LabelledQuestion:
    say: Sequence[str]
    kind: Kind
    answers: Sequence[str] = ()

    def is_in(self, text: str) -> bool:
        return any(_letters(answer) in _letters(text) for answer in self.answers)


@dataclass(frozen=True)
class Case:
    """A labelled question, with its search in one library."""

    library: str
    asked: LabelledQuestion
    search: Search
    is_one_file: bool


@dataclass(frozen=True)
class Library:
    name: str
    files: dict[str, str]
    questions: Sequence[LabelledQuestion]

    @property
    def is_chinese(self) -> bool:
        return is_chinese(self.questions[0].say[0])


def cases(retriever: Retriever, everyday: Sequence[str]) -> Iterator[Case]:
    chance, libraries = random.Random(0), [*written_libraries(), *_articles(), *_samples()]
    others = _table("others")
    everyday = [*everyday, *(line for language in LANGUAGES for line in others[language]["uncovered"].splitlines())]
    for library in libraries:
        chat = [LabelledQuestion([text], "everyday") for text in everyday if is_chinese(text) == library.is_chinese]
        strangers = [
            LabelledQuestion(asked.say, "elsewhere")
            for other in libraries
            if other.is_chinese == library.is_chinese and _family(other) != _family(library)
            for asked in other.questions
            if asked.kind == "answerable" and len(asked.say) == 1
        ]
        questions = [*library.questions, *chance.sample(chat, EVERYDAY), *chance.sample(strangers, ELSEWHERE)]
        firsts = [asked.say[0] for asked in library.questions if len(asked.say) > 1]
        shortest = sorted((asked.say[0] for asked in strangers), key=len)[: 8 * len(firsts) : 8]
        digressions = [LabelledQuestion(pair, "unanswerable") for pair in zip(firsts, shortest, strict=False)]
        with indexed(library, retriever) as (knowledge, texts):
            to_all = [(asked, None) for asked in (*questions, *digressions)]
            for asked, file in [*to_all, *_file_by_file(questions, texts, chance)]:
                *earlier, text = asked.say
                searches = knowledge.searches(text, earlier=" ".join(earlier), documents=[file] if file else None)
                yield Case(library.name, asked, max(searches, key=lambda s: len(s.candidates)), bool(file))


def own_cases(retriever: Retriever) -> Iterator[Case]:
    """Each library that is asked about in readers' own words, with its own questions alone."""
    for library in (*written_libraries(), *_samples()):
        with indexed(library, retriever) as (knowledge, _):
            for asked in (asked for asked in library.questions if asked.kind != "subject"):
                *earlier, text = asked.say
                yield Case(library.name, asked, knowledge.searches(text, earlier=" ".join(earlier))[0], False)


def kinds() -> tuple[list[str], list[str]]:
    """Messages that people put to their own documents, and general ones on the same subjects."""
    tables = [tomllib.loads((HERE / f"kinds.{language}.toml").read_text(encoding="utf-8")) for language in LANGUAGES]
    own, general = ([line for table in tables for line in table[kind].splitlines()] for kind in ("own", "general"))
    return own, general


def written_libraries() -> Iterator[Library]:
    """Those that are asked about in readers' own words. Each paragraph of a `pages.txt` is a file of its own."""
    for path in sorted((HERE / "libraries").glob("*.jsonl")):
        files = {file.name: file.read_text(encoding="utf-8") for file in sorted(path.with_suffix("").iterdir())}
        if pages := files.pop("pages.txt", ""):
            files = {f"{number}.txt": page for number, page in enumerate(pages.split("\n\n"))}
        rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        questions = [
            LabelledQuestion(row["say"], "answerable" if row["answers"] else row["kind"], row["answers"])
            for row in rows
        ]
        yield Library(path.stem, files, questions)


@contextmanager
def indexed(library: Library, retriever: Retriever) -> Iterator[tuple[Knowledge, dict[str, str]]]:
    """With each file's text as it is read."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, "files", name) for name in library.files]
        paths[0].parent.mkdir()
        for path in paths:
            path.write_text(library.files[path.name], encoding="utf-8")
        knowledge = Knowledge(
            Path(folder, "index"), retriever.encoder, documents_dir=paths[0].parent, retriever=retriever
        )
        try:
            yield (
                knowledge,
                {
                    path.name: " ".join(part.text for part in read(path.read_bytes(), path.name).sections)
                    for path in paths
                },
            )
        finally:
            knowledge.close()


def _file_by_file(
    questions: Sequence[LabelledQuestion], texts: dict[str, str], chance: random.Random
) -> Iterator[tuple[LabelledQuestion, str]]:
    """Many people have just one document, so every third question is put to one as well."""
    for asked in questions[::3]:
        holding = [name for name, text in texts.items() if asked.is_in(text)]
        if holding or asked.kind in ("general", "everyday", "elsewhere"):
            yield asked, chance.choice(holding or list(texts))


def _articles() -> Iterator[Library]:
    """Articles in both languages, each asked in both. A third is left out, and asked all the same."""
    tables = {language: _table(language) for language in LANGUAGES}
    for written in LANGUAGES:
        for language in LANGUAGES:
            left_out = list(tables[written])[written == language :: 3]
            files = {f"{name}.txt": entry["text"] for name, entry in tables[written].items() if name not in left_out}
            questions = []
            for name, entry in tables[language].items():
                lines = zip(_lines(entry["questions"]), _lines(tables[written][name]["questions"]), strict=True)
                own = [LabelledQuestion([text], "answerable", [answer]) for (text, _), (_, answer) in lines]
                own += [LabelledQuestion([text], "subject") for text, _ in _lines(entry["requests"])]
                questions += [LabelledQuestion(asked.say, "elsewhere") for asked in own] if name in left_out else own
            yield Library(f"articles-{written}-{language}", files, questions)


def _samples() -> Iterator[Library]:
    for language, name in zip(LANGUAGES, ("sample-handbook.md", "示例员工手册.md"), strict=True):
        text = (HERE.with_name("documents") / name).read_text(encoding="utf-8")
        lines = _lines(_table("others")[language]["starter"])
        questions = [
            LabelledQuestion([asked], "answerable" if answer else "subject", [answer]) for asked, answer in lines
        ]
        yield Library(f"staff-{language}", {name: text}, questions)


def _family(library: Library) -> str:
    """Libraries of a family may answer one another's questions. The articles have one on staff rules."""
    return library.name.partition("-")[0].replace("articles", "staff")


def _table(name: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))


def _lines(text: str) -> list[tuple[str, str]]:
    return [line.partition(" | ")[::2] for line in text.splitlines()]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
