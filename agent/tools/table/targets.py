"""Which columns a question asks for, measures by and groups by."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from agent.tools.table.conditions import FAINT, WHOLE, Conditions, weight
from agent.tools.table.mentions import Mention
from agent.tools.table.words import phrase, vocabulary

RANKS = {"most": "most", "max": "most", "latest": "most", "least": "least", "min": "least", "earliest": "least"}
Fields = dict[str, Any]
"""Some of a plan's."""


class Targets(Conditions):
    def find(self, *cues: str) -> int | None:
        return next((at for at, m in enumerate(self.mentions) if m.cue in cues and at not in self.used), None)

    def has(self, *cues: str) -> bool:
        return self.find(*cues) is not None

    def take(self, *cues: str) -> int | None:
        at = self.find(*cues)
        self.used |= {at} if at is not None else set()
        return at

    def says(self, *words: str) -> bool:
        return any(mention.word in words for mention in self.mentions)

    def is_row_noun(self, mention: Mention) -> bool:
        """As "teachers" in a table of them, and "products" where each row has a product's id."""
        keys = (c for c in mention.columns if c in self.lexicon.identifiers or c == self.lexicon.label)
        return mention.cue == "row" or any(map(self.lexicon.is_unique, keys)) or (mention.is_own and not mention.cells)

    def measure(self, *, or_usual: bool = True) -> int | None:
        """The column of numbers that the rest of the question is about."""
        lexicon, scores = self.lexicon, defaultdict[int, float](float)
        mixed = (at for at, column in enumerate(lexicon.columns) if column.doubt == "units")
        among = {*lexicon.measures, *mixed} - lexicon.flags.keys()
        for at, mention in enumerate(self.mentions):
            is_faint = mention.is_filler or mention.cue == "sum" or (at in self.used and mention.cue not in RANKS)
            for column in mention.columns.keys() & among if not mention.cells else ():
                scores[column] += 0.2 * mention.columns[column] if is_faint else weight(mention.columns[column])
        if max(scores.values(), default=0) < FAINT:
            return self.usual_measure() if or_usual else None
        return self.best({c: score + 0.05 * lexicon.roles["money"].get(c, 0) for c, score in scores.items()})

    def wanted(self) -> tuple[int | None, Fields]:
        """The column that "which …", "who", "when" or "where" asks for, and the period if it is a date's."""
        lexicon = self.lexicon
        fixed = {each.column for each in self.filters if each.test == "is" and len(each.values) == 1}
        if (at := self.find("who", "when", "where")) is not None:
            return self._by_role(at, fixed), {}
        for at in (n for n, m in enumerate(self.mentions) if m.cue == "which" or m.word in ("top", "bottom")):
            nouns = [n for n in self.beside(at, 1, 2) if self.mentions[n].number is None]
            is_compound = nouns[:2] == [at + 1, at + 2] and self.mentions[at + 2].names(lexicon.texts) >= WHOLE
            nouns = nouns[1:2] if is_compound else nouns[:1]  # "which sales channel"
            if nouns and lexicon.dates and (grain := self.mentions[nouns[0]].grain):
                self.used.add(nouns[0])
                return lexicon.dates[0], {"period": grain}
            if (column := self.entity(nouns, {*lexicon.texts, *lexicon.dates} - fixed)) is not None:
                return column, {}
        return None, {}

    def _by_role(self, at: int, fixed: set[int]) -> int | None:
        lexicon, cue = self.lexicon, self.mentions[at].cue
        dates = {column: 1 - 0.1 * number for number, column in enumerate(lexicon.dates)}
        roles = {"when": dates, "who": lexicon.roles["person"], "where": lexicon.roles["place"]}
        role = {column: score for column, score in roles[cue].items() if column not in fixed and score > 0.1}
        if not role and cue == "who" and lexicon.label is not None and lexicon.label not in fixed:
            role = {lexicon.label: 1}
        if not role:
            return None
        self.used.add(at)
        role = {column: score for column, score in role.items() if column not in lexicon.identifiers} or role
        named = self.named(range(len(self.mentions)), set(role))
        if named is None and cue == "who" and lexicon.label not in role:  # the owner, or the vet?
            people = (c for c in role if lexicon.heads[c][-1] != "by")
            role = dict.fromkeys(people, 1) or role
        return self.best(role) if named is None else named

    def entity(self, places: Sequence[int], among: set[int]) -> int | None:
        """The column for a noun such as "order": its name or id, and not its date or its line's number."""
        lexicon = self.lexicon
        for at in places:
            if at in self.used or self.mentions[at].cells or not (named := self.mentions[at].columns.keys() & among):
                continue
            around = self.run_around(at, among)
            named |= {column for n in around for column in self.mentions[n].columns.keys() & among}
            scores = {c: sum(weight(self.mentions[n].columns.get(c, 0)) for n in around) for c in named}
            for column in [c for c in named if scores[c] < WHOLE]:
                is_key = column in lexicon.identifiers and lexicon.heads[column][-1] not in ("number", "号")
                scores[column] += 0.2 * (column in lexicon.roles["label"]) - 0.2 * (column in lexicon.dates)
                scores[column] += 0.1 * is_key
            if max(scores.values()) >= max(self.mentions[at].columns.values()) - 0.2:
                best = self.best(scores)
                self.used.update(n for n in around if not self.mentions[n].cue and best in self.mentions[n].columns)
                return best
        return None

    def grouping(self) -> Fields:
        lexicon = self.lexicon
        for at, mention in enumerate(self.mentions):
            nouns = list(self.beside(at, 1, 1)) if mention.cue == "each" and at not in self.used else []
            noun = self.mentions[nouns[0]] if nouns else Mention("")
            grain = noun.grain or (mention.word.endswith("ly") and mention.grain)
            if grain and any(grain in lexicon.heads[column] for column in lexicon.measures):  # a monthly cost
                self.used.update([at, *nouns] if nouns else [])
            elif grain and lexicon.dates:
                self.used.update([at, *nouns])
                return {"group": lexicon.dates[0], "period": grain}
            # "Per order" is no grouping where each row is one. A total by a column is, even if no cell repeats.
            elif nouns and self.is_row_noun(noun) and not (self.has("sum") and noun.names(lexicon.texts) >= WHOLE):
                self.used.update([at, *nouns])
            elif (column := self.entity(nouns, {*lexicon.texts, *lexicon.dates, *lexicon.flags})) is not None:
                self.used.add(at)
                return {"group": column}
        return {}

    def counted(self, nouns: Sequence[int], group: int | None = None) -> Fields:
        """Rows; or the different values of a column, where the noun names one that repeats."""
        lexicon, is_distinct = self.lexicon, self.take("distinct") is not None
        said = [self.mentions[n] for at in nouns for n in (at, at + 1) if n < len(self.mentions)]
        if not is_distinct and said:
            is_lines = any(m.cue == "row" or m.word.rstrip("s").endswith((" line", " row")) for m in said)
            is_lines = is_lines or phrase(said[0].text) in vocabulary().kinds["events"]
            if is_lines or (self.is_row_noun(said[0]) and not said[0].names(lexicon.identifiers)):
                self.used.update(nouns[:1] if not (said[0].cells or said[0].is_unknown) else ())
                return {"operation": "count"}
        is_own = any(mention.is_own for mention in said[:1]) and not is_distinct
        things = {at for at in lexicon.texts if lexicon.heads[at][-1:] not in (("via",), ("from",), ("on",))}
        column = self.entity(nouns, (lexicon.identifiers if is_own else things) - {group})
        if column is None or (lexicon.columns[column].distinct == lexicon.schema.rows and not is_distinct):
            return {"operation": "count"}
        return {"operation": "distinct", "column": column}
