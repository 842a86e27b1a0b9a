"""Says a plan as a plain message, and reads such a message back to the same plan. One grammar does both."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, get_args

from agent.language.dates import label_of, span_of
from agent.text import Language, toml_beside
from knowledge.tables import Filter, QueryPlan, Schema
from knowledge.tables.schema import numbered

Fields = dict[str, Any]
Parses = Iterator[tuple[str, Fields]]
"""Each way to read the start of a text: the rest of it, and the fields so far."""
SLOT = re.compile(r"\{(\w+)\}")
QUOTED = re.compile(r'"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*"')
LITERALS = {
    "limit": re.compile(r"[1-9]\d{0,2}(?!\d)|1000", re.ASCII),
    "bound": re.compile(r"\d{4}-\d\d-\d\d|-?\d+(?:\.\d+)?", re.ASCII),
    "span": re.compile(r"[12]\d{3}(?:-Q[1-4]|-(?:0[1-9]|1[0-2])(?:-\d\d)?)?", re.ASCII),
}
MOST_STEPS = 20_000
"""Reading gives up after so many, where names that hold each other allow too many ways to cut a message."""


@cache
def forms() -> dict[str, Any]:
    return toml_beside(__file__, "restating.toml")


def titles(tables: Sequence[Schema]) -> list[str]:
    """Each table's file, and its sheet or its own title where those are needed to tell it from others."""
    files, sheets = Counter(t.name for t in tables), Counter((t.name, t.place) for t in tables)
    parts = (
        (t.name, t.place.removeprefix("sheet ") * (files[t.name] > 1), t.title[:40] * (sheets[t.name, t.place] > 1))
        for t in tables
    )
    return numbered([" · ".join(filter(None, own)) for own in parts])


def restated(table: Schema, title: str, plan: QueryPlan, language: Language) -> str:
    """Names stand in quotes only if the message could otherwise be read in another way."""
    plain = PlanGrammar(table, title, language).write("message", plan)
    return (
        plain
        if _read(plain, table, title) == plan
        else PlanGrammar(table, title, language, True).write("message", plan)
    )


def read_back(text: str, tables: Sequence[Schema]) -> tuple[Schema, QueryPlan] | None:
    named = [(table, title) for table, title in zip(tables, titles(tables), strict=True) if title in text]
    plans = ((table, _read(text, table, title)) for table, title in sorted(named, key=lambda pair: -len(pair[1])))
    return next(((table, plan) for table, plan in plans if plan), None)


def _read(text: str, table: Schema, title: str) -> QueryPlan | None:
    """With quoted names first, so that a column called "rows" never hides the word."""
    grammars = (
        PlanGrammar(table, title, language, quotes) for quotes in (True, False) for language in get_args(Language)
    )
    return next(filter(None, (grammar.read(text) for grammar in grammars)), None)


