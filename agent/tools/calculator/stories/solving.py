"""The readings of a story, alone or as a follow-up, each with its probability; or what the story lacks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache

from agent.language.quantities import Quantity, QuantityFinder, WantedUnit
from agent.language.roles import ASIDE, NONE, QUESTION, STOP, Labelling, Tagger, labelled_beside, recombined
from agent.tools.calculator.arithmetic.evaluate import evaluate
from agent.tools.calculator.errors import CalculatorError
from agent.tools.calculator.stories.formulas import FORMULAS, GOODS, SHARES, STEPS
from agent.tools.calculator.stories.similarity import are_akin, is_like
from agent.tools.calculator.stories.vocabulary import WORDS, cue
from agent.tools.calculator.stories.word_problem import Story, WordProblem, completed, missing_role
from agent.tools.prefit import trained_roles

LONGEST, MOST_QUANTITIES, LONGEST_FOLLOW_UP = 400, 10, 120
LEAST, UNFIT = 0.15, 0.1
"""A reading with less probability in all is the less likely for it. Labellings that fit no form weigh so little."""
LONGEST_ADDITION = 45
AGAIN = "again"


def training_examples(others: Sequence[str] = ()) -> list[str]:
    lines = labelled_beside(__file__, others)
    return [*lines, *recombined(lines, FORMULAS["families"])]


@cache
def tagger() -> Tagger:
    return Tagger(trained_roles("calculator"))


@lru_cache(maxsize=32)  # A turn reads its text twice: to route it, and to answer it.
def solve(text: str, earlier: WordProblem | None = None, result: Quantity | None = None) -> Sequence[Story]:
    """The likeliest first. `earlier` is the last turn's story, and `result` the last turn's value."""
    if len(text) > LONGEST_FOLLOW_UP:
        earlier = result = None
    if len(text) > LONGEST or not (earlier or result or cue("number").search(text)):
        return ()
    found = QuantityFinder(text)
    questions = sum(bool(QUESTION.search(clause)) for clause in STOP.split(found.plain))
    is_many = questions > 1 and cue("twice").search(found.plain)
    if is_many or len(found.quantities) > MOST_QUANTITIES or cue("beyond").search(found.plain):
        return ()
    is_reply = earlier and earlier.missing and found.quantities and not QUESTION.search(found.plain)
    if earlier and is_reply and len(found.quantities) == 1 and cue("figure").fullmatch(found.plain):
        return Solver(found, earlier, result).ranked([Labelling(1, AGAIN, (_role_of_reply(found, earlier),))])
    asked = earlier.asked if earlier and is_reply and cue("figure").fullmatch(found.plain) else ""
    is_bare = len(found.quantities) == 1 and not QUESTION.search(found.plain) and len(text) < LONGEST_ADDITION
    if is_bare and not asked and (earlier or result) and cue("addition").match(found.plain):
        asked = "total"
    return Solver(found, earlier, result).ranked(tagger().labellings(text, found.quantities, asked))


def _role_of_reply(found: QuantityFinder, earlier: WordProblem) -> str:
    """The missing one, unless the reply counts the same thing as an earlier number: "sorry, 2 people"."""
    [new] = found.quantities
    alike = [role for role, old in earlier.parts if new.noun.isalpha() and (old.noun, old.unit) == (new.noun, new.unit)]
    is_correction = cue("amending").search(found.plain) and len(earlier.parts) == 1 and not new.unit
    return alike[0] if alike else earlier.parts[0][0] if is_correction else earlier.missing


class Solver:
    def __init__(self, found: QuantityFinder, earlier: WordProblem | None, result: Quantity | None) -> None:
        self.found, self.earlier, self.result = found, earlier, result
        self.is_adding = bool(cue("adding").search(found.plain))
        self.is_amending = bool(earlier and len(found.quantities) == 1 and cue("amending").search(found.plain))

    def ranked(self, labellings: Sequence[Labelling]) -> Sequence[Story]:
        """Labellings that come to one value count together."""
        doubt, mass, stories = 0.0, defaultdict[object, float](float), dict[object, Story]()
        for labelling in labellings:
            if labelling.asked == NONE:
                doubt += labelling.probability * (UNFIT if self.is_amending else 1)
            elif story := self._story(labelling):
                key = (value := evaluate(story.tree).digits if story.tree else None, story.told.missing)
                stories.setdefault(key, story)
                mass[key] += labelling.probability * (UNFIT / 4 if value is None else UNFIT if value < 0 else 1)
            else:
                doubt += labelling.probability * (UNFIT if self.found.quantities else UNFIT**2)
        ranked = []
        for reading, story in stories.items():
            least, weight = (LEAST, 1.0) if story.tree else (UNFIT / 5, UNFIT / 4)
            share = mass[reading] / (weight * doubt + sum(mass.values()))
            ranked.append(replace(story, probability=share * min(1, mass[reading] / least)))
        return sorted(ranked, key=lambda story: -story.probability)

    def _story(self, labelling: Labelling) -> Story | None:
        unless = FORMULAS["asked"].get(labelling.asked, {}).get("unless")
        if unless and re.search(unless, self.found.plain):
            return None
        labelled = list(zip(labelling.roles, self.found.quantities, strict=True))
        asides = [each for role, each in labelled if role == ASIDE]
        if any(each.kind in ("money", "%") and each.text[0].isdecimal() for each in asides):
            return None
        if any(each.text.endswith("折") and role != "down" for role, each in labelled):
            return None
        if "up" in labelling.roles and labelling.asked == "total" and cue("withheld").search(self.found.plain):
            return None
        parts = tuple(each for each in labelled if each[0] != ASIDE)
        shown = tuple(each.text for each in asides if each.text[0].isdecimal() or each.value != 1)
        ways = list(self._tellings(labelling.asked, parts))
        for told, follows in ways:
            with suppress(CalculatorError):
                if self._has_extras(told) and (story := completed(told)):
                    is_same = self.earlier and follows and replace(told, missing="") == self.earlier
                    return None if is_same else replace(story, follows=follows, asides=shown)
        for told, follows in ways[: 1 + bool(self.earlier and self.earlier.missing)][::-1]:
            if told.parts and (missing := missing_role(told)):
                return Story(replace(told, missing=missing), follows=follows)
        return None

    def _tellings(self, asked: str, parts: tuple[tuple[str, Quantity], ...]) -> Iterator[tuple[WordProblem, bool]]:
        """The message alone; with the last story's quantities; and with the last result in a role that is free."""
        plain, earlier = self.found.plain, self.earlier
        periods = next((int(times) for word, times in WORDS["compounding"].items() if word in plain), 1)
        rounding = next((way for way in ("up", "down") if cue(way).search(plain)), "")
        own = WordProblem(asked, parts, self.found.wanted, periods, rounding)
        is_addition = self.is_adding and cue("opening").match(plain) and (earlier or self.result)
        if asked != AGAIN and not is_addition:
            yield own, False
        if earlier and (asked == AGAIN or are_akin(asked, earlier)) and not cue("at_that").search(plain):
            is_same = asked in (AGAIN, earlier.asked)
            merged = self._merged(earlier.parts, parts, is_again=asked == AGAIN)
            told = replace(earlier if is_same else own, parts=merged, missing="", periods=max(periods, earlier.periods))
            yield replace(told, wanted=own.wanted) if own.wanted != WantedUnit() else told, True
        is_new_rate = earlier and any(role == "term" for role, _ in earlier.parts) and not self.is_adding
        if self.result and asked != AGAIN and not (is_new_rate and any(role in SHARES for role, _ in parts)):
            for role in ("amount", "have", "piece", "before", "count", "each"):
                if role != "amount" and any(role == taken for taken, _ in parts):
                    continue
                if role != "amount" or self.is_adding or asked == "total" or all(taken != role for taken, _ in parts):
                    yield replace(own, parts=((role, self.result), *parts)), True

    def _merged(
        self, old: Sequence[tuple[str, Quantity]], new: Sequence[tuple[str, Quantity]], *, is_again: bool
    ) -> tuple[tuple[str, Quantity], ...]:
        """A new quantity takes the place of the one that it is like, or else joins them."""
        parts = list(old)
        for role, quantity in new:
            if is_again and self.earlier and self.earlier.asked == "scale" and role in ("among", "count"):
                role = "after"
            alike = [at for at, (own, each) in enumerate(old) if is_like(own, each, role, quantity, is_again=is_again)]
            if len(alike) == 1 and (
                is_again or not (self.is_adding or role == "amount") or role not in (*GOODS, *STEPS)
            ):
                own, before = old[alike[0]]
                kept = quantity if quantity.per else replace(quantity, per=before.per, per_size=before.per_size)
                parts[alike[0]] = (
                    role if role in ("up", "down") and not is_again else own,
                    replace(kept, unit=kept.unit or before.unit),
                )
            elif is_again and not (self.earlier and self.earlier.missing):
                return ()
            else:
                parts.append((role, quantity))
        return tuple(parts)

    def _has_extras(self, told: WordProblem) -> bool:
        """False of "999 plus tax", which does not say how much tax."""
        figures = sum(role in (*SHARES, *STEPS, "amount", "count") for role, _ in told.parts)
        is_priced = any(role in ("amount", "count") for role, _ in told.parts)
        return (
            told.asked not in ("total", "divide", "left")
            or len(cue("extra").findall(self.found.plain)) <= figures - is_priced
        )
