"""The words by which a question can point into one table: at its columns, its cells, or the table itself."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath

from agent.tools.table.words import CAMEL, Phrase, holds, name_phrase, phrase, vocabulary
from knowledge.encoder import Encoder, Vectors
from knowledge.tables import Schema

LONGEST_VALUE = 14
BRACKETED = re.compile(r"[(（\[].*")


class Lexicon:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.columns, words = schema, schema.columns, vocabulary()
        self.heads = [name_phrase(BRACKETED.sub("", column.name) or column.name) for column in self.columns]
        self.names: dict[Phrase, dict[int, float]] = defaultdict(dict)
        """How well a phrase names each column: 1 for its whole header."""
        self.superlatives: dict[Phrase, tuple[str, dict[int, float]]] = {}
        self._vectors: Vectors | None = None
        self.roles: dict[str, dict[int, float]] = defaultdict(dict)
        self.identifiers = {at for at in range(len(self.columns)) if self._is_identifier(at)}
        self.measures = [at for at, c in enumerate(self.columns) if c.kind == "number" and at not in self.identifiers]
        self.dates = [at for at, column in enumerate(self.columns) if column.kind == "date" or column.doubt == "order"]
        self.flags = {at: yes for at in range(len(self.columns)) if (yes := self._yes_cells(at))}
        self.texts = set(range(len(self.columns))) - {*self.measures, *self.dates, *self.flags}
        for at in range(len(self.columns)):
            self._name(at)
        self._by_subject()
        own = name_phrase(f"{PurePath(schema.name).stem} | {schema.place.removeprefix('sheet ')} | {schema.title}")
        self._demote_modifiers()
        self.own = {
            other for part in _parts(own) if part not in words.filler for other in (part, *words.same.get(part, ()))
        }
        """The phrases that name the table, or what each of its rows is."""
        if (money := self.roles["money"]) and all(map(self.is_level, money)):
            self.own |= set(words.kinds["price_list"])
        self.cells: dict[Phrase, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        self.fragments: dict[Phrase, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for at, column in enumerate(self.columns):
            for value in column.values if at not in self.flags and at not in self.measures else ():
                self._index(at, value)

    def vectors(self, encoder: Encoder) -> Vectors:
        """Of the headers."""
        if self._vectors is None:
            self._vectors = encoder.embed_all([CAMEL.sub(" ", c.name).replace("_", " ").lower() for c in self.columns])
        return self._vectors

    def is_unique(self, column: int) -> bool:
        return self.columns[column].distinct > 0.9 * self.columns[column].filled

    def is_level(self, column: int) -> bool:
        """A price, an age or a score, which it makes little sense to add up unasked."""
        is_named = any(holds(name_phrase(self.columns[column].name), word) for word in vocabulary().kinds["level"])
        is_total = self.roles["money"].get(column, 0) > 0.55
        is_rated = column in self.roles["level"] and not is_total
        return is_named or is_rated or self.columns[column].unit == "%" or column in self.roles["pay"]

    @property
    def label(self) -> int | None:
        """The column that says what a row is: a name if it has one, or else its id."""
        texts = [at for at, c in enumerate(self.columns) if c.kind == "text" and at not in self.identifiers]
        named = [
            at
            for at in texts
            if self.columns[at].distinct > self.schema.rows * (0.5 if at in self.roles["label"] else 0.8)
        ]
        return next(iter(named or sorted(self.identifiers, key=lambda at: not self.is_unique(at))), None)

    def _is_identifier(self, at: int) -> bool:
        column, head = self.columns[at], self.heads[at]
        is_named = any(head[-len(word) :] == word for word in vocabulary().kinds["identifier"])
        is_code = column.kind == "text" and all(
            re.fullmatch(r"[A-Za-z#-]{1,6}[\d-]{2,}", v) for v in column.values[:9] or " "
        )
        return is_code or (is_named and (column.is_whole or column.kind == "text"))

    def _yes_cells(self, at: int) -> list[str]:
        cells, words = {value: phrase(value) for value in self.columns[at].values[:5]}, vocabulary()
        is_flag = all(said in words.kinds["yes"] or said in words.kinds["no"] for said in cells.values())
        is_count = self.columns[at].kind == "number" and len(cells) < 2
        return (
            [value for value, said in cells.items() if said in words.kinds["yes"]] if is_flag and not is_count else []
        )

    def _name(self, at: int) -> None:
        head, words = self.heads[at], vocabulary()
        self._offer(name_phrase(self.columns[at].name), at, 1)
        for part in _parts(name_phrase(self.columns[at].name)):
            share = min(1, len(part) / len(head)) if holds(head, part) else 0.3
            is_last = head[-len(part) :] == part
            if part == head or part not in words.filler:
                self._offer(part, at, 0.5 + 0.45 * share + 0.05 * is_last)
            for other in words.same.get(part, ()):
                self._offer(other, at, 0.35 + 0.4 * share)

    def _demote_modifiers(self) -> None:
        """The "order" of OrderQty and the "unit" of UnitPrice name no amount, where they can name something else."""
        for said, scores in self.names.items():
            for at in scores.keys() & self.measures if len(scores) > 1 else ():
                head = self.heads[at]
                bare = [said, *vocabulary().same.get(said, ())]
                if any(holds(head[:-1], each) for each in bare) and not any(head[-len(e) :] == e for e in bare):
                    scores[at] = 0.25

    def _by_subject(self) -> None:
        kinds = vocabulary().kinds
        for subject in vocabulary().subjects:
            is_text = subject.role in ("person", "place", "label")
            fitting = {}
            for at, column in enumerate(self.columns):
                ranks = [rank for rank, head in enumerate(subject.heads) if self._has(at, head)]
                if subject.role == "money" and set(column.unit + column.name) & set("$€£¥"):
                    ranks.append(len(subject.heads))
                fits = column.kind == "text" if is_text else at in self.measures or column.doubt == "units"
                if subject.role == "quantity":
                    fits = fits and at not in self.roles["money"]
                if ranks and fits and at not in self.flags and (at not in self.identifiers or subject.role == "person"):
                    fitting[at] = self._fit(at, subject.heads, ranks[0], subject.role)
            for at, score in fitting.items():
                self.roles[subject.role][at] = max(score, self.roles[subject.role].get(at, 0))
                is_person = subject.role == "label" and self._is_person(at)
                for said in [*subject.says, *(() if is_text else subject.heads)] if not is_person else ():
                    if not (said in kinds["incoming"] and any(self._has(at, head) for head in kinds["outgoing"])):
                        self._offer(said, at, score if said in subject.says else score / 2)
            for cue, phrases in (("max", subject.greatest), ("min", subject.least)):
                usable = fitting or (self.roles["money"] if subject.heads[0] == ("price",) else {})
                self.superlatives |= {said: (cue, usable) for said in phrases if usable}

    def _has(self, at: int, head: Phrase) -> bool:
        name = name_phrase(self.columns[at].name)
        short = (word for word in vocabulary().same.get(head, ()) if len(word) == 1 and head[0].startswith(word[0]))
        return any(holds(name, each) for each in (head, *short))

    def _is_person(self, at: int) -> bool:
        return self.roles["person"].get(at, 0) > 0.1 and self.heads[at] != ("name",)

    def abbreviated(self, word: str) -> dict[int, float]:
        """The columns whose header cuts this word short, as Pri does "priority" and Nts "nights"."""

        def is_short(own: str) -> bool:
            if re.fullmatch(r"[^aeiouy\W\d]{2,4}", own):
                return bool(re.fullmatch(".*".join(own.removesuffix("s")) + ".?", word))
            return 2 < len(own) < 6 and word[:-1].startswith(own) and (word,) in vocabulary().same

        if not word.isascii():  # In Chinese it is the question that cuts the header short: 课 for 课程.
            return {at: 0.7 for at, head in enumerate(self.heads) if head[:1] == (word,) and len(head) == 2}
        return {at: 0.7 for at, head in enumerate(self.heads) if any(map(is_short, head))}

    def _fit(self, at: int, heads: list[Phrase], rank: int, role: str) -> float:
        """Heads come in their order of likelihood, in each language. "Product name" is no person's."""
        english = sum(head[0].isascii() for head in heads)
        place = rank - english if english <= rank < len(heads) else rank
        others = len(self.heads[at]) - len(heads[rank]) if rank < english else 0
        is_thing = role == "person" and rank == 0 and others and not any(self._has(at, head) for head in heads[1:])
        is_thing = is_thing and self.heads[at][0] not in ("full", "first", "last")
        return 0.05 if is_thing else 0.7 - 0.015 * place - 0.06 * min(others, 2) - 0.1 * (at in self.identifiers)

    def _offer(self, said: Phrase, at: int, score: float) -> None:
        if score > max(0.1, self.names[said].get(at, 0)):
            self.names[said][at] = score

    def _index(self, at: int, value: str) -> None:
        said = phrase(value)
        for other in {said, *vocabulary().same_cells.get(said, ())} if said else ():
            self.cells[other][at].append(value)
        if at in self.identifiers and len(said) == 2 and said[1].isdecimal() and len(said[1]) > 2:
            self.cells[said[1:]][at].append(value)  # "order 1203" for SO-1203
        if self.columns[at].kind == "text" and at not in self.identifiers and len(said) <= LONGEST_VALUE:
            for part in set(_parts(said, longest=5)) - {said}:
                self.fragments[part][at].append(value)


@lru_cache(maxsize=64)
def lexicon(schema: Schema) -> Lexicon:
    return Lexicon(schema)


def _parts(whole: Phrase, longest: int = 8) -> Iterator[Phrase]:
    """Its runs of words. A Chinese character alone is no word, unless it is all that there is."""
    for start in range(len(whole)):
        for end in range(start + 1, min(len(whole), start + longest) + 1):
            if end - start > 1 or len(whole[start]) > 1 or len(whole) == 1:
                yield whole[start:end]