class PlanGrammar:
    def __init__(self, table: Schema, title: str, language: Language, quotes_all: bool = False) -> None:
        self._table, self._title, self._language, self._quotes_all = table, title, language, quotes_all
        self._names = table.names
        self._words = {key: both[language] for key, both in forms()["words"].items()}
        self._steps = 0

    def write(self, rule: str, part: QueryPlan | Filter) -> str:
        fields = dict(part) | self._facts(part)
        stated = {key: "none" if value in (None, ()) else value for key, value in fields.items()}
        form = next(form for form in forms()[rule] if form["when"].items() <= stated.items())
        values = iter(fields.get("values", ()))

        def filled(slot: re.Match[str]) -> str:
            match name := slot[1]:
                case "column" | "group" | "subgroup" | "by":
                    return self._quoted(self._names[fields[name]], is_known=True)
                case "cells":
                    known = self._table.columns[fields["column"]].values if fields["test"] == "is" else ()
                    return str(self._words["or"].join(self._quoted(cell, cell in known) for cell in values))
                case "conditions":
                    return str(self._words["and"].join(self.write("condition", each) for each in fields["filters"]))
                case "negated":
                    return str(self._words["not"] if fields["negated"] else "")
                case "bound" | "limit" | "span" | "table":
                    return str(next(values) if name == "bound" else fields.get(name, self._title))
            return self.write(name, part)

        return SLOT.sub(filled, form[self._language])

    def read(self, text: str) -> QueryPlan | None:
        """The plan, if the text is exactly one."""
        plans, self._steps = set[QueryPlan](), 0
        for rest, fields in self._slot("message", text, {}):
            with suppress(ValueError):
                plan = QueryPlan(**{key: fields[key] for key in fields.keys() & QueryPlan.model_fields.keys()})
                plan.check(self._table.columns)
                plans |= set() if rest else {plan}
        return plans.pop() if len(plans) == 1 and self._steps < MOST_STEPS else None

    def _facts(self, part: QueryPlan | Filter) -> Fields:
        columns = self._table.columns
        if isinstance(part, QueryPlan):
            return {"by_date": part.by is not None and columns[part.by].kind == "date"}
        is_date = columns[part.column].kind == "date"
        span = label_of(*part.values) if is_date and part.test == "between" else None
        return {"is_date": is_date, "is_span": bool(span), "span": span}

    def _quoted(self, name: str, is_known: bool) -> str:
        return name if is_known and self._can_stand_bare(name) else json.dumps(name, ensure_ascii=False)

    def _can_stand_bare(self, name: str) -> bool:
        return not self._quotes_all and "" != name == name.strip() and name.isprintable() and '"' not in name

    def _names_at(self, text: str, known: Sequence[str]) -> Iterator[tuple[str, str]]:
        if quoted := QUOTED.match(text):
            yield text[quoted.end() :], json.loads(quoted[0])
        yield from ((text[len(name) :], name) for name in known if text.startswith(name) and self._can_stand_bare(name))

    def _sequence(self, parts: Sequence[str], text: str, fields: Fields) -> Parses:
        """`parts` are words and slots in turn."""
        self._steps += 1
        if not text.startswith(parts[0]) or self._steps >= MOST_STEPS:
            return
        if len(parts) == 1:
            yield text[len(parts[0]) :], fields
            return
        for rest, more in self._slot(parts[1], text[len(parts[0]) :], fields):
            yield from self._sequence(parts[2:], rest, more)

    def _slot(self, name: str, text: str, fields: Fields) -> Parses:
        if name in ("column", "group", "subgroup", "by"):
            for rest, said in self._names_at(text, self._names):
                if said in self._names:
                    yield rest, fields | {name: self._names.index(said)}
        elif name == "cells":
            known = self._table.columns[fields["column"]].values if fields["test"] == "is" else ()
            for rest, said in self._names_at(text, known):
                more = fields | {"values": (*fields.get("values", ()), said)}
                yield rest, more
                yield from self._sequence([self._words["or"], name, ""], rest, more)
        elif name == "conditions":
            for rest, own in self._slot("condition", text, {}):
                found = Filter(**{key: own[key] for key in own.keys() & Filter.model_fields.keys()})
                more = fields | {"filters": (*fields.get("filters", ()), found)}
                yield rest, more
                yield from self._sequence([self._words["and"], name, ""], rest, more)
        elif name == "negated":
            yield text, fields
            yield from self._sequence([self._words["not"]], text, fields | {"negated": True})
        elif name == "table":
            yield from self._sequence([self._title], text, fields)
        elif name in LITERALS:
            if literal := LITERALS[name].match(text):
                ends = span_of(literal[0]) if name == "span" else (*fields.get("values", ()), literal[0])
                yield text[literal.end() :], fields | ({"limit": literal[0]} if name == "limit" else {"values": ends})
        else:
            for form in forms()[name]:
                given = {key: value for key, value in form["when"].items() if value != "none"}
                yield from self._sequence(SLOT.split(form[self._language]), text, fields | given)
